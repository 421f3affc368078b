from typing import Any, Self

from django import forms
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _

from knowledge.models import Memory, Relation
from spaces.lib import limits
from spaces.lib.forms import Form, OffsetField, TextField, TimeField
from spaces.lib.sentences import split_sentences
from spaces.models import Status


class PasteForm(Form):
    title = forms.CharField(label=_("Title"), required=False)
    body = TextField(label=_("Text"), rows=8)


class WordingForm(Form):
    title = forms.CharField(label=_("Title"))
    kind = forms.ChoiceField(label=_("Kind"), choices=Memory.Kind.choices)
    body = TextField(label=_("What to remember"), help_text=_("Markdown. [[Title]] links to another memory."))


class QuoteForm(Form):
    quote = TextField(label=_("Quote"), rows=3, help_text=_("Select text in the source, or paste it word for word."))
    near = OffsetField()


class NewMemoryForm(WordingForm, QuoteForm):
    @classmethod
    def quoting(cls, text: str, start: int) -> Self:
        """The form for a passage, which is offered as the memory too. One that is too long to quote is left out."""
        if len(text) > limits.QUOTE or not (spans := split_sentences(text)):
            return cls()
        title = limits.derive_title(text[slice(*spans[0])]).rstrip("。.")
        return cls(initial={"title": title, "body": text.strip(), "quote": text.strip(), "near": start})


def read_standing_tick(posted: QueryDict) -> bool | None:
    """Return whether "Make it standing" was ticked, or None if it was neither ticked nor shown ticked."""
    if "always" in posted:
        return True
    return False if "was_always" in posted else None


class SourceViewForm(Form):
    """Which part of a source its page shows, and how."""

    offset = OffsetField()
    section = forms.CharField(required=False)
    plain = forms.BooleanField(required=False)


class LibraryFilter(Form):
    q = forms.CharField(required=False)
    kind = forms.ChoiceField(required=False, choices=Memory.Kind.choices)
    status = forms.ChoiceField(required=False, choices=Status.choices)
    source = forms.UUIDField(label=_("Source"), required=False)
    as_of = TimeField(label=_("As of"), required=False)


class CompareForm(Form):
    old = forms.IntegerField(required=False, min_value=1, max_value=2**31)
    new = forms.IntegerField(required=False, min_value=1, max_value=2**31)


class RelationForm(Form):
    label = forms.ChoiceField(label=_("Relation"), choices=Relation.Label.choices, initial=Relation.Label.SEMANTIC)
    own_label = forms.CharField(label=_("Or your own label"), required=False)

    def chosen_label(self) -> str:
        values = self.values()
        return str(values["own_label"] or values["label"])


class KindsField(forms.MultipleChoiceField):
    """A choice of memory kinds. They may be joined by commas, so that one option of a select can hold several."""

    def to_python(self, value: Any) -> list[str]:
        return list(dict.fromkeys(kind for given in value or () for kind in given.split(",") if kind))


class SkyFilter(Form):
    """What the sky and its list pass to each other in the address."""

    q = forms.CharField(required=False)
    kind = KindsField(label=_("Kind"), required=False, choices=Memory.Kind.choices)
    near = forms.UUIDField(label=_("Memory"), required=False)
    notes = forms.ChoiceField(label=_("Notes"), required=False, choices=[("hidden", "hidden"), ("only", "only")])
    status = forms.ChoiceField(label=_("Status"), required=False, choices=Status.choices)
