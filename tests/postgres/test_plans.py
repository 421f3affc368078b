"""PostgreSQL plans a statement otherwise than SQLite does. What is asked often must go by keys on it too."""

from datetime import UTC, datetime

import pytest
from django.db import connection

from chat.capture import imports
from chat.turns import Conversation, Turn
from tests.support import make

pytestmark = pytest.mark.postgres

TURNS = 4_000
ASKED = "What did we say of the heron pool?"


def count_rows_read():
    with connection.cursor() as cursor:
        cursor.execute("SELECT sum(seq_tup_read + idx_tup_fetch) FROM pg_stat_xact_user_tables")
        return cursor.fetchone()[0]


def test_recalls_and_hooks_read_less_than_the_history(space):
    day, roles = datetime(2025, 1, 1, tzinfo=UTC), ("user", "assistant")
    turns = [Turn(str(n), roles[n % 2], f"Ferry {n} leaves", day) for n in range(TURNS)]
    talks = [Conversation(str(start), "", turns[start : start + 40]) for start in range(0, TURNS, 40)]
    imports.apply_plan(space, imports.plan(space, talks, restore_deleted=False))
    make.talk(space, "Make the heron pool larger", "The heron pool is twelve now.", "No, the heron pool stays small")
    make.rule(space, "The heron pool stays small.")
    with connection.cursor() as cursor:
        cursor.execute("ANALYZE")
    for ask in (
        lambda: make.call(space, "recall", query=ASKED),
        lambda: make.call(space, "conversation_recall", query=ASKED),
        lambda: make.hook(space, "SessionStart"),
        lambda: make.hook(space, "UserPromptSubmit", ASKED, session="other"),
    ):
        before = count_rows_read()
        assert "heron" in str(ask())
        assert count_rows_read() - before < TURNS
