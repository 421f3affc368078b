"""Proposals and changes that quote a member's conversation."""

from changes import editor
from changes.coverage.covers import RecordSpan
from changes.services import Statement
from knowledge import memories
from knowledge.models import Source
from knowledge.sources import add_source
from knowledge.sources.corrections import save_explanation
from spaces.models.actor import OWNER
from tests.support import make
from tests.support.team import SECRET, acting
from xingxi.review import decisions

RULE = "Use uv for packages."


def propose(space, **more):
    """An agent's proposal from the middle of a message, and that message."""
    message = make.said(space, f"About {SECRET}. {RULE} And {SECRET} again.")
    claim = {"title": "Packages", "body": RULE, "kind": "preference", "quote": RULE} | more
    return make.call(space, "remember", **claim)["id"], message


def propose_from_both(space):
    """A proposal that quotes first a shared source, and then a private one."""
    attachment, _is_new = add_source(space, "why.txt", f"Because of {SECRET}.", Source.Channel.ATTACHMENT)
    evidence = [{"sourceId": make.id_of(each), "quote": each.body} for each in (make.source(space, RULE), attachment)]
    claim = {"title": "Packages", "body": f"Use uv, because of {SECRET}.", "kind": "concept"}
    return memories.get_memory(space, make.call(space, "memory_propose", **claim, evidence=evidence)["id"])


def confirmed(team, author):
    with acting(author):
        item, message = propose(team.space)
        decisions.share(team.space, {item: None})
    with acting(team.owner):
        return memories.accept(memories.get_memory(team.space, item)), message


def correct(target, body, copies=()):
    copies = [RecordSpan(each.record) for each in copies]
    statement = Statement("correction", "", body)
    return editor.write(
        RecordSpan(target.record), statement, save_explanation, copies, confirm=True, actor=OWNER, revision=None
    )


def recalls_the_rule(team):
    with acting(team.contributor):
        return RULE in "".join(make.quotes(team.space, "uv packages"))
