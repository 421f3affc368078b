"""Switches embeddings on in a thread, so that a page can follow the download. It ends with its process."""

import threading

from django.db import connection
from django.utils import translation
from django.utils.translation import gettext as _

from spaces.lib.errors import AppError
from spaces.search.embeddings import indexer


class Download(threading.Thread):
    def __init__(self, model: str) -> None:
        super().__init__(name="model-download", daemon=True)
        self.model = model
        self.language = translation.get_language()
        self.done = 0
        self.total = 0
        self.error = ""

    def run(self) -> None:
        try:
            with translation.override(self.language):
                indexer.enable(self.model, report=self.note)
        except AppError as error:
            self.error = str(error)
        finally:
            connection.close()

    def note(self, done: int, total: int) -> None:
        self.done = done
        self.total = total


starting = threading.Lock()
latest: Download | None = None


def enable(model: str = "", folder: str = "") -> None:
    """Start to download a named model. A folder needs no download, so it is switched on, or refused, at once."""
    global latest
    with starting:
        if latest and latest.is_alive():
            raise AppError(_("A model is being downloaded. Wait for it to finish."))
        latest = None
        if folder:
            indexer.enable(folder=folder)
        else:
            latest = Download(indexer.checked_name(model))
            latest.start()
