"""Obsidian's canvases and Excalidraw's drawings: the words on them, from the top."""

import json
from collections.abc import Iterator

from knowledge.sources.documents import Document
from spaces.lib import limits
from xingxi.importing.formats.items import document
from xingxi.importing.formats.turns import Json
from xingxi.importing.inputs.files import InputFile, library_errors


def parse(file: InputFile) -> Iterator[Document]:
    with library_errors():
        board = json.loads(file.text())
        cards = [card for card in board.get("nodes") or board.get("elements") or () if not card.get("isDeleted")]
        cards.sort(key=lambda card: (card.get("y", 0), card.get("x", 0)))
        texts = {card["id"]: _read_card(card) for card in cards}
        arrows = [
            " → ".join([_name(texts[edge["fromNode"]]), edge["label"], _name(texts[edge["toNode"]])])
            for edge in board.get("edges") or ()
            if edge.get("label")
        ]
    yield document(file, "\n\n".join(filter(None, [*texts.values(), *arrows])))


def _read_card(card: Json) -> str:
    if "file" in card:
        return f"[[{card['file']}]]"
    return str(card.get("originalText") or card.get("text") or card.get("url") or card.get("label") or "")


def _name(text: str) -> str:
    return limits.derive_title(text)
