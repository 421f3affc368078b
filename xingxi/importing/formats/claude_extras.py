"""What Claude's export holds beside conversations: its memories, and projects with their files."""

import re
from collections.abc import Iterator

from django.utils.translation import gettext as _

from knowledge.sources.documents import Document
from spaces.lib.errors import AppError
from xingxi.importing.formats.turns import Json, attachments

MEMORY_KEYS = ("conversations_memory", "project_memories", "memory_files")
PROJECT_KEYS = ("prompt_template", "docs")
MANIFEST_NAME = re.compile(r"manifest-.+\.json")
LINK = re.compile(rb'"https?:')
DOWNLOAD_KEY = re.compile(rb'"data_files"\s*:')


def refuse_manifest(name: str, head: bytes) -> None:
    """An export begins as a list of links, and people take that for the export."""
    if LINK.search(head) and (MANIFEST_NAME.fullmatch(name) or DOWNLOAD_KEY.search(head)):
        raise AppError(
            _(
                "This looks like Claude's list of download links, which holds no chat. "
                "Open it, download the zips that it links to, conversations first, and import those."
            )
        )


def is_extra(entry: Json) -> bool:
    return any(key in entry for key in MEMORY_KEYS) or ("uuid" in entry and any(key in entry for key in PROJECT_KEYS))


def parse(entry: Json) -> Iterator[Document]:
    """Titles are not translated, since a title is part of what a source is known by."""
    memories = [
        ("chats", "Claude's memory", entry.get("conversations_memory")),
        *((key, "Claude's memory of a project", text) for key, text in (entry.get("project_memories") or {}).items()),
        *(
            (each["path"], f"Claude's memory: {each['path']}", each["content"])
            for each in entry.get("memory_files") or ()
        ),
    ]
    yield from attachments(f"Claude memory {entry.get('account_uuid') or ''}".strip(), memories)
    about = "\n\n".join(filter(None, [entry.get("description"), entry.get("prompt_template")]))
    files = [
        (each.get("uuid") or number, each.get("filename"), each.get("content"))
        for number, each in enumerate(entry.get("docs") or ())
    ]
    yield from attachments(f"Claude project {entry.get('uuid')}", [("about", entry.get("name"), about), *files])
