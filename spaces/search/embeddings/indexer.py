"""Switches embeddings on and off, and computes the vectors."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict
from itertools import takewhile
from pathlib import Path
from uuid import uuid4

from django.db.models import Q
from django.utils.translation import gettext as _

from spaces import preferences
from spaces.db.locks import Lock
from spaces.db.schema import NewerError
from spaces.lib import acting, limits, validation
from spaces.lib.errors import AppError, StorageError
from spaces.models import Partition, Passage, Vector
from spaces.search.embeddings import state
from spaces.search.hits import Hit, load_hits
from spaces.search.index.writer import get_partition_key
from spaces.transactions import write_transaction

BATCH = 128
EARLIER_LENGTH = 1_200  # the most characters that earlier releases gave the model


def checked_name(name: str) -> str:
    return validation.check_line(name or state.DEFAULT_MODEL, _("The model"), limits.REFERENCE)


def enable(
    model: str = "", folder: str = "", *, report: Callable[[int, int], None] = lambda _done, _total: None
) -> None:
    """Switch embeddings on. Only here is a model downloaded, and nothing changes unless it loads.

    `report` is given the download's bytes, done and in all.
    """
    from spaces.search.embeddings import embedder  # numpy would slow every start.

    name = checked_name(folder or model)
    if folder and not Path(name).expanduser().is_dir():
        raise AppError(_("There is no such folder."))
    name = str(Path(name).expanduser().resolve()) if folder else name
    old = state.get_choice()
    choice = (
        old if old and old.model == name and not state.get_fault() else state.Choice(name, bool(folder), uuid4().hex)
    )
    embedder.obtain(choice, report)
    with write_transaction(None):
        if choice != state.get_choice():
            disable()
            preferences.put("semantic", asdict(choice))


@write_transaction(None)
def disable() -> None:
    preferences.put("semantic", {})
    state.note_fault("")
    Vector.objects.all().delete()


def lock() -> Lock:
    """The lock that lets one process embed at a time."""
    return Lock("embedding")


def _load_passages(ids: Iterable[int]) -> list[Hit]:
    return list(load_hits({key: {} for key in ids}).values())


def _join_title_and_text(passage: Hit) -> str:
    return f"{passage.record.current.title}\n{passage.text}".strip()


@acting.unrestricted()
def _embed_batch(choice: state.Choice) -> int:
    """Embed the next passages, new ones first, and return how many there were."""
    return _embed_new(choice) or _complete_earlier(choice)


def _embed_new(choice: state.Choice) -> int:
    from spaces.search.embeddings import embedder, similarity

    passages = _load_passages(Passage.objects.filter(_is_waiting()).order_by("pk").values_list("pk", flat=True)[:BATCH])
    if not passages:
        return 0
    vectors = embedder.load(choice).embed([_join_title_and_text(passage) for passage in passages])
    with write_transaction(None):
        if state.get_choice() != choice:
            return 0
        partitions = {get_partition_key(partition): partition for partition in Partition.objects.all()}
        # Spaces commit out of key order. With no write under way, the mark stops short of any passage that came late.
        waiting = Passage.objects.filter(_is_waiting(), pk__lte=passages[-1].passage_id).order_by("pk")
        remaining = set(
            takewhile({each.passage_id for each in passages}.__contains__, waiting.values_list("pk", flat=True))
        )
        Vector.objects.bulk_create(
            Vector(
                pk=passage.passage_id, partition=partition, vector=similarity.quantised(windows), windows=len(windows)
            )
            for passage, windows in zip(passages, vectors, strict=True)
            if passage.passage_id in remaining and (partition := partitions.get(get_partition_key(passage.record)))
        )
    return len(passages)


def _complete_earlier(choice: state.Choice) -> int:
    """Check the next vectors that an earlier release stored, and redo those that cover only part of their passage."""
    from spaces.search.embeddings import embedder, similarity

    ids = list(state.unchecked()[:BATCH])
    if not ids:
        return 0
    model = embedder.load(choice)
    texts = {passage.passage_id: _join_title_and_text(passage) for passage in _load_passages(ids)}
    cut = [pk for pk, text in texts.items() if len(text) > EARLIER_LENGTH or len(model.windows(text)) > 1]
    vectors = model.embed([texts[pk] for pk in cut])
    with write_transaction(None):
        if state.get_choice() != choice:
            return 0
        Vector.objects.filter(pk__in=ids).update(windows=1)
        for pk, windows in zip(cut, vectors, strict=True):
            Vector.objects.filter(pk=pk).update(vector=similarity.quantised(windows), windows=len(windows))
    return len(ids)


def embed_all() -> Iterator[int]:
    while choice := state.get_choice():
        with lock():
            count = _embed_batch(choice)
        if not count:
            return
        yield count


def embed_waiting() -> None:
    """Embed new passages, unless another process is at it. The worker calls this again and again."""
    try:
        while (choice := state.get_choice()) and _has_work() and not state.get_fault():
            with lock().if_free() as is_free:
                if not is_free:
                    return
                _embed_batch(choice)
    except (NewerError, StorageError):
        raise
    except AppError as error:
        state.note_fault(str(error))


def _has_work() -> bool:
    return Passage.objects.filter(_is_waiting()).exists() or state.unchecked().exists()


def _is_waiting() -> Q:
    """The passages still to embed. Those of a space that is being deleted never will be, and must block no other."""
    return Q(pk__gt=state.embedded_up_to(), record__space__is_deleted=False)
