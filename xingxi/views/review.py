from contextlib import suppress
from functools import partial
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.utils.translation import gettext as _

from knowledge.models import Memory
from knowledge.views.forms import read_standing_tick
from mcpbridge.pending import count_pending
from spaces.accounts import roles
from spaces.lib.errors import AppError, NotFoundError
from spaces.lib.lookup import find
from spaces.models import Record, Role, Space, Status
from spaces.models.actor import OWNER
from spaces.review import withdrawal
from spaces.review.place import read_place
from spaces.views.pages import RevisionForm, page_url, passage_url, space_view, wants_no_page
from xingxi.review import decisions, inbox
from xingxi.review.groups import Group, group_by_source
from xingxi.review.reading import load_surroundings


@space_view("GET")
def review(request: HttpRequest, space: Space) -> HttpResponse:
    if list(request.GET) == ["item"] and (decided := _find_decided(space, request.GET["item"])):
        return redirect(passage_url(space, decided))
    place = read_place(request.GET)
    undo = request.GET.getlist("undo")
    kind = place.get("kind", "")
    before = place.get("before")
    if is_grouped := place.get("group") == "source":
        groups, page = group_by_source(space, kind, before, place.get("source", ""))
    else:
        page = inbox.list_in_order(space, kind, before)
        groups = [Group(None, entries=page.rows)]
    sources = {str(entry.uuid): str(group.source) for group in groups for entry in group.entries}
    if before and not sources:
        return redirect(page_url("review", space, **place | {"before": ""}, undo=undo))
    context = {"page": page, "groups": groups, "is_grouped": is_grouped, "counts": inbox.count_by_queue(space)}
    context |= {"kind": kind, "place": place, "undo": undo, "is_reviewer": roles.may(space, Role.REVIEWER)}
    context["has_unshared"] = roles.may(space, Role.CONTRIBUTOR) and inbox.has_unshared(space)
    ids = list(sources)
    for item_id in [request.GET.get("item", ""), *ids[:1]]:
        position = ids.index(item_id) if item_id in sources else -1
        previous = "".join(ids[: max(position, 0)][-1:])
        following = "".join(ids[position + 1 :][:1])
        try:
            context |= _build_card_context(request, space, item_id, following or previous, sources.get(item_id, ""))
        except NotFoundError:
            continue
        context |= {"previous_id": previous, "next_id": following}
        break
    return TemplateResponse(request, "xingxi/review/inbox.html", context)


def _find_decided(space: Space, item_id: str) -> Record | None:
    """A host's notice links to an item, which a reply there may have decided since."""
    with suppress(NotFoundError):
        inbox.find_item(space, item_id)
        return None
    with suppress(NotFoundError):
        return find(space.records.filter(kind__in=[Record.Kind.MEMORY, Record.Kind.CHANGE]), item_id)
    return None


@space_view("GET")
def card(request: HttpRequest, space: Space) -> HttpResponse:
    """One card alone, which the inbox fetches before it is needed."""
    item_id, after, source = (request.GET.get(name, "") for name in ("item", "after", "under"))
    context = _build_card_context(request, space, item_id, after, source)
    return TemplateResponse(request, context["queue"].card_template, context)


def _build_card_context(request: HttpRequest, space: Space, item_id: str, after: str, source: str) -> dict[str, Any]:
    """For the card of an item that is listed under `source`, and whose decision leads on to the item `after`."""
    queue, item = inbox.find_item(space, item_id)
    place = read_place(request.GET)
    address = partial(page_url, "review", space, **place)
    receipts = {
        each.value: decisions.make_receipt(item_id, queue, item, each) for each in (Status.ACCEPTED, Status.ARCHIVED)
    }
    is_private = queue.rules.is_private(item)
    awaits_sharing = queue.rules.awaits_sharing(item)
    has_reading = place.get("group") == "source" and isinstance(item, Memory)
    return queue.card(item) | {
        "queue": queue,
        "item_id": item_id,
        "revision": item.review_revision,
        "awaits_sharing": awaits_sharing,
        "may_confirm": (is_reviewer := roles.may(space, Role.REVIEWER)) or (is_private and not awaits_sharing),
        "may_decide": is_reviewer or is_private,
        "may_withdraw": withdrawal.may_withdraw(queue.rules, item),
        "place": place,
        "receipts": receipts,
        "reading": load_surroundings(space, item.record, source) if has_reading else None,
        "after_id": after,
        "card_url": address(item=item_id, undo=request.GET.getlist("undo")),
        "decided_url": address(item=after, undo=receipts[Status.ACCEPTED]),
        "shared_url": address(item=after),
        "merged_url": address(item=after, undo=receipts[Status.ARCHIVED]),
    }


@space_view("GET")
def count(request: HttpRequest, space: Space) -> HttpResponse:
    return TemplateResponse(request, "xingxi/review/count.html", {"waiting": count_pending(space)})


@space_view("POST")
def decide(request: HttpRequest, space: Space) -> HttpResponse:
    if not (seen := _read_revisions(request)):
        raise AppError(_("Tick the items first."))
    outcome = decisions.decide(
        space,
        seen,
        Status.ACCEPTED if "accept" in request.POST else Status.ARCHIVED,
        actor=OWNER,
        in_bulk="@" in request.POST["id"],
        always=read_standing_tick(request.POST) if "accept" in request.POST else None,
    )
    reasons = list(dict.fromkeys(outcome.left.values()))
    if not outcome.decided:
        raise outcome.errors[0]
    if wants_no_page(request) and not reasons:
        return HttpResponse(status=204)
    for reason in reasons[:3]:
        messages.warning(request, reason)
    place = read_place(request.POST)
    return redirect(page_url("review", space, **place, item=request.POST.get("item"), undo=outcome.receipts))


@space_view("POST")
def share(request: HttpRequest, space: Space) -> HttpResponse:
    if "withdraw" in request.POST:
        return _withdraw(request, space)
    if not (seen := _read_revisions(request)):
        raise AppError(_("Tick the items first."))
    if not (outcome := decisions.share(space, seen, actor=OWNER)).decided:
        raise outcome.errors[0]
    messages.info(request, _("Shared with the space."))
    for reason in list(dict.fromkeys(outcome.left.values()))[:3]:
        messages.warning(request, reason)
    return redirect(page_url("review", space, **read_place(request.POST), item=request.POST.get("item")))


def _withdraw(request: HttpRequest, space: Space) -> HttpResponse:
    item_id = request.POST.get("id", "")
    if not (outcome := decisions.withdraw(space, [item_id], actor=OWNER)).decided:
        raise outcome.errors[0]
    messages.info(request, _("Withdrawn. Only you see it now."))
    return redirect(page_url("review", space, **read_place(request.POST), item=item_id))


def _read_revisions(request: HttpRequest) -> dict[str, int | None]:
    """The posted ids, each with the revision that was read: a card's `revision`, or a tick's own after an "@"."""
    return {
        item_id: RevisionForm({"revision": own or request.POST.get("revision")}).values()["revision"]
        for item_id, _at, own in (value.partition("@") for value in request.POST.getlist("id"))
    }


@space_view("POST")
def undo(request: HttpRequest, space: Space) -> HttpResponse:
    ids = request.POST.getlist("id")
    decisions.undo(space, ids, made=request.POST.get("made", ""), actor=OWNER)
    if wants_no_page(request):
        return HttpResponse(status=204)
    return redirect(page_url("review", space, **read_place(request.POST), item="".join(ids[:1]).partition("@")[0]))
