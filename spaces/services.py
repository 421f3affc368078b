"""Creating, finding, changing and deleting spaces."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from uuid import UUID

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from spaces.accounts import audit, members, roles
from spaces.db import postings, sql, staging
from spaces.db.locks import Lock
from spaces.lib import acting, limits, validation
from spaces.lib.errors import AppError, NotFoundError
from spaces.lib.lookup import as_uuid
from spaces.lib.shell import command
from spaces.models import AuditEntry, Record, Right, Role, Space
from spaces.transactions import write_transaction, writes

__all__ = [
    "building_spaces",
    "create_space",
    "delete_space",
    "is_name_taken",
    "list_spaces",
    "owned_space",
    "purge_deleted_spaces",
    "resolve_space",
    "set_chat_recall",
    "set_chat_sources",
    "unfinished_space",
    "update_space",
]

_SPACE = sql.Columns(Space, "space")
# The rule of `Space.objects`.
_VISIBLE_SPACES = f"""
    SELECT {_SPACE} FROM spaces_space space
    WHERE NOT is_deleted AND (
        %(is_unrestricted)s OR (%(person)s = 0 AND NOT has_members)
        OR id IN (SELECT space_id FROM spaces_membership WHERE user_id = %(person)s)
    ) AND (%(uuid)s IS NULL OR uuid = %(uuid)s)
    ORDER BY is_sample, id"""
DELETE_BATCH = 300
DEFAULT_PERSONAS = {
    Space.Kind.WORK.value: gettext_lazy(
        "You are Xingxi, a careful colleague. Answer briefly and from the evidence, keep decisions apart from "
        "guesses, and say so when you do not know."
    ),
    Space.Kind.COMPANION.value: gettext_lazy(
        "You are Xingxi, a warm and unhurried companion. Talk naturally, bring up the past only where it helps, "
        "and never pretend to remember what you were not told."
    ),
}


def create_space(name: str, kind: str = Space.Kind.WORK, description: str = "", *, is_sample: bool = False) -> Space:
    roles.require_right(Right.SPACES)
    space = Space(kind=kind, is_sample=is_sample)
    with write_transaction(None):
        _set_texts(space, name, description, persona="")
        space.has_members = bool(founder := acting.person_id())
        space.save()
        if founder:
            members.add_first_owner(space, founder)
    return space


@writes
def update_space(space: Space, *, name: str, description: str, persona: str, chat_recall: bool) -> Space:
    roles.require(space, Role.OWNER)
    _set_texts(space, name, description, persona, held_name=space.name)
    space.chat_recall = chat_recall
    space.save(update_fields=["name", "description", "persona", "chat_recall"])
    return space


def _set_texts(space: Space, name: str, description: str, persona: str, *, held_name: str = "") -> None:
    """Check a space's texts, and set them on it. An empty persona means the default of the space's kind.

    It may always keep `held_name`, since its owner can be added to another's space of that name.
    """
    name = validation.check_line(name, _("The name"), limits.SPACE_NAME)
    if name.casefold() != held_name.casefold() and is_name_taken(name, space):
        raise AppError(_("There is already a space named “%(name)s”. Choose another name.") % {"name": name})
    space.description = validation.check_text(description, _("The description"), limits.DESCRIPTION, required=False)
    persona = validation.check_text(persona, _("The persona"), limits.PERSONA, required=False).strip()
    space.name = name
    space.persona = persona or str(DEFAULT_PERSONAS[space.kind])


def is_name_taken(name: str, space: Space | None = None) -> bool:
    return any(other.name.casefold() == name.casefold() for other in Space.objects.all() if other != space)


@contextmanager
def building_spaces() -> Iterator[None]:
    """Keep other processes from purging an `unfinished_space`, having purged any that a killed one left."""
    with _building_lock():
        _purge_all()
        yield


def _building_lock() -> Lock:
    return Lock("building")


@contextmanager
def unfinished_space(space: Space, finish: Callable[[], None]) -> Iterator[None]:
    """Save a new space that stays hidden until the block has filled it, in transactions that name no space.

    Until then it is marked as deleted, so one that is cut off is purged as such. The caller is `building_spaces`.
    `finish` runs in the transaction that unhides it, and must make the acting person, if any, its owner.
    """
    roles.require_right(Right.SPACES)
    _set_texts(space, space.name, space.description, space.persona)
    space.is_deleted = True
    with write_transaction(None):
        space.save()
    try:
        yield
        with write_transaction(None):
            _set_texts(space, space.name, space.description, space.persona)  # The name may have been taken meanwhile.
            space.is_deleted = False
            space.has_members = bool(acting.person())
            space.save()
            finish()
    except Exception:
        _purge(space)
        raise


@writes
def set_chat_recall(space: Space, enabled: bool) -> None:
    roles.require(space, Role.OWNER)
    space.chat_recall = enabled
    space.save(update_fields=["chat_recall"])


@writes
def set_chat_sources(space: Space, enabled: bool) -> None:
    roles.require(space, Role.OWNER)
    space.chat_sources = enabled
    space.save(update_fields=["chat_sources"])


def list_spaces(uuid: UUID | None = None) -> list[Space]:
    """Return the acting person's spaces, or the one of them with this id. Every tool call begins with it."""
    rows = sql.fetch(
        _VISIBLE_SPACES, uuid=uuid, person=acting.person_id() or 0, is_unrestricted=acting.is_unrestricted()
    )
    return [_SPACE.require(iter(row)) for row in rows]


