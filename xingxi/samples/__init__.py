"""The two sample spaces of a first start. All of their content is invented."""

import locale
import os
import tomllib
from importlib.resources import files

from django.utils import translation

from spaces.services import create_space
from xingxi.samples.loader import fill


def _read_machine_language() -> str:
    named = (os.environ.get(name) for name in ("LC_ALL", "LC_MESSAGES", "LANG"))
    language = next(filter(None, named), None) or locale.getlocale()[0] or ""
    return "zh-hans" if language.lower().startswith(("zh", "chinese")) else "en"


def create_samples() -> None:
    language = _read_machine_language()
    with translation.override(language):
        for data in tomllib.loads((files(__name__) / f"{language}.toml").read_text("utf-8"))["space"]:
            fill(create_space(data["name"], data["kind"], data["description"], is_sample=True), data)
