"""The statements of the inverted index that are SQLite's own."""

import json

from django.db import connection


def append(partition_id: int, packed: bytes, places: dict[str, tuple[int, int]]) -> None:
    """Append to each term's row its part of `packed`, given as a first id's place and a count."""
    joined = {term: start << 32 | size for term, (start, size) in places.items()}
    with connection.cursor() as cursor:
        cursor.execute(
            """INSERT INTO search_term
               SELECT %s, key, size, substr(%s, 1 + start * 4, size * 4)
               FROM (SELECT key, value >> 32 AS start, value & 0xffffffff AS size FROM json_each(%s))
               WHERE true ON CONFLICT DO UPDATE
               SET passages = passages + excluded.passages, newest = CAST(newest || excluded.newest AS BLOB)""",
            [partition_id, packed, json.dumps(joined, ensure_ascii=False)],
        )
        # The length must be spelled as in the partial index that finds the full rows.
        full = "search_term INDEXED BY search_term_full"
        cursor.execute(
            f"""INSERT INTO search_block (partition_id, term, ids)
                SELECT partition_id, term, newest FROM {full} WHERE length(newest) >= 256"""
        )
        cursor.execute(f"UPDATE {full} SET newest = x'' WHERE length(newest) >= 256")


def newest_blocks(partition_id: int, term: str, size: int) -> bytes:
    """A term's last blocks, joined: as few as hold `size` bytes."""
    found = bytearray()
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT ids FROM search_block WHERE partition_id = %s AND term = %s ORDER BY id DESC", [partition_id, term]
        )
        while len(found) < size and (row := cursor.fetchone()):
            found[:0] = row[0]
    return bytes(found)
