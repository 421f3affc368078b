from django import forms
from django.utils.translation import gettext_lazy as _

from knowledge.models import Memory, Relation
from spaces.models import Status
from xingxi.lib.forms import Form, OffsetField, TextField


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
    pass


class EditForm(WordingForm):
    revision = forms.IntegerField(widget=forms.HiddenInput)


class LibraryFilter(Form):
    q = forms.CharField(required=False)
    kind = forms.ChoiceField(required=False, choices=Memory.Kind.choices)
    status = forms.ChoiceField(required=False, choices=Status.choices)


class CompareForm(Form):
    old = forms.IntegerField(required=False, min_value=1, max_value=2**31)
    new = forms.IntegerField(required=False, min_value=1, max_value=2**31)


class RelationForm(Form):
    label = forms.ChoiceField(label=_("Relation"), choices=Relation.Label.choices, initial=Relation.Label.SEMANTIC)
    own_label = forms.CharField(label=_("Or your own label"), required=False)

    def chosen_label(self) -> str:
        values = self.values()
        return str(values["own_label"] or values["label"])
