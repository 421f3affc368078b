"""Lets a source carry on from its file's earlier text, and passes on the private tags that the file has gained."""

from changes.models import Change
from knowledge.memories import flags, reload_memory
from knowledge.memories.editing import set_tags
from knowledge.models import Source
from knowledge.sources import ledger, services
from spaces.lib import limits
from spaces.lib.private_text import find_private
from spaces.models import Citation, Record, Version
from spaces.models.actor import IMPORT
from spaces.search.query.terms import extract_required_terms
from spaces.text import records
from spaces.text.outgoing import keep_secret
from spaces.transactions import writes


@writes
def succeed(old: Source, new: Source) -> None:
    """Let a source carry on from another, whose file was edited or renamed. The old one stays citable."""
    flags.withdraw_returned(services.list_citations(old), new.record.current)
    ledger.carry_over(old.record, new.record)
    services.set_replacement(old, new.record)
    old.record.replaces.update(replaced_by=new.record)
    if find_private(new.body):
        _pass_tags_on(new)


def _pass_tags_on(source: Source) -> None:
    private = extract_required_terms(" ".join(source.body[start:end] for start, end in find_private(source.body)))
    for citation in services.list_citations(source).filter(owner__kind=Record.Kind.MEMORY).select_related("version"):
        memory = reload_memory(citation.owner.memory)
        if wording := _enclose(memory.record.current, citation, limits.TITLE):
            set_tags(memory, *wording, IMPORT)
        for change in source.space.changes.filter(target__record=memory.record):
            # The quote's whole sentence is masked, but a change of its open part gives nothing away.
            if private & extract_required_terms(f"{change.record.current.title} {change.record.current.body}"):
                _enclose_change(change, citation)


def _enclose_change(change: Change, citation: Citation) -> None:
    if wording := _enclose(change.record.current, citation, limits.CHANGE_TITLE):
        records.revise(change.record, *wording)
    typed = change.space.sources.filter(pk=change.evidence_id, channel=Source.Channel.EXPLANATION, record__is_live=True)
    if (old := typed.first()) and (wording := _enclose(old.record.current, citation, limits.TITLE)):
        channel = Source.Channel.EXPLANATION
        new, _is_new = services.add_source(old.space, *wording, channel, actor=IMPORT, private_to=old.private_to_id)
        services.set_replacement(old, new.record)


def _enclose(text: Version, citation: Citation, title_limit: int) -> tuple[str, str] | None:
    """Return a title and a body with tags, if either repeats what is masked in a quote."""
    quote = citation.version, citation.start, citation.quote
    title, body = keep_secret(text.title, *quote), keep_secret(text.body, *quote)
    if title != text.title:
        title = limits.shorten_private(text.title, title_limit)
    return (title, body) if (title, body) != (text.title, text.body) else None
