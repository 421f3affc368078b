"""Markdown, plain text and Obsidian notes. Front matter stays in the text, where it can be found and quoted."""

import re
from collections.abc import Iterator

import frontmatter
import yaml
from frontmatter.default_handlers import YAMLHandler

from knowledge.notes.syntax import FRONT_MATTER
from knowledge.sources.documents import Document
from xingxi.importing.formats import dates
from xingxi.importing.formats.inline import without_base64
from xingxi.importing.formats.items import document
from xingxi.importing.inputs.files import InputFile

# What Excalidraw's plugin keeps in a note for itself: its warning, and the drawing as data.
DRAWING = re.compile(r"^==⚠.*+\n|^(?:%%\n)?#++ Drawing\s++```(?:compressed-)?json\n(?s:.*?)^```(?:\n%%)?", re.MULTILINE)


def parse(file: InputFile) -> Iterator[Document]:
    text = without_base64(file.text())
    text = (DRAWING.sub("", text) if "excalidraw-plugin" in text else text).strip("\n")
    try:
        title = frontmatter.parse(text, handler=YAMLHandler())[0].get("title") if FRONT_MATTER.match(text) else None
    except (yaml.YAMLError, ValueError, TypeError):  # Templates hold things like {{date}}.
        title = None
    yield document(
        file, text, title if isinstance(title, str) and "{{" not in title else None, at=dates.find_in_fields(text)
    )
