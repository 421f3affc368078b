"""Choosing the folders that `serve` keeps in step."""

import os
from pathlib import Path

from django.utils import translation
from django.utils.translation import gettext as _

from spaces.accounts import roles
from spaces.lib import limits, validation
from spaces.lib.errors import AppError
from spaces.lib.folder import data_folder
from spaces.models import Space, SyncedFolder
from spaces.models.actor import OWNER, Actor
from spaces.transactions import write_transaction, writes
from xingxi.importing.inputs.files import is_hidden


def add(space: Space, typed_path: str, *, actor: Actor = OWNER) -> SyncedFolder:
    roles.check_by_hand(actor)
    roles.require_administrator()
    path = _readable_folder(typed_path)
    data = data_folder().path
    if path.is_relative_to(data) or (data.is_relative_to(path) and not is_hidden(data.relative_to(path).parts)):
        raise AppError(_("That folder holds Xingxi's own data. Choose the one that holds your notes."))
    with write_transaction(space):
        for other in space.synced_folders.all():
            if path.is_relative_to(other.path) or Path(other.path).is_relative_to(path):
                raise AppError(_("It overlaps with %(path)s, which is already kept in step.") % {"path": other.path})
        return space.synced_folders.create(path=str(path), language=translation.get_language())


def _readable_folder(typed_path: str) -> Path:
    # A file manager's "copy as path" adds quotes.
    text = validation.check_text(typed_path.strip().strip("\"'"), _("The folder"), limits.QUERY)
    try:
        if not (path := Path(text).expanduser()).is_absolute():
            raise AppError(_("Give the folder's full path, such as %(path)s.") % {"path": Path.home() / "Notes"})
        os.scandir(path := path.resolve()).close()
    except PermissionError as error:
        raise AppError(_("Xingxi is not allowed to read that folder.")) from error
    except (OSError, RuntimeError) as error:
        raise AppError(_("There is no such folder.")) from error
    validation.check_text(str(path), _("The folder"), limits.QUERY)
    return path


@writes
def stop(folder: SyncedFolder, *, actor: Actor = OWNER) -> None:
    """Stop keeping a folder in step. What came from it stays."""
    roles.check_may_decide(actor, folder)
    SyncedFolder.objects.filter(pk=folder.pk).delete()
