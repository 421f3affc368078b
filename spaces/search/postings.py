"""The inverted index: for each shelf and term, the ids of the passages that hold it.

A term's row carries its count and its newest ids, so a write touches one row a term and a query learns
how rare each term is before it reads any list. When the row fills, its ids move to a block. Unlike FTS5,
this deletes for real, leaving no word of a forgotten text in the index.
"""

import json
import struct
from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import NamedTuple

from django.db import connection
from django.db.models.expressions import RawSQL

ID_BYTES = 4
TermLists = dict[str, list[int]]


class Term(NamedTuple):
    text: str
    passages: int
    newest: bytes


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


def add(shelf_id: int, lists: TermLists) -> None:
    """The ids must be higher than any on the shelf, which new rows' always are."""
    with connection.cursor() as cursor:
        cursor.executemany(
            """INSERT INTO search_term VALUES (%s, %s, %s, %s) ON CONFLICT DO UPDATE
               SET passages = passages + excluded.passages, newest = CAST(newest || excluded.newest AS BLOB)""",
            [(shelf_id, term, len(lists[term]), pack(lists[term])) for term in sorted(lists)],
        )
        # The length must be spelled as in the partial index that finds the full rows.
        full = "search_term INDEXED BY search_term_full"
        cursor.execute(
            f"""INSERT INTO search_block (shelf_id, term, ids)
                SELECT shelf_id, term, newest FROM {full} WHERE length(newest) >= 256"""
        )
        cursor.execute(f"UPDATE {full} SET newest = x'' WHERE length(newest) >= 256")


def remove(shelf_id: int, lists: TermLists) -> None:
    with connection.cursor() as cursor:
        for term in look_up(shelf_id, lists):
            gone = set(lists[term.text])
            newest = unpack(term.newest)
            if older := gone.difference(newest):
                remove_from_blocks(shelf_id, term.text, older)
            key = (shelf_id, term.text)
            if remaining := term.passages - len(gone):
                cursor.execute(
                    "UPDATE search_term SET passages = %s, newest = %s WHERE shelf_id = %s AND term = %s",
                    [remaining, pack([id_ for id_ in newest if id_ not in gone]), *key],
                )
            else:
                cursor.execute("DELETE FROM search_term WHERE shelf_id = %s AND term = %s", key)


def remove_from_blocks(shelf_id: int, term: str, gone: set[int]) -> None:
    lowest, highest = min(gone), max(gone)
    with connection.cursor() as cursor:
        cursor.execute("SELECT id, ids FROM search_block WHERE shelf_id = %s AND term = %s", [shelf_id, term])
        for block_id, packed in cursor.fetchall():
            first, last = unpack(packed[:ID_BYTES] + packed[-ID_BYTES:])
            if last < lowest or highest < first:
                continue
            if kept := [id_ for id_ in unpack(packed) if id_ not in gone]:
                cursor.execute("UPDATE search_block SET ids = %s WHERE id = %s", [pack(kept), block_id])
            else:
                cursor.execute("DELETE FROM search_block WHERE id = %s", [block_id])


def look_up(shelf_id: int, terms: Iterable[str]) -> list[Term]:
    with connection.cursor() as cursor:
        cursor.execute(
            """SELECT term, passages, newest FROM search_term
               WHERE shelf_id = %s AND term IN (SELECT value FROM json_each(%s))""",
            [shelf_id, json.dumps(list(terms), ensure_ascii=False)],
        )
        return list(map(Term._make, cursor.fetchall()))


def read(shelf_id: int, term: Term, most: int | None = None) -> bytes:
    """The term's packed ids in no order; with `most`, about that many of the newest."""
    wanted = min(term.passages, most or term.passages) * ID_BYTES
    found = bytearray(term.newest)
    if len(found) < wanted:
        with connection.cursor() as cursor:
            cursor.execute(
                "SELECT ids FROM search_block WHERE shelf_id = %s AND term = %s ORDER BY id DESC", [shelf_id, term.text]
            )
            while len(found) < wanted and (rows := cursor.fetchmany(4)):
                found += b"".join(ids for (ids,) in rows)
    return bytes(found)


def id_list(ids: Iterable[int]) -> RawSQL:
    """For `__in` with any number of ids, as one parameter."""
    return RawSQL("SELECT value FROM json_each(%s)", [json.dumps(list(ids))])
