from django import forms
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.utils.translation import gettext_lazy as _

from changes.recall import Recall
from changes.state.states import deduplicate_changes
from knowledge.recall.ranking import Found, recall_items
from knowledge.sources import get_source
from spaces.lib import limits
from spaces.lib.forms import Form
from spaces.models import Record, Space
from spaces.search.query.terms import holds_every_word
from spaces.search.scope import Scope
from spaces.views.pages import space_view

HEADINGS = {
    Record.Kind.MEMORY.value: _("Confirmed memories"),
    Record.Kind.MESSAGE.value: _("Things you said before"),
    Record.Kind.ANSWER.value: _("Assistants' answers"),
    Record.Kind.SOURCE.value: _("Sources"),
    Record.Kind.SUMMARY_ITEM.value: _("Summary items"),
}
FIRST_FEW = 15


class SearchForm(Form):
    q = forms.CharField(required=False)
    kind = forms.ChoiceField(required=False, choices=HEADINGS)
    source = forms.UUIDField(required=False)


@space_view("GET")
def search(request: HttpRequest, space: Space) -> HttpResponse:
    """What an agent's `recall` finds, then the weaker matches. The search box gets the results alone."""
    chosen = SearchForm(request.GET).values()
    source = chosen["source"] and get_source(space, chosen["source"])
    query = chosen["q"]
    only = Record.Kind.SOURCE.value if source else chosen["kind"]
    size = limits.RECALL if only else FIRST_FEW
    scope = Scope(records=frozenset([source.pk])) if source else Scope(one_per_source=True)
    found = Found([], [])
    if query:
        found = recall_items(Recall(space, query), size + 1, scope, kinds=[only] if only else (), with_weak=True)
    changes = deduplicate_changes([*(each for item in found.items[:size] for each in item.changes), *found.changes])
    # A change stands in its target's place, so it comes first when the target is what was asked for.
    leading = [each for each in changes if holds_every_word(each.old_title, query)]
    context = {
        "query": query,
        "only": only,
        "source": source,
        "tabs": HEADINGS.items(),
        "items": found.items[:size],
        "has_more": len(found.items) > size,
        "change_states": [each for each in changes if each not in leading],
        "leading": leading,
    }
    is_for_box = request.headers.get("HX-Target") == "found"
    return TemplateResponse(request, "xingxi/parts/found.html" if is_for_box else "xingxi/search.html", context)
