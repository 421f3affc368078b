"""Excerpts: sources that hold a quote from private text, and nothing around it.

An excerpt cites its original, which only its author can follow. It is out of search: what cites it leads to it.
"""

from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from changes.deletion import delete_records
from changes.models import Change
from knowledge.models import Source
from knowledge.sources import services
from spaces.lib import acting
from spaces.lib.errors import ForbiddenError
from spaces.models import Citation, Record
from spaces.models.actor import OWNER
from spaces.quotes import Quote, cite
from spaces.text import records
from spaces.text.outgoing import cut_out

SAID_TITLE = gettext_lazy("Said by %(name)s on %(day)s")
QUOTED_TITLE = gettext_lazy("Quoted by %(name)s from a private text of %(day)s")


def make_excerpt(quote: Quote) -> Quote:
    original = quote.version.record
    if not original.private_to or not acting.may_see(original.private_to_id):
        raise ForbiddenError(_("Only its author can share that."))
    is_said = original.kind == Record.Kind.MESSAGE
    title = str(SAID_TITLE if is_said else QUOTED_TITLE)
    title %= {"name": original.private_to.username, "day": timezone.localdate(original.at).isoformat()}
    if not is_said and original.source.channel == Source.Channel.SUBMISSION:
        return _share_report(quote, title)
    text, start = cut_out(quote.version, quote.start, quote.text)
    sections = [{"start": 0, "end": len(text), "role": "user"}] * is_said
    source, prepared = services.draft_source(
        original.space, title, text, Source.Channel.EXCERPT, origin="", sections=sections
    )
    # The same words from two conversations are two excerpts, since each goes with its own.
    source.digest = services.hash_source(f"{original.uuid} {quote.start}", text)
    excerpt = services.save_source(source, prepared, OWNER)[0].record
    place = {"version": quote.version, "start": quote.start, "end": quote.end}
    Citation.objects.get_or_create(owner=excerpt, **place, defaults={"quote": quote.text})
    return Quote(excerpt.current, start, start + len(quote.text))


def _share_report(quote: Quote, title: str) -> Quote:
    """An agent's report is shared itself, or as much of it as is quoted. Its title was the proposal's first."""
    report = quote.version.record
    if quote.text != quote.version.body:
        text, start = cut_out(quote.version, quote.start, quote.text)
        channel = Source.Channel.SUBMISSION
        report = services.add_source(report.space, title, text, channel, private_to=report.private_to_id)[0].record
        quote = Quote(report.current, start, start + len(quote.text))
    report.versions.update(title=title)
    records.set_private_to(report, None)
    Source.objects.filter(pk=report.pk).update(private_to=None, digest=services.hash_source(str(report.uuid), ""))
    return quote


def take_back(owner: Record) -> None:
    """Point a withdrawn proposal at its author's own words again, and leave the space no copy that only it needed."""
    citations = owner.citations.all()
    unneeded = list(Source.objects.of(owner.space).stored_only_for(citations).filter(private_to=None))
    for citation in citations.filter(version__record__source__channel=Source.Channel.EXCERPT):
        if original := Citation.objects.filter(owner=citation.version.record_id).first():
            _cite_original(citation, original)
    for source in unneeded:
        if not owner.citations.filter(version__record=source.pk).exists():
            delete_records(Record.objects.filter(pk=source.pk))
        elif not Citation._base_manager.filter(owner=source.pk).exists():  # A report, or its conversation is deleted.
            records.set_private_to(source.record, owner.private_to_id)
            Source.objects.filter(pk=source.pk).update(private_to=owner.private_to_id)


def _cite_original(citation: Citation, original: Citation) -> None:
    changes = Change.objects.filter(pk=citation.owner_id, evidence=citation.version.record_id)
    changes.update(evidence=original.version.record_id)
    citation.delete()
    offset = original.start - citation.version.body.index(original.quote)  # The excerpt may open with a tag.
    cite(citation.owner, [Quote(original.version, offset + citation.start, offset + citation.end)])
