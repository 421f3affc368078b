"""Turning accounts on over existing data."""

import json

from knowledge import memories
from mcpbridge.pending import count_pending
from mcpbridge.transport import keys
from spaces import quotes
from spaces.accounts import members
from spaces.models import Role
from spaces.search.index import repair
from tests.support import make
from tests.support.team import SECRET, account, acting, live_privately
from tests.team.test_private_rows import answers
from xingxi.accounts.adoption import adopt_all


def test_the_first_administrator_keeps_all_and_a_new_member_sees_only_what_was_confirmed(space):
    rule = make.memory(space, "Never deploy on a Friday.", kind="rule")
    live_privately(space, rule)
    message = make.said(space, f"About {SECRET}. Use uv.")
    item = make.call(space, "remember", title="Tools", body="Use uv.", kind="preference", quote="Use uv.")["id"]
    kept = memories.accept(memories.get_memory(space, item))
    moved = make.said(space, f"We moved to Bergen. {SECRET}!")
    old, copy = make.memory(space, "We sit in Oslo."), make.said(space, f"We sit in Oslo, {SECRET}.")
    change = make.call(
        space,
        "remember",
        title="Office",
        body="We sit in Bergen.",
        kind="concept",
        quote=moved.body[:19],
        replaces=make.id_of(old),
    )
    make.changes.accept(make.changes.states.get_change(space, change["id"]), [copy.record])
    key, waiting, transcripts = keys.create_key(space)[1], count_pending(space), make.transcripts(space)

    first, second = account("first", is_superuser=True), account("second")
    adopt_all(first)
    adopt_all(first)

    assert keys.authenticate({"authorization": f"Bearer {key}"}).private_to == first
    with acting(first):
        assert (count_pending(space), make.transcripts(space)) == (waiting, transcripts)
        assert make.quotes(space, "uv") == [message.body]
        members.set_role(space, second, Role.OWNER)
    with acting(second):
        assert SECRET not in json.dumps(answers(space))
        assert make.in_force(space, SECRET) == []
        assert (count_pending(space), make.transcripts(space)) == (0, [])
        assert make.in_force(space, "Oslo") == ["We sit in Bergen."]
        assert [(each.before, each.quote) for each in quotes.get_context(kept.record)] == [("", "Use uv.")]
    assert repair.agrees_with_text(space)
