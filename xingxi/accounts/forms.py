from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from spaces.lib.forms import Form
from spaces.models import Right, Role

NAME_ATTRIBUTES = {"autocapitalize": "none", "spellcheck": "false"}


class PasswordField(forms.CharField):
    def __init__(self, autocomplete: str, **kwargs: Any) -> None:
        super().__init__(strip=False, widget=forms.PasswordInput({"autocomplete": autocomplete}), **kwargs)


class SignInForm(Form):
    username = forms.CharField(
        label=_("Account name"),
        widget=forms.TextInput({"autocomplete": "username", "autofocus": True, **NAME_ATTRIBUTES}),
    )
    password = PasswordField("current-password", label=_("Password"))


class NewPasswordForm(Form):
    new_password1 = PasswordField(
        "new-password", label=_("New password"), help_text=_("At least 10 characters. A few words make a good one.")
    )
    new_password2 = PasswordField("new-password", label=_("New password again"))

    def clean(self) -> None:
        if self.cleaned_data.get("new_password1") != self.cleaned_data.get("new_password2"):
            raise forms.ValidationError(_("The two passwords differ."))


class ChangePasswordForm(NewPasswordForm):
    old_password = PasswordField("current-password", label=_("Current password"))

    field_order = ["old_password"]


class NameForm(Form):
    name = forms.CharField(label=_("Account name"), widget=forms.TextInput({"autocomplete": "off", **NAME_ATTRIBUTES}))


class AccountForm(NameForm):
    is_administrator = forms.BooleanField(
        label=_("Administrator"), required=False, help_text=_("Manages accounts, the model, embeddings and backups.")
    )


class RightsForm(NameForm):
    allowed = forms.TypedMultipleChoiceField(choices=Right.choices, coerce=Right, required=False)


class MemberForm(NameForm):
    role = forms.TypedChoiceField(label=_("Role"), choices=Role.choices, coerce=Role, initial=Role.CONTRIBUTOR)
