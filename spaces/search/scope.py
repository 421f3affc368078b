"""Which records a search may give."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from spaces.db.sql import among
from spaces.models.privacy import in_sight_sql
from spaces.visibility import CHAT_KINDS


@dataclass(frozen=True, kw_only=True)
class Scope:
    """What is wanted, as plain values. Privacy and the recall switches hold whatever it says.

    A higher app adds the fields of its own tables in a subclass.
    """

    as_of: datetime | None = None  # Nothing that was said later.
    since: datetime | None = None
    until: datetime | None = None
    with_unconfirmed: bool = False
    one_per_source: bool = False  # Only a source can give several passages.
    records: frozenset[int] | None = None
    except_records: frozenset[int] = frozenset()
    except_passages: frozenset[int] = frozenset()
    except_threads: frozenset[int] = frozenset()
    repositories: frozenset[str] | None = None  # Only conversations that were held in these.
    except_repositories: frozenset[str] = frozenset()
    except_scripted: bool = False

    def list_conditions(self) -> Iterator[str]:
        """Yield SQL on the tables `passage`, `record` and `thread`. Each parameter is the field of its name."""
        yield in_sight_sql("record")
        yield "(thread.id IS NULL OR thread.recall_enabled)"
        if not self.with_unconfirmed:
            yield "record.is_live"
        if self.as_of:
            yield f"(record.kind NOT IN {tuple(map(str, CHAT_KINDS))} OR record.at <= %(as_of)s)"
        if self.since:
            yield "record.at >= %(since)s"
        if self.until:
            yield "record.at < %(until)s"
        if self.records is not None:
            yield among("record.id", "records")
        if self.except_records:
            yield f"NOT {among('record.id', 'except_records')}"
        if self.except_passages:
            yield f"NOT {among('passage.id', 'except_passages')}"
        if self.except_threads:
            yield f"(thread.id IS NULL OR NOT {among('thread.id', 'except_threads')})"
        if self.repositories is not None:
            yield among("thread.repository", "repositories")
        if self.except_scripted:
            yield "(thread.id IS NULL OR NOT thread.is_scripted)"
        if self.except_repositories:
            yield f"(thread.id IS NULL OR NOT {among('thread.repository', 'except_repositories')})"


EVERYTHING = Scope()
