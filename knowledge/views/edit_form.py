"""The form that edits a memory."""

from dataclasses import replace
from itertools import count, takewhile
from typing import Any

from django import forms
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _

from knowledge import memories
from knowledge.memories.evidence import list_private_quotes
from knowledge.memories.sharing import find_removed_names
from knowledge.memories.wording import Wording
from knowledge.models import Memory
from knowledge.models.lesson import KINDS, Fact, FactType, Scope
from knowledge.views.forms import WordingForm
from spaces.lib import limits
from spaces.lib.errors import StaleError
from spaces.lib.forms import TextField
from spaces.models import Status

SCOPE_NAMES = {"repository": _("Repository"), "project": _("Project"), "module": _("Module")}
SCOPE_FIELDS = (*SCOPE_NAMES, "files", "tags")
FINAL_MARKS = ".。!！"
SETTLES = [
    ("yes", _("Yes: what I edited holds. A change written for that is archived, and its copies return.")),
    ("no", _("No: carry the change to the new version, where it still holds.")),
]


class NamesLeftError(StaleError):
    def __init__(self, question: str) -> None:
        message = _("Others would still see what you took out. %(places)s. Take it out there too, or save again.")
        super().__init__(message % {"places": question})
        self.question = question


class EditForm(WordingForm):
    """A memory's editor.

    The fields follow the wording that fills the form. Once it is posted, they follow what was posted.
    """

    template_name = "knowledge/parts/editor.html"

    revision = forms.IntegerField(widget=forms.HiddenInput)

    def __init__(self, memory: Memory, data: QueryDict | None = None, start: Wording | None = None) -> None:
        self.start = start or memories.get_wording(memory, memory.revision)
        initial = {"title": self.start.title, "body": self.start.body, "kind": self.start.kind}
        super().__init__(data, initial=initial | {"revision": memory.revision})
        facts = self.start.lesson.facts
        if data is None:
            self.fact_rows = list(range(len(facts) + 1 if facts else 0))
            self.has_scope = self.start.kind in KINDS or bool(self.start.extras)
        else:
            self.fact_rows = list(takewhile(lambda row: f"type{row}" in data, count()))
            self.has_scope = any(name in data for name in SCOPE_FIELDS)
        if self.fact_rows:
            self.add_fact_fields(facts)
        if self.has_scope:
            self.add_scope_fields()
        self.add_quote_fields(memory)
        if memory.record.covers.filter(change__status=Status.ACCEPTED).exists():
            label = _("This memory has a confirmed change. Does your edit settle it?")
            # A form that was opened before the change was confirmed did not ask, and must be shown again.
            was_asked = data is None or "unasked" not in data
            self.fields["settles"] = forms.ChoiceField(
                label=label, choices=SETTLES, widget=forms.RadioSelect, required=was_asked
            )
        else:
            self.fields["unasked"] = forms.BooleanField(widget=forms.HiddenInput, required=False, initial=True)

    def add_quote_fields(self, memory: Memory) -> None:
        self.quote_fields = {f"quote{each.pk}": each for each in list_private_quotes(memory)}
        for name, citation in self.quote_fields.items():
            label = _("The quote that others will see. You can cut its start or its end")
            self.fields[name] = TextField(
                label=label, rows=2, required=False, initial=citation.quote, show_hidden_initial=True
            )
        if memory.private_to_id:
            self.fields["is_private"] = forms.BooleanField(widget=forms.HiddenInput, required=False, initial=True)

    def add_fact_fields(self, facts: list[Fact]) -> None:
        del self.fields["body"]  # The body is the facts.
        for row in self.fact_rows:
            fact = facts[row] if row < len(facts) else Fact(FactType.OUTCOME, "")
            self.fields[f"type{row}"] = forms.ChoiceField(label=_("Kind"), choices=FactType.choices, initial=fact.type)
            self.fields[f"text{row}"] = TextField(label=_("Fact"), rows=2, required=False, initial=fact.text)

    def add_scope_fields(self) -> None:
        lesson = self.start.lesson
        for name, label in SCOPE_NAMES.items():
            self.fields[name] = forms.CharField(label=label, required=False, initial=getattr(lesson.scope, name))
        lists = [
            ("files", _("Paths, one a line. A glob such as src/**/*.vue will do"), lesson.scope.files),
            ("tags", _("Tags, one a line"), lesson.tags),
        ]
        for name, label, lines in lists:
            self.fields[name] = TextField(label=label, rows=2, required=False, initial="\n".join(lines))

    def get_context(self) -> dict[str, Any]:
        names = ("title", "kind", "body", *self.quote_fields, "settles")
        return super().get_context() | {
            "main": [self[name] for name in names if name in self.fields],
            "facts": [(self[f"type{row}"], self[f"text{row}"]) for row in self.fact_rows],
            "scope": [self[name] for name in SCOPE_FIELDS] if self.has_scope else [],
        }

    def wording(self) -> Wording:
        values = self.values()
        facts = [Fact(values[f"type{row}"], values[f"text{row}"]) for row in self.fact_rows]
        lesson = replace(self.start.lesson, facts=facts)
        if self.has_scope:
            scope = Scope(values["repository"], values["project"], values["module"], values["files"].splitlines())
            lesson = replace(lesson, scope=scope, tags=values["tags"].splitlines())
        lesson = lesson.checked()
        body = values.get("body", lesson.body)
        return Wording(self.choose_title(values["title"], body), body, values["kind"], lesson.extras)

    def choose_title(self, typed: str, body: str) -> str:
        """A title that only copied the text follows its edit, or it would go on stating the old one."""
        old = self.start
        is_copy = old.title.endswith("…") or old.body.rstrip(FINAL_MARKS) == old.title.rstrip(FINAL_MARKS)
        is_left_behind = limits.is_repeated_in(old.title, old.body) and not limits.is_repeated_in(old.title, body)
        follows = typed == old.title and is_copy and is_left_behind and body.strip()
        return limits.derive_title(body).rstrip(FINAL_MARKS) if follows else typed

    def typed_quotes(self) -> dict[int, str]:
        """The private quotes that were edited here, by key. Another tab may have cut the others meanwhile."""
        values = self.values()
        edited = [name for name in self.quote_fields if name in self.data and name in self.changed_data]
        return {self.quote_fields[name].pk: values[name] for name in edited}

    def check_privacy(self, memory: Memory) -> None:
        """Ask before others can see what the author seems to have meant to keep from them, once for each answer."""
        if "is_private" in self.data and not memory.private_to_id:
            raise StaleError(_("This has been shared since you opened it. If you save now, others see your edit."))
        if not memory.private_to_id:
            return
        wording = self.wording()
        removed = find_removed_names(memory.body, wording.body)
        places = [(_("The title"), wording.title)]
        places += [(_("The quote"), each.quote) for each in list_private_quotes(memory)]
        left = [
            f"{place}: {', '.join(names)}"
            for place, text in places
            if (names := [name for name in removed if name in text])
        ]
        question = "; ".join(left)
        if question not in ("", self.data.get("asked")):
            raise NamesLeftError(question)

    def settles_changes(self) -> bool | None:
        """Whether the owner says that the edit settles the memory's changes, or None if it has none."""
        if (answer := self.values().get("settles")) == "":
            raise StaleError(_("This memory now has a confirmed change. Say whether your edit settles it."))
        return None if answer is None else bool(answer == "yes")
