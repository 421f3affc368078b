from pathlib import Path

from django import forms
from django.utils.translation import gettext_lazy as _

from mcpbridge.hosts import HOSTS
from spaces.lib.forms import Form


class PathField(forms.CharField):
    """A whole path, since the server's working folder means nothing to the user of a page."""

    def clean(self, value: str | None) -> Path | None:
        text = super().clean(value)
        if text and not (Path(text).is_absolute() or text.startswith("~")):
            raise forms.ValidationError(_("Give the whole path, such as ~/code/harbour."))
        return Path(text) if text else None


class ConnectForm(Form):
    host = forms.ChoiceField(label=_("Agent"), choices=[(name, host.title) for name, host in HOSTS.items()])
    project = PathField(
        label=_("Project folder"), required=False, help_text=_("Leave it empty to connect for all your projects.")
    )
    capture = forms.BooleanField(
        label=_("Record conversations"),
        required=False,
        initial=True,
        help_text=_("Each prompt and final answer is stored in this space, where it can be recalled."),
    )


class DisconnectForm(Form):
    hooks_file = PathField()
