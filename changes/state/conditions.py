"""The rules of `changes.models` as SQL, for the statements that run in every recall."""

from spaces.models.privacy import in_sight_sql

# As `in_force`, on a table called `change`. It takes the parameters `now` and `as_of`, which may be null.
IN_FORCE = """(
    change.status = 'accepted'
    AND (change.has_started OR change.effective_at <= %(now)s OR change.effective_at <= %(as_of)s)
    AND (%(as_of)s IS NULL OR %(as_of)s >= %(now)s OR change.kind <> 'change' OR change.effective_at <= %(as_of)s)
)"""

# The covers in force on a table called `record`, with their changes, as far as `Cover.objects` shows them.
COVERS_IN_FORCE = f"""
    changes_cover cover
    JOIN changes_change change ON change.record_id = cover.change_id
    JOIN spaces_record statement ON statement.id = change.record_id
    WHERE cover.record_id = record.id AND {IN_FORCE} AND ({in_sight_sql("statement")} OR record.kind = 'memory')"""

# A source that was typed to explain a change is current only while a change in force states it as fact.
IS_CURRENT = f"""CASE record.kind
    WHEN 'change' THEN EXISTS (SELECT 1 FROM changes_change change WHERE change.record_id = record.id AND {IN_FORCE})
    WHEN 'source' THEN
        NOT EXISTS (SELECT 1 FROM knowledge_source WHERE record_id = record.id AND channel = 'explanation')
        OR EXISTS (
            SELECT 1 FROM changes_change change
            WHERE change.evidence_id = record.id AND change.kind <> 'conflict' AND {IN_FORCE}
        )
    ELSE NOT EXISTS (SELECT 1 FROM {COVERS_IN_FORCE} AND (cover."end" IS NULL OR record.kind <> 'message'))
END"""