def resolve_space(reference: str | UUID | None, visible: list[Space] | None = None) -> Space:
    """Find a space by id or name. With no reference, it is the only space, or the only one that is not a sample."""
    if visible is None and reference and (uuid := as_uuid(reference)):
        visible = list_spaces(uuid) or None
    spaces = list_spaces() if visible is None else visible
    if reference:
        name = " ".join(str(reference).split()).casefold()
        matches = [space for space in spaces if space.uuid == as_uuid(reference) or space.name.casefold() == name]
    else:
        matches = spaces if visible else [space for space in spaces if not space.is_sample]
    if len(matches) == 1:
        return matches[0]
    if not spaces:
        raise NotFoundError(
            _("There are no spaces yet. Make one with `%(command)s`.") % {"command": command("space", "create", "NAME")}
        )
    if reference and matches:
        problem = _("Several spaces have that name. Give its id.")
        spaces = matches
    else:
        problem = _("There is no such space.") if reference else _("Say which space to use.")
    choices = ", ".join(f"{space.name} ({space.uuid})" for space in spaces)
    raise NotFoundError(f"{problem} {_('The spaces are:')} {choices}")


def owned_space(reference: str | None) -> Space:
    roles.require(space := resolve_space(reference), Role.OWNER)
    return space


def delete_space(space: Space, typed_name: str) -> None:
    roles.require(space, Role.OWNER)
    if typed_name.strip() != space.name:
        raise AppError(_("Type the space's name exactly to delete it."))
    with write_transaction(None):
        Space.objects.filter(pk=space.pk).update(is_deleted=True)
        audit.note(None, AuditEntry.Action.SPACE_DELETED, item=space.uuid)
    _purge(space)
    purge_deleted_spaces()


def purge_deleted_spaces() -> None:
    """Remove the spaces that are marked as deleted, in batches. `serve` finishes one that was cut off."""
    with _building_lock().if_free() as is_free:
        if is_free:  # Otherwise, whoever is building has done it.
            _purge_all()


def _purge_all() -> None:
    for space in Space._base_manager.filter(is_deleted=True):
        _purge(space)


@acting.unrestricted()
def _purge(space: Space) -> None:
    staging.discard(f"{space.uuid}-")
    while _delete_next_batch(space):
        pass


def _delete_next_batch(space: Space) -> bool:
    """Delete one batch of a space's index or records, or at last the space. Return whether more is left."""
    with write_transaction(None):
        if any(postings.delete_batch(partition.pk) for partition in space.partitions.all()):
            return True
        if batch := list(space.records.values_list("pk", flat=True)[:DELETE_BATCH]):
            Record.objects.filter(pk__in=batch).delete()
            return True
        Space._base_manager.filter(pk=space.pk).delete()
        return False
