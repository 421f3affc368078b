"""What this copy of Xingxi is, and where it keeps its data. Every hook reads it, so it imports almost nothing."""

import os
import sys

VERSION = "0.3.0"
# The folder that holds the packages.
ROOT = os.path.dirname(os.path.dirname(os.path.dirname(os.path.realpath(__file__))))
_SCRIPT = os.path.join(ROOT, "manage.py")
IS_CHECKOUT = os.path.exists(_SCRIPT)
# The words that start Xingxi, whatever the PATH.
PROGRAM = [sys.executable, _SCRIPT] if IS_CHECKOUT else [sys.executable, "-P", "-m", "xingxi"]


def locate_default_data() -> str:
    if IS_CHECKOUT:
        return os.path.join(ROOT, ".local")
    import platformdirs

    return platformdirs.user_data_dir("xingxi", appauthor=False)


def locate_data(given: str | None = None) -> str:
    """Return the data folder: the one given, or else XINGXI_DATA_DIR, or else the default."""
    return os.path.realpath(os.path.expanduser(given or os.environ.get("XINGXI_DATA_DIR") or locate_default_data()))
