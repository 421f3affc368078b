"""Changes the terms of passages that are in the inverted index already, and keeps every list ascending.

Only the blocks that the ids fall in are read and written, so the cost does not grow with a term's list.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator

from django.db import connection

from spaces.db.postings import ID_BYTES, Term, TermLists, look_up, pack, unpack

FULL_ROW = 256 // ID_BYTES  # where `postings.add` moves a row's ids to a block
LONG_LIST = 4_000  # Below this, reading a list from its start is quicker than searching it.
BLOCKS_FROM = "FROM search_block WHERE partition_id = %s AND term = %s AND id >= %s ORDER BY id"
PUT_ROW = """INSERT INTO search_term VALUES (%s, %s, %s, %s)
             ON CONFLICT (partition_id, term) DO UPDATE SET passages = excluded.passages, newest = excluded.newest"""
BLOCKS_AT_ONCE = 64  # PostgreSQL sends all that a statement finds, however little of it is read.


def amend(partition_id: int, gained: TermLists, lost: TermLists) -> None:
    """Put ids into terms' lists, and take others out."""
    terms = {text: Term(text, 0, b"") for text in sorted(gained.keys() | lost.keys())}
    terms |= {term.text: term for term in look_up(partition_id, terms)}
    rows = []
    new_blocks = []
    emptied = []
    for text, term in terms.items():
        gone = set(lost.get(text, ()))
        newest = unpack(term.newest)
        ids = sorted([*gained.get(text, ()), *gone])
        count = term.passages - len(newest)
        highest = ids[-1]
        if count and not (newest and newest[0] <= ids[0]):
            ids, growth = _amend_blocks(partition_id, term, ids, gone)
            count += growth
        kept = sorted({*newest, *ids} - gone)
        count += len(kept)
        # Higher ids stay out of a new block, or every later amendment would land in that one block.
        if cut := len(kept) >= FULL_ROW and bisect_right(kept, highest):
            new_blocks.append((partition_id, text, pack(kept[:cut])))
        if count > 0:
            rows.append((partition_id, text, count, pack(kept[cut:])))
        else:
            emptied.append((partition_id, text))
    with connection.cursor() as cursor:
        cursor.executemany(PUT_ROW, rows)
        cursor.executemany("INSERT INTO search_block (partition_id, term, ids) VALUES (%s, %s, %s)", new_blocks)
        cursor.executemany("DELETE FROM search_term WHERE partition_id = %s AND term = %s", emptied)


def _amend_blocks(partition_id: int, term: Term, ids: list[int], gone: set[int]) -> tuple[list[int], int]:
    """Amend a term's blocks. Return the ids that lie beyond them all, and by how many ids they grew."""
    changed = []
    growth = 0
    for key, packed in _blocks_from(partition_id, term, ids[0]):
        if within := bisect_right(ids, _read_last_id(packed)):
            kept = sorted({*unpack(packed), *ids[:within]} - gone)
            changed.append((pack(kept), key))
            ids = ids[within:]
            growth = growth + len(kept) - len(packed) // ID_BYTES
        if not ids:
            break
    with connection.cursor() as cursor:
        for packed, key in changed:
            if packed:
                cursor.execute("UPDATE search_block SET ids = %s WHERE id = %s", [packed, key])
            else:
                cursor.execute("DELETE FROM search_block WHERE id = %s", [key])
    return ids, growth


def _blocks_from(partition_id: int, term: Term, lowest: int) -> Iterator[tuple[int, bytes]]:
    """A term's blocks in order, from no later than the first that reaches an id. Their keys ascend with their ids."""
    with connection.cursor() as cursor:

        def is_reached_from(key: int) -> bool:
            row = cursor.execute(f"SELECT ids {BLOCKS_FROM} LIMIT 1", [partition_id, term.text, key]).fetchone()
            return not row or _read_last_id(row[0]) >= lowest

        start = 0
        if term.passages > LONG_LIST:
            (keys,) = cursor.execute("SELECT coalesce(max(id), 0) + 1 FROM search_block").fetchone()
            start = bisect_left(range(keys), True, key=is_reached_from)
        some = f"SELECT id, ids {BLOCKS_FROM} LIMIT {BLOCKS_AT_ONCE}"
        while True:
            first = start
            for key, packed in cursor.execute(some, [partition_id, term.text, first]):
                yield key, packed
                start = key + 1
            if start == first:
                return


def _read_last_id(packed: bytes) -> int:
    return int.from_bytes(packed[-ID_BYTES:], "little")
