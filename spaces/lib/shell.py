"""Commands for the user to paste into a terminal, spelled so that they work on this computer from any folder."""

import shutil
import sys
from pathlib import Path

from django.conf import settings

from spaces.lib import installation
from spaces.lib.quoting import join, join_with_variables

EXTRAS = {"semantic": ["fastembed"], "ocr": ["rapidocr", "onnxruntime", "pypdfium2"]}


def command(*words: object, data_dir: Path | None = None) -> str:
    """One of Xingxi's commands, on this data folder unless another is named."""
    folder = data_dir or settings.DATA_DIR
    variables = {"XINGXI_PUBLIC_URL": settings.PUBLIC_URL} if settings.PUBLIC_URL else {}
    if folder != settings.DEFAULT_DATA_DIR.resolve():
        variables["XINGXI_DATA_DIR"] = str(folder)
    return join_with_variables(variables, *program(), *words)


def program() -> list[str]:
    """The words that start Xingxi.

    The bare name only where an installer linked to it: `uv run` puts the environment on our PATH, not the user's.
    """
    own = shutil.which("xingxi", path=Path(sys.executable).parent)
    found = shutil.which("xingxi")
    if not own:
        return installation.PROGRAM
    return ["xingxi" if found and found != own and Path(found).samefile(own) else own]


def install_extra(name: str) -> str:
    """The command that adds an extra to the running environment. `make run` keeps its own uv in .tools."""
    uv = shutil.which("uv") or shutil.which("uv", path=settings.ASSETS_DIR / ".tools" / "bin")
    if not uv:
        return join(sys.executable, "-m", "pip", "install", *EXTRAS[name])
    if installation.IS_CHECKOUT and Path(sys.prefix) == settings.ASSETS_DIR / ".venv":
        options = ["--locked", "--inexact", "--no-dev", "--extra", name]
        return join(uv, "sync", "--project", settings.ASSETS_DIR, *options)
    return join(uv, "pip", "install", "--python", sys.executable, *EXTRAS[name])
