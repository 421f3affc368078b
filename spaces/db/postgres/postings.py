"""The statements of the inverted index that are PostgreSQL's own."""

from django.db import connection

from spaces.db.lists import as_array

APPEND = """
    INSERT INTO search_term AS stored
    SELECT %s, term, size, substr(%s, 1 + start * 4, size * 4)
    FROM unnest(%s::text[], %s::integer[], %s::integer[]) AS added (term, start, size)
    ON CONFLICT (partition_id, term) DO UPDATE
    SET passages = stored.passages + excluded.passages, newest = stored.newest || excluded.newest
    RETURNING CASE WHEN length(newest) >= 256 THEN term END"""
# Both parts see the rows as they were before the statement.
MOVE_TO_BLOCKS = """
    WITH emptied AS (UPDATE search_term SET newest = '' WHERE partition_id = %(partition)s AND term = ANY(%(terms)s))
    INSERT INTO search_block (partition_id, term, ids)
    SELECT partition_id, term, newest FROM search_term WHERE partition_id = %(partition)s AND term = ANY(%(terms)s)"""
OWN_BLOCKS = "SELECT id, ids FROM search_block WHERE partition_id = %(partition)s AND term = %(term)s"
NEWEST_BLOCKS = f"""
    WITH RECURSIVE taken AS (
        SELECT id, ids, length(ids) AS size FROM ({OWN_BLOCKS} ORDER BY id DESC LIMIT 1) AS last
        UNION ALL
        SELECT earlier.id, earlier.ids, size + length(earlier.ids)
        FROM taken, LATERAL ({OWN_BLOCKS} AND id < taken.id ORDER BY id DESC LIMIT 1) AS earlier
        WHERE size < %(size)s
    )
    SELECT coalesce(string_agg(ids, '' ORDER BY id), '') FROM taken"""


def append(partition_id: int, packed: bytes, places: dict[str, tuple[int, int]]) -> None:
    """Append to each term's row its part of `packed`, given as a first id's place and a count.

    No index finds the full rows, as SQLite's does: one on their ids would keep every update from staying in its page.
    """
    arrays = [as_array(list(column)) for column in (places, *zip(*places.values(), strict=True))]
    with connection.cursor() as cursor:
        cursor.execute(APPEND, [partition_id, packed, *arrays])
        if full := [term for (term,) in cursor.fetchall() if term]:
            cursor.execute(MOVE_TO_BLOCKS, {"partition": partition_id, "terms": as_array(full)})


def newest_blocks(partition_id: int, term: str, size: int) -> bytes:
    """A term's last blocks, joined: as few as hold `size` bytes."""
    with connection.cursor() as cursor:
        cursor.execute(NEWEST_BLOCKS, {"partition": partition_id, "term": term, "size": size})
        return bytes(cursor.fetchone()[0])
