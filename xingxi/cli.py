"""The entry point of both `xingxi` and `manage.py`. A hook is told apart before Django is loaded."""

import sys

__all__ = ["main"]


def main() -> None:
    if sys.argv[1:2] == ["hook"] and {"-h", "--help"}.isdisjoint(sys.argv):
        from mcpbridge.hooks.client import entry

        entry.run(sys.argv[2:], settings_module="xingxi.settings")
    from xingxi import dispatch

    dispatch.run()
