"""Doubts about confirmed memories."""

from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.utils import timezone

from knowledge.models import Flag, FlagReport, Memory, Source, Usage
from spaces.db.lists import any_of
from spaces.lib import acting
from spaces.models import Citation, Space, Version
from spaces.models.actor import IMPORT, Actor
from spaces.quotes import QuoteFinder
from spaces.transactions import writes


@writes
def raise_flag(memory: Memory, reason: Flag.Reason, note: str, actor: Actor) -> None:
    """Add a report to the memory's flag, and put the flag in the inbox if it is not there."""
    flag = Flag.objects.filter(memory=memory).first() or Flag(memory=memory, space_id=memory.space_id, is_open=False)
    if not flag.is_open:
        flag.is_open = True
        flag.created_at = timezone.now()
    flag.reason = reason
    flag.note = note
    flag.save()
    flag.reports.create(reason=reason, note=note, **actor.fields)


def flag_lost_quotes(memory: Memory) -> None:
    """Flag a memory that is being confirmed, if a quote has left its file or the file has left its folder."""
    out_of_search = memory.record.citations.filter(version__record__is_live=False)
    from_files = out_of_search.filter(version__record__source__channel=Source.Channel.FILE)
    for citation in from_files.select_related("version__record"):
        reason = _find_loss(citation)
        if reason and not FlagReport.objects.filter(flag=memory.pk, reason=reason, note=citation.quote).exists():
            raise_flag(memory, reason, citation.quote, IMPORT)


def _find_loss(citation: Citation) -> Flag.Reason | None:
    latest = citation.version.record.replaced_by or citation.version.record
    if not QuoteFinder(latest.current).still_says(citation.quote):
        return Flag.Reason.QUOTE_GONE
    return None if latest.is_live else Flag.Reason.FILE_GONE


def was_reported(memory: Memory, reason: Flag.Reason, note: str, actor: Actor) -> bool:
    own = FlagReport.objects.filter(flag=memory.pk, user_name=acting.person_name(), **actor.fields)
    return own.filter(reason=reason, note=note).exists()


@writes
def set_open(memory: Memory, is_open: bool) -> None:
    """Open or close a memory's flag.

    Closing is the owner's answer to all the bad feedback so far, which then stops counting against the memory.
    """
    if Flag.objects.filter(memory=memory, is_open=not is_open).update(is_open=is_open) and not is_open:
        Usage.objects.filter(memory=memory).update(
            answered_not_helpful=F("not_helpful"), answered_doubts=F("outdated") + F("wrong")
        )


def discard(memory: Memory) -> None:
    set_open(memory, False)
    Flag.objects.filter(memory=memory).delete()


def withdraw_quotes(space: Space, deleted: QuerySet[Version]) -> None:
    """Remove the reports that quote these texts, and any flag that is left with none."""
    quoting = Exists(deleted.filter(body__contains=OuterRef("note")))
    reasons = [Flag.Reason.QUOTE_GONE, Flag.Reason.FILE_GONE]
    _withdraw(FlagReport.objects.filter(quoting, flag__space=space, reason__in=reasons))


def withdraw_returned(citations: QuerySet[Citation], latest: Version) -> None:
    """Remove the reports that the file of these quotes is gone, and those of lost quotes that `latest` has again."""
    quoting = Exists(citations.filter(owner=OuterRef("flag"), quote=OuterRef("note")))
    reports = FlagReport.objects.filter(quoting, flag__in=citations.values("owner"))
    finder = QuoteFinder(latest)
    lost = reports.filter(reason=Flag.Reason.QUOTE_GONE)
    returned = [report.pk for report in lost if finder.still_says(report.note)]
    _withdraw(reports.filter(Q(reason=Flag.Reason.FILE_GONE) | Q(pk__in=any_of(returned))))


def _withdraw(reports: QuerySet[FlagReport]) -> None:
    """Remove reports. A flag that is left with none goes, and one whose others the owner has answered closes."""
    affected = list(Flag.objects.filter(pk__in=reports.values("flag")))
    reports.delete()
    for flag in affected:
        if last := flag.reports.order_by("pk").last():
            flag.reason = last.reason
            flag.note = last.note
            flag.is_open = flag.is_open and not last.is_answered
            flag.save()
        else:
            flag.delete()
