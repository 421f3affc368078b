"""Switches embeddings on and off, and computes the vectors."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from uuid import uuid4

from django.db.models import Exists, Max, OuterRef, QuerySet
from django.utils.translation import gettext as _

from spaces import preferences
from spaces.db.locks import Lock
from spaces.db.schema import NewerError
from spaces.lib import acting, limits, validation
from spaces.lib.batches import in_batches
from spaces.lib.errors import AppError, StorageError
from spaces.models import Embedding, Partition, Passage, Record
from spaces.search.embeddings import loading, queries, state
from spaces.search.hits import Hit, load_hits
from spaces.search.index.writer import get_partition_key
from spaces.transactions import write_transaction

BATCH = 128
BATCH_CHARACTERS = 12_000  # A new memory waits for one batch at most.
FIRST_KINDS = (Record.Kind.MEMORY, Record.Kind.CHANGE)

# By generation, the key up to which this process knows every passage to be embedded.
_complete_up_to: dict[str, int] = {}


def checked_name(name: str) -> str:
    return validation.check_line(name or state.DEFAULT_MODEL, _("The model"), limits.REFERENCE)


def enable(
    model: str = "", folder: str = "", *, report: Callable[[int, int], None] = lambda _done, _total: None
) -> None:
    """Switch embeddings on, or to another model. Only here is one downloaded, and nothing changes unless it loads.

    `report` is given the download's bytes, done and in all.
    """
    name = checked_name(folder or model)
    if folder:
        if not Path(name).expanduser().is_dir():
            raise AppError(_("There is no such folder."))
        name = str(Path(name).expanduser().resolve())
    usable = (
        [] if state.get_fault() else [each for each in state.list_choices() if not state.explain_missing_extra(each)]
    )
    choice = next((each for each in usable if each.model == name), state.Choice(name, bool(folder), uuid4().hex))
    loaded = loading.obtain(choice, report)
    choice = replace(choice, baseline=loaded.baseline, scale=loaded.scale)
    loading.loaded[choice] = loaded
    if usable[:1] != [choice]:
        _switch(choice, previous=usable[-1] if usable and usable[-1] != choice else None)


@write_transaction(None)
def disable() -> None:
    preferences.put("semantic", {})
    state.note_fault("")
    Embedding.objects.all().delete()


@write_transaction(None)
def _switch(chosen: state.Choice, previous: state.Choice | None) -> None:
    """Searches go on with the `previous` model's vectors until all are made anew."""
    state.save_choices(chosen, previous)
    state.note_fault("")
    Embedding.objects.exclude(generation__in=[each.generation for each in (chosen, previous) if each]).delete()


def lock() -> Lock:
    """Return the lock that lets one process embed at a time."""
    return Lock("embedding")


def embed_all() -> Iterator[int]:
    """Embed all that waits, and yield the size of each batch."""
    while choices := state.list_choices():
        with lock():
            count = _embed_batch(choices[0])
        if not count:
            return
        yield count


def embed_waiting() -> None:
    """Embed new passages, unless another process is at it or holds the model. A worker calls this again and again."""
    try:
        while not queries.find_holder() and (choice := _prepare_models()):
            with lock().if_free() as is_free:
                if not (is_free and _embed_batch(choice)):
                    return
    except (NewerError, StorageError):
        raise
    except AppError as error:
        state.note_fault(str(error))


def _prepare_models() -> state.Choice | None:
    """Load what a server must hold, free what is no longer chosen, and return the chosen model if it has work."""
    choices = state.list_choices()
    loading.keep_only(choices)
    if not choices or state.get_fault():
        return None
    if queries.is_held_here():
        loading.load(choices[-1])
    is_settled = len(choices) == 1 and _complete_up_to.get(choices[0].generation) == _find_last_key()
    return None if is_settled else choices[0]


@acting.unrestricted()
def has_work() -> bool:
    choices = state.list_choices()
    return bool(choices) and not state.get_fault() and _list_waiting(choices[0]).exists()


@acting.unrestricted()
def _embed_batch(choice: state.Choice) -> int:
    """Embed the next passages, and return how many there were. Memories come first, and then the newest text."""
    from spaces.search.embeddings import similarity  # numpy would slow every start.

    waiting = _list_waiting(choice).order_by("-pk").values_list("pk", flat=True)
    confirmable = waiting.filter(record__in=Record.objects.filter(space__in=_list_spaces(), kind__in=FIRST_KINDS))
    keys = list(confirmable[:BATCH]) or list(waiting[:BATCH])
    passages = list(load_hits({key: {} for key in keys}).values())
    passages = next(iter(in_batches(passages, lambda each: len(each.text), BATCH_CHARACTERS)), [])
    vectors = loading.load(choice).embed([_join_title_and_text(each) for each in passages]) if passages else []
    with write_transaction(None):
        choices = state.list_choices()
        if choices[:1] != [choice]:
            return 0
        partitions = {get_partition_key(partition): partition for partition in Partition.objects.all()}
        remaining = set(waiting.filter(pk__in=keys))
        Embedding.objects.bulk_create(
            Embedding(
                passage_id=passage.passage_id,
                partition=partitions[get_partition_key(passage.record)],
                generation=choice.generation,
                vector=similarity.quantise(windows, choice.scale),
                windows=len(windows),
            )
            for passage, windows in zip(passages, vectors, strict=True)
            if passage.passage_id in remaining
        )
        # Spaces commit out of key order, so this is known only while no write is under way.
        if len(keys) < BATCH and not waiting.exists():
            _complete_up_to[choice.generation] = _find_last_key()
            if len(choices) > 1:
                _switch(choice, previous=None)
    return len(passages)


def _list_waiting(choice: state.Choice) -> QuerySet[Passage]:
    """Those of a space that is being deleted never will be embedded, and must block no other."""
    is_embedded = Exists(Embedding.objects.filter(passage=OuterRef("pk"), generation=choice.generation))
    later = Passage.objects.filter(pk__gt=_complete_up_to.get(choice.generation, 0))
    return later.filter(~is_embedded, record__space__is_deleted=False)


def _list_spaces() -> list[int]:
    """Naming the spaces lets the database use its index of records by space and kind."""
    return list(Partition.objects.filter(kind__in=FIRST_KINDS).values_list("space", flat=True))


def _find_last_key() -> int:
    return int(Passage.objects.aggregate(last=Max("pk", default=0))["last"])


def _join_title_and_text(passage: Hit) -> str:
    title = passage.record.current.title
    return passage.text if passage.text.startswith(title.rstrip("…")) else f"{title}\n{passage.text}".strip()
