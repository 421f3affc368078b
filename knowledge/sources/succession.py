"""Lets a source carry on from its file's earlier text, and passes on the private tags that it gains or loses."""

from knowledge.memories import flags
from knowledge.memories.tags import fit_tags, retag
from knowledge.models import Memory, Source
from knowledge.sources import ledger, services
from spaces.lib import limits
from spaces.lib.private_text import find_private, read_private, strip_private
from spaces.models import Record
from spaces.models.actor import IMPORT
from spaces.text import records
from spaces.text.outgoing import list_guarded_terms
from spaces.transactions import writes


@writes
def succeed(old: Source, new: Source) -> None:
    """Let a source carry on from another, whose file was edited or renamed. The old one stays citable."""
    flags.withdraw_returned(services.list_citations(old), new.record.current)
    ledger.carry_over(old.record, new.record)
    services.set_replacement(old, new.record)
    old.record.replaces.update(replaced_by=new.record)
    if find_private(old.body) or find_private(new.body):
        freed = list_guarded_terms(read_private(old.body)) & list_guarded_terms(strip_private(new.body))
        cited = services.list_citations(new).values("owner")
        for memory in Memory.objects.of(new.space).filter(pk__in=cited):
            retag(memory, freed, IMPORT)
            _retag_changes(memory, freed)


def _retag_changes(memory: Memory, freed: set[str]) -> None:
    for change in memory.space.changes.filter(target__record=memory.record):
        text = change.record.current
        wording = fit_tags(text.title, text.body, memory.record, freed, title_limit=limits.CHANGE_TITLE)
        if wording != (text.title, text.body):
            records.revise(change.record, *wording)
        if change.evidence:
            _retag_explanation(change.evidence.replaced_by or change.evidence, memory, freed)


def _retag_explanation(evidence: Record, memory: Memory, freed: set[str]) -> None:
    """A source is never edited, so one with the right tags carries on from it."""
    channel = Source.Channel.EXPLANATION
    old = Source.objects.of(memory.space).filter(pk=evidence.pk, channel=channel).first()
    if old and (wording := fit_tags(old.title, old.body, memory.record, freed)) != (old.title, old.body):
        new, _is_new = services.add_source(old.space, *wording, channel, actor=IMPORT, private_to=old.private_to_id)
        succeed(old, new)
