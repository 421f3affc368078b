from django import forms
from django.utils.translation import gettext_lazy as _

from spaces.lib.forms import Form, TextField
from spaces.models import Space
from spaces.search.embeddings import state


class NewSpaceForm(Form):
    name = forms.CharField(label=_("Name"))
    kind = forms.ChoiceField(label=_("Kind"), choices=Space.Kind.choices)
    description = TextField(label=_("Description"), rows=2, required=False)


class SpaceForm(Form):
    name = forms.CharField(label=_("Name"))
    description = TextField(label=_("Description"), rows=2, required=False)
    persona = TextField(
        label=_("Persona"),
        rows=4,
        required=False,
        help_text=_("How the model speaks in this space. Empty it to get the default back."),
    )
    chat_recall = forms.BooleanField(
        label=_("Recall past conversations"),
        required=False,
        help_text=_("When off, no message or summary of this space is recalled. Nothing is deleted."),
    )


class ModelSettingsForm(Form):
    provider = forms.ChoiceField(choices=[("deepseek", "DeepSeek"), ("local", "local")])
    key = forms.CharField(label=_("Key"), required=False)
    deepseek_model = forms.CharField(label=_("Model"), required=False)
    local_url = forms.CharField(label=_("Address"), required=False)
    local_model = forms.CharField(label=_("Model"), required=False)
    local_context = forms.IntegerField(label=_("Context size, in tokens"), required=False)
    local_key = forms.CharField(label=_("Key, if the server needs one"), required=False)


class EmbeddingsForm(Form):
    model = forms.CharField(label=_("Model on Hugging Face"), required=False, initial=state.DEFAULT_MODEL)
    folder = forms.CharField(label=_("Or a folder that holds one"), required=False)
