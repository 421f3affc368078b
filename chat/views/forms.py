from collections.abc import Iterable
from typing import Any
from zoneinfo import available_timezones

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


class TopicDayForm(Form):
    day = forms.DateField(label=_("Its day"), required=False)


class CheckInForm(Form):
    is_on = forms.BooleanField(label=_("Check in on my topics"), required=False)
    quiet_from = forms.TimeField(label=_("Quiet from"), widget=forms.TimeInput({"type": "time"}, "%H:%M"))
    quiet_until = forms.TimeField(
        label=_("Quiet until"),
        widget=forms.TimeInput({"type": "time"}, "%H:%M"),
        help_text=_("For no quiet hours, give the same time twice."),
    )
    time_zone = forms.ChoiceField(
        label=_("My time zone"), choices=lambda: [(name, name) for name in sorted(available_timezones())]
    )
    daily_limit = forms.IntegerField(
        label=_("Most check-ins in a day"), min_value=1, max_value=5, help_text=_("They come at least two hours apart.")
    )
    may_use_model = forms.BooleanField(
        label=_("Let the model word them"),
        required=False,
        help_text=_("It is then sent the persona, the topic's sentence and its day, without your asking."),
    )


class SummaryForm(Form):
    revision = forms.IntegerField(widget=forms.HiddenInput)

    def __init__(self, items: Iterable[SummaryItem], *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for item in items:
            label = _("You said") if item.role == Role.USER else _("The assistant suggested")
            self.fields[str(item.position)] = TextField(label=label, rows=2, required=False, initial=item.body)
