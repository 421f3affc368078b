"""Whether text recognition, the `ocr` extra, is installed."""

from functools import cache
from importlib.util import find_spec

from django.utils.translation import gettext as _

from spaces.lib import acting
from spaces.lib.shell import install_extra


@cache
def is_installed() -> bool:
    return all(map(find_spec, ["rapidocr", "onnxruntime", "pypdfium2"]))


def explain_absence() -> str:
    if acting.is_ordinary_member():
        return _("Scans and pictures need text recognition, which an administrator of this server can install.")
    message = _("Scans and pictures need text recognition. Install it with `%(command)s`, and restart Xingxi.")
    return message % {"command": install_extra("ocr")}
