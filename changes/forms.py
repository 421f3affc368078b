from datetime import datetime, time

from django import forms
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from changes.models import Change
from changes.services import Statement
from spaces.lib.forms import Form, TextField, TimeField


class ChangeForm(Form):
    kind = forms.ChoiceField(label=_("What happened"), choices=Change.Kind.choices, widget=forms.RadioSelect)
    body = TextField(label=_("What is true instead"), widget=forms.Textarea({"rows": 3, "data-first": True}))
    title = forms.CharField(label=_("Title"), required=False)
    effective_at = TimeField(label=_("Takes effect"), required=False, help_text=_("Empty means right away."))
    effective_time = forms.TimeField(
        label=_("At this time of day"),
        required=False,
        help_text=_("Empty means from the start of the day or, for today, right away."),
        widget=forms.TimeInput({"type": "time"}),
    )
    revision = forms.IntegerField(widget=forms.HiddenInput)

    def statement(self) -> Statement:
        values = self.values()
        effective_at = values["effective_at"]
        if values["effective_time"] is not None:
            effective_at = timezone.make_aware(
                datetime.combine(timezone.localdate(effective_at), values["effective_time"])
            )
        elif effective_at == timezone.make_aware(datetime.combine(timezone.localdate(), time())):
            effective_at = None  # From midnight, it would lose to a change that was made earlier today.
        return Statement(values["kind"], values["title"], values["body"], effective_at)
