"""The inverted index: for each partition and term, the ids of the passages that hold it.

A term's row carries its count and its newest ids, so a write touches one row a term and a query learns
how rare each term is before it reads any list. When the row fills, its ids move to a block. Unlike FTS5,
this deletes for real, leaving no word of a forgotten text in the index.
"""

import struct
import sys
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from itertools import filterfalse
from typing import Any, NamedTuple, Protocol

from django.db import connection

from spaces.db import is_postgres
from spaces.db.lists import among, encode
from spaces.db.postgres import postings as postgres
from spaces.db.sqlite import postings as sqlite

ID_BYTES = 4
TERMS_PER_STATEMENT = 2_000
DELETE_BATCH = 5_000
RANGE_LIMIT = 500
LAST_CHARACTER = chr(sys.maxunicode)
TermLists = dict[str, list[int]]


class Term(NamedTuple):
    text: str
    passages: int
    newest: bytes


class Dialect(Protocol):
    def append(self, partition_id: int, packed: bytes, places: dict[str, tuple[int, int]]) -> None: ...
    def newest_blocks(self, partition_id: int, term: str, size: int) -> bytes: ...


def _get_dialect() -> Dialect:
    return postgres if is_postgres() else sqlite


def pack(ids: Collection[int]) -> bytes:
    return struct.pack(f"<{len(ids)}I", *ids)


def unpack(packed: bytes) -> tuple[int, ...]:
    return struct.unpack(f"<{len(packed) // ID_BYTES}I", packed)


def invert(passages: Iterable[tuple[int, Iterable[str]]]) -> TermLists:
    lists: TermLists = defaultdict(list)
    for passage_id, terms in passages:
        for term in terms:
            lists[term].append(passage_id)
    return lists


def add(partition_id: int, lists: TermLists) -> None:
    """Append passage ids to terms' lists.

    The ids must be higher than any on the partition, as they are if they were drawn under the space's lock.
    """
    terms = sorted(lists)
    # A statement for each term would be slow, so one cuts many terms' lists out of a single blob.
    for first in range(0, len(terms), TERMS_PER_STATEMENT):
        ids: list[int] = []
        places = {}
        for term in terms[first : first + TERMS_PER_STATEMENT]:
            places[term] = len(ids), len(own := lists[term])
            ids += own
        _get_dialect().append(partition_id, pack(ids), places)


def remove(partition_id: int, ids: set[int], counts: Counter[str]) -> None:
    """Take passages out of the index. `counts` says how many of them hold each term."""
    shortened = []
    emptied = []
    in_blocks = []
    statement = f"SELECT term, passages, newest FROM search_term WHERE partition_id = %s AND {among('term')}"
    with connection.cursor() as cursor:
        rows = cursor.execute(statement, [partition_id, encode(sorted(counts))]).fetchall()
    for term, passages, newest in rows:
        remaining = passages - counts[term]
        kept = _without(newest, ids) if remaining > 0 else b""
        if len(newest) - len(kept) < counts[term] * ID_BYTES:
            in_blocks.append(term)
        if remaining > 0:
            shortened.append((remaining, kept, partition_id, term))
        else:
            emptied.append((partition_id, term))
    _remove_from_blocks(partition_id, ids, in_blocks)
    with connection.cursor() as cursor:
        update = "UPDATE search_term SET passages = %s, newest = %s WHERE partition_id = %s AND term = %s"
        cursor.executemany(update, shortened)
        cursor.executemany("DELETE FROM search_term WHERE partition_id = %s AND term = %s", emptied)


def replace(partition_id: int, lists: TermLists) -> None:
    """Give terms these ascending lists in place of whatever they have. An empty list removes its term."""
    with connection.cursor() as cursor:
        for table in ("search_term", "search_block"):
            cursor.execute(
                f"DELETE FROM {table} WHERE partition_id = %s AND {among('term')}", [partition_id, encode(lists)]
            )
    add(partition_id, {term: ids for term, ids in lists.items() if ids})


def _without(packed: bytes, ids: set[int]) -> bytes:
    return pack([*filterfalse(ids.__contains__, unpack(packed))])


def _remove_from_blocks(partition_id: int, ids: set[int], terms: list[str]) -> None:
    lowest = min(ids)
    highest = max(ids)
    shortened = []
    emptied = []
    with connection.cursor() as cursor:
        blocks = f"SELECT id, ids FROM search_block WHERE partition_id = %s AND {among('term')}"
        for block_id, packed in cursor.execute(blocks, [partition_id, encode(terms)]):
            first, last = unpack(packed[:ID_BYTES] + packed[-ID_BYTES:])
            if last < lowest or highest < first:
                continue
            if kept := _without(packed, ids):
                shortened.append((kept, block_id))
            else:
                emptied.append((block_id,))
        cursor.executemany("UPDATE search_block SET ids = %s WHERE id = %s", shortened)
        cursor.executemany("DELETE FROM search_block WHERE id = %s", emptied)


