"""The consent page, where a member picks the one space that a connector will reach."""

from typing import Any
from urllib.parse import urlsplit

import httpx
from csp.decorators import csp_update
from django import forms
from django.contrib.auth import get_user
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.models import AnonymousUser
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.views.decorators.csrf import csrf_exempt
from oauth2_provider import views
from oauth2_provider.exceptions import OAuthToolkitError
from oauth2_provider.forms import AllowForm
from oauth2_provider.models import Application
from oauth2_provider.settings import oauth2_settings
from oauthlib.oauth2.rfc6749.errors import CustomOAuth2Error

from mcpbridge.oauth.validator import SPACE
from mcpbridge.transport import keys
from spaces.lib.errors import AppError
from spaces.services import list_spaces


class ConsentForm(AllowForm):  # type: ignore[misc]
    space = forms.ChoiceField(required=False)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["space"].choices = [(str(space.uuid), space.name) for space in list_spaces()]

    def clean(self) -> dict[str, Any]:
        values: dict[str, Any] = super().clean()
        if values.get("allow") and not values.get("space"):
            raise AppError(_("Choose one of your spaces."))
        if self.errors or not Application.objects.filter(client_id=values["client_id"]).exists():
            raise AppError(_("This request has expired. Start again from the connector."))
        return values | {"claims": {SPACE: values["space"]}, "resource": keys.get_resource()}


class Consent(views.AuthorizationView):  # type: ignore[misc]
    template_name = "mcpbridge/consent.html"
    form_class = ConsentForm

    def validate_authorization_request(self, request: HttpRequest) -> Any:
        scopes, credentials = super().validate_authorization_request(request)
        if not all(map(keys.is_own_resource, request.GET.getlist("resource"))):
            error = CustomOAuth2Error("invalid_target", state=credentials["state"])
            raise OAuthToolkitError(error, credentials["redirect_uri"])
        return scopes, credentials

    def redirect(self, redirect_to: str, application: Application | None) -> HttpResponse:
        """A refusal names its issuer too (RFC 9207). The library adds that only to a consent."""
        url = httpx.URL(redirect_to).copy_set_param(
            "iss", oauth2_settings.oauth2_authorization_server_issuer(self.request)
        )
        response: HttpResponse = super().redirect(str(url), application)
        return response

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        destination = urlsplit(context.get("redirect_uri", "")).hostname
        return {**super().get_context_data(**context), "destination": destination}


# A browser applies form-action to the redirect that follows a form, too.
@csp_update({"form-action": ["https:", "http://127.0.0.1:*", "http://localhost:*"]})
def consent(request: HttpRequest) -> HttpResponseBase:
    if not {"approval_prompt", "prompt"}.isdisjoint(request.GET):  # They would skip this page, or leave it.
        query = request.GET.copy()
        query.pop("approval_prompt", None)
        query.pop("prompt", None)
        return redirect(f"{request.path}?{query.urlencode()}")
    request.user = get_user(request)
    response: HttpResponseBase = Consent.as_view()(request)
    return response


@csrf_exempt
@login_not_required
def register(request: HttpRequest) -> HttpResponseBase:
    request.user = AnonymousUser()
    response: HttpResponseBase = views.DynamicClientRegistrationView.as_view()(request)
    return response


class Token(views.TokenView):  # type: ignore[misc]
    def post(self, request: HttpRequest) -> HttpResponse:
        """The device flow is not offered, so it is refused like any other unknown grant."""
        response: HttpResponse = self.authorization_flow_token_response(request)
        response["Content-Type"] = "application/json"  # The library leaves it out of some refusals.
        return response
