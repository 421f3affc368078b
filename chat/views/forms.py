from collections.abc import Iterable
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from chat.models import Role, SummaryItem
from spaces.lib.forms import Form, TextField


class MessageForm(Form):
    body = TextField(label=_("Message"))
    client_id = forms.CharField()


class SessionForm(Form):
    title = forms.CharField(label=_("Title"), required=False)
    recall_enabled = forms.BooleanField(
        label=_("Recall this conversation"),
        required=False,
        help_text=_("When off, its words and summaries are recalled nowhere. They stay on this page."),
    )


class SummaryForm(Form):
    revision = forms.IntegerField(widget=forms.HiddenInput)

    def __init__(self, items: Iterable[SummaryItem], *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for item in items:
            label = _("You said") if item.role == Role.USER else _("The assistant suggested")
            self.fields[str(item.position)] = TextField(label=label, rows=2, required=False, initial=item.body)
