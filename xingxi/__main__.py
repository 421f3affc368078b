from xingxi.cli import main

main()
