"""Words what the person is shown in their host. A notice is in the language of the proposal that it is about."""

from contextlib import AbstractContextManager

from django.urls import reverse
from django.utils import translation
from django.utils.translation import gettext as _

from changes.models import Change
from changes.state.remainder import GAP, list_parts, preview_remainder
from changes.state.states import get_state
from knowledge import suggestions
from knowledge.memories.scope import get_repository
from mcpbridge.hooks.client.block import clean_line
from mcpbridge.models import Offer
from spaces.lib import web_address
from spaces.lib.clauses import HAN
from spaces.lib.errors import AppError
from spaces.lib.limits import is_repeated_in, shorten
from spaces.models import Record, Space, Status

LONGEST = 600  # characters of a proposal
NAME = 80


def is_shown_whole(record: Record) -> bool:
    has_more = record.kind == Record.Kind.MEMORY and bool(record.memory.lesson.facts)
    return fits(" ".join(_describe(record))) and not has_more


def fits(text: str) -> bool:
    """Whether a terminal can show a text with nothing cut, masked or unseen."""
    line = " ".join(text.split())
    return len(line) <= LONGEST and clean_line(line) == line


def format_offer(record: Record, code: str) -> str:
    with _speaking_as(record):
        shown = (
            _describe(record) if is_shown_whole(record) else [f"“{shorten(clean_line(record.current.title), NAME)}”"]
        )
        if code and record.kind == Record.Kind.CHANGE and (rest := preview_remainder(record.change)):
            shown.append(_("Still holds: “%(rest)s”") % {"rest": shorten(rest, LONGEST)})
        if code:
            ask = _("Reply “keep %(code)s” to confirm it, or “drop %(code)s”.") % {"code": code}
        elif record.private_to_id:
            ask = _("Only you see it, until you share it on its card.")
        else:
            ask = _("Read it and confirm it on its card.")
        lines = [
            _announce(record),
            *(f"  {clean_line(line)}" for line in shown),
            f"{ask} {_link(record.space, record)}",
        ]
    return "\n".join(lines)


def format_rival(record: Record, old: str, code: str) -> str:
    with _speaking_as(record):
        message = _("Or, to keep it in place of “%(old)s”, reply “keep %(code)s”.")
    return message % {"old": clean_line(old), "code": code}


def format_both(record: Record, code: str) -> str:
    with _speaking_as(record):
        return _("Or, if both hold, reply “keep %(code)s”.") % {"code": code}


def format_outcome(record: Record, *, is_kept: bool) -> str:
    with _speaking_as(record):
        title = shorten(clean_line(record.current.title), NAME)
        old = shorten(clean_line(_quote_replaced(record.change)), NAME) if record.kind == Record.Kind.CHANGE else ""
        if is_kept and old:
            message = _("Xingxi: kept “%(title)s”, in place of “%(old)s”. To undo: %(link)s")
        elif is_kept:
            message = _("Xingxi: kept “%(title)s”. Your agents have it from now on. To undo: %(link)s")
        else:
            message = _("Xingxi: dropped “%(title)s”. It will not be proposed again. To undo: %(link)s")
    return message % {"title": title, "old": old, "link": _link(record.space, record)}


def explain_refusal(space: Space, offer: Offer | None) -> str:
    record = offer.record if offer else None
    with _speaking_as(record):
        if not offer:
            reason = _("This session has no such code.")
        elif not record:
            reason = _("That proposal was deleted or taken back, or your agent has made its own in its place.")
        elif not offer.revision:
            reason = _("That code is void, because the agent saw it.")
        elif offer.is_used:
            reason = _explain_used(record.memory.status if record.kind == Record.Kind.MEMORY else record.change.status)
        else:
            reason = _("That proposal was edited or decided after you were shown it.")
        return _format_refusal(reason, _link(space, record))


def _explain_used(status: str) -> str:
    if status == Status.PENDING:
        return _("That decision was undone. Decide it again on its card.")
    if status == Status.ACCEPTED:
        return _("That proposal has been kept already. Its card has Undo.")
    return _("That proposal has been dropped already. Its card has Undo.")


def explain_rival(record: Record, rival: str) -> str:
    with _speaking_as(record):
        message = _("You have since kept “%(old)s”. At your next prompt you can choose between them, or keep both.")
        return _format_refusal(message % {"old": shorten(clean_line(rival), NAME)}, _link(record.space, record))


def explain_error(record: Record, error: AppError) -> str:
    return _format_refusal(clean_line(str(error)), _link(record.space, record))


def explain_team(space: Space) -> str:
    return _format_refusal(_("A team's proposals are decided in Review."), _link(space, None))


def _format_refusal(reason: str, link: str) -> str:
    return _("Xingxi decided nothing. %(reason)s %(link)s") % {"reason": reason, "link": link}


def _announce(record: Record) -> str:
    is_change = record.kind == Record.Kind.CHANGE
    repository = get_repository(record.change.target.record if is_change else record)
    values = {
        "kind": _("Change") if is_change else record.memory.get_kind_display(),
        "place": clean_line(repository) or _("every repository"),
        "times": (times := suggestions.count_sessions(record)),
    }
    if times > 1:
        return _("Xingxi proposes this (%(kind)s, for %(place)s). You have said it in %(times)s sessions:") % values
    return _("Xingxi proposes this (%(kind)s, for %(place)s):") % values


def _describe(record: Record) -> list[str]:
    version = record.current
    is_titled_by_body = is_repeated_in(version.title, version.body)
    lines = [f"“{version.body}”"] if is_titled_by_body else [version.title, f"“{version.body}”"]
    if record.kind == Record.Kind.CHANGE:
        return [*lines, _("In place of: “%(old)s”") % {"old": _quote_replaced(record.change)}]
    files = record.memory.lesson.scope.files
    return [*lines, _("For: %(paths)s") % {"paths": ", ".join(files)}] if files else lines


def _quote_replaced(change: Change) -> str:
    further = [change.target.body[start:end] for start, end in list_parts(change) if start != change.start]
    return GAP.join([get_state(change).old_text, *further])


def _link(space: Space, record: Record | None) -> str:
    return web_address.get_url() + reverse("review", args=[space.uuid], query={"item": record.uuid} if record else {})


def _speaking_as(record: Record | None) -> AbstractContextManager[None]:
    return translation.override("zh-hans" if record and HAN.search(record.current.body) else "en")
