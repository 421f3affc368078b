#!/usr/bin/env python
from xingxi.cli import main

if __name__ == "__main__":
    main()
