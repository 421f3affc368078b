from collections.abc import AsyncIterator, Callable
from contextlib import ExitStack
from functools import partial
from tempfile import TemporaryFile
from typing import IO
from uuid import UUID

from asgiref.sync import sync_to_async
from django.http import FileResponse, HttpRequest, HttpResponse
from django.utils.http import content_disposition_header

from knowledge.memories import get_memory
from spaces.lib.folder import data_folder
from spaces.models import Role, Space
from spaces.views.pages import space_view
from xingxi.importing.inputs.files import SPACE_FILE_SUFFIX
from xingxi.transfer.wiki import export, pages
from xingxi.transfer.wiki.names import make_safe_name


class LargeFileResponse(FileResponse):
    """Under ASGI, Django would read the whole file into memory before it sent any."""

    block_size = 256 * 1024

    async def __aiter__(self) -> AsyncIterator[bytes]:
        blocks = iter(self)
        while block := await sync_to_async(lambda: next(blocks, b""))():
            yield block


def _download(name: str, write: Callable[[IO[bytes]], object]) -> FileResponse:
    """The file is written before any of it is sent, so that a failure is an error and not a short download."""
    with ExitStack() as on_failure:
        write(file := on_failure.enter_context(TemporaryFile(dir=data_folder().path)))
        on_failure.pop_all()
    file.seek(0)
    return LargeFileResponse(file, as_attachment=True, filename=name)


@space_view("GET", needs=Role.OWNER)
def export_space(request: HttpRequest, space: Space) -> FileResponse:
    write = partial(export.write_zip, space, conversations="conversations" in request.GET)
    return _download(f"{make_safe_name(space.name)}.zip", write)


@space_view("GET", needs=Role.OWNER)
def export_space_file(request: HttpRequest, space: Space) -> FileResponse:
    from xingxi.transfer.spacefile import exporter

    return _download(make_safe_name(space.name) + SPACE_FILE_SUFFIX, partial(exporter.write, space))


@space_view("GET")
def export_memory(request: HttpRequest, space: Space, memory_id: UUID) -> HttpResponse:
    memory = get_memory(space, memory_id)
    headers = {"Content-Disposition": content_disposition_header(True, f"{make_safe_name(memory.title)}.md")}
    return HttpResponse(pages.render_memory(memory, {}), "text/markdown; charset=utf-8", headers=headers)