def delete_batch(partition_id: int) -> bool:
    """Delete a batch of a partition's postings, and return whether there were any."""
    with connection.cursor() as cursor:
        for table, key in (("search_block", "id"), ("search_term", "term")):
            some = f"SELECT {key} FROM {table} WHERE partition_id = %s LIMIT {DELETE_BATCH}"
            cursor.execute(
                f"DELETE FROM {table} WHERE partition_id = %s AND {key} IN ({some})", [partition_id, partition_id]
            )
            if cursor.rowcount:
                return True
    return False


def look_up(partition_id: int, terms: Iterable[str]) -> list[Term]:
    statement = f"SELECT term, passages, newest FROM search_term WHERE partition_id = %s AND {among('term')}"
    return sorted(map(Term._make, _read(statement, [partition_id, encode(terms)])))


def look_up_rare(partition_id: int, terms: Collection[str], most: int) -> list[Term]:
    """Those of the terms that join a few passages: more than one, and at most so many."""
    statement = f"""SELECT term, passages, newest FROM search_term
                    WHERE partition_id = %s AND {among("term")} AND passages BETWEEN 2 AND %s"""
    return sorted(map(Term._make, _read(statement, [partition_id, encode(terms), most])))


def look_up_in_all(partition_ids: Iterable[int], terms: Iterable[str]) -> list[tuple[int, Term]]:
    """Return the terms that each of some partitions has, with that partition's id."""
    statement = f"""SELECT partition_id, term, passages, newest FROM search_term
                    WHERE {among("partition_id")} AND {among("term")}"""
    return [(row[0], Term(*row[1:])) for row in _read(statement, [encode(partition_ids), encode(terms)])]


def count_starting_with(partition_ids: Collection[int], start: str) -> Counter[str]:
    """Return each partition's first terms that begin in some way, with how many passages hold each."""
    first = f"""SELECT * FROM (SELECT term, passages FROM search_term WHERE partition_id = %s AND term >= %s
                AND term < %s ORDER BY term LIMIT {RANGE_LIMIT}) AS first"""
    parameters = [value for key in partition_ids for value in (key, start, start + LAST_CHARACTER)]
    counts: Counter[str] = Counter()
    for term, passages in _read(" UNION ALL ".join([first] * len(partition_ids)), parameters) if parameters else ():
        counts[term] += passages
    return counts


def read_newest(partition_id: int, term: Term, most: int) -> bytes:
    found = term.newest
    if len(found) < min(most, term.passages) * ID_BYTES:
        found = _get_dialect().newest_blocks(partition_id, term.text, most * ID_BYTES - len(found)) + found
    return found[-most * ID_BYTES :]


def read_all(partition_ids: Iterable[int], terms: list[Term]) -> dict[str, bytes]:
    """Return each term's packed ids in some partitions, in no order."""
    older = read_blocks(partition_ids, [term.text for term in terms if term.passages * ID_BYTES > len(term.newest)])
    return {term.text: term.newest + older.get(term.text, b"") for term in terms}


def read_blocks(partition_ids: Iterable[int], terms: Collection[str]) -> dict[str, bytes]:
    """Return the packed ids that have moved out of each term's row, if any have."""
    statement = f"SELECT term, ids FROM search_block WHERE {among('partition_id')} AND {among('term')}"
    blocks = defaultdict(list)
    for term, ids in _read(statement, [encode(partition_ids), encode(terms)]) if terms else ():
        blocks[term].append(ids)
    return {term: b"".join(packed) for term, packed in blocks.items()}


def read_every_list(partition_id: int) -> Iterator[tuple[str, int, bytes]]:
    """Each stored piece of a list: its term, the term's count or 0 for a block, and its packed ids."""
    statement = """SELECT term, passages, newest FROM search_term WHERE partition_id = %s
                   UNION ALL SELECT term, 0, ids FROM search_block WHERE partition_id = %s"""
    with connection.chunked_cursor() as cursor:
        cursor.execute(statement, [partition_id, partition_id])
        while rows := cursor.fetchmany(2_000):
            yield from rows


def _read(statement: str, parameters: list[Any]) -> list[Any]:
    with connection.cursor() as cursor:
        return list(cursor.execute(statement, parameters).fetchall())
