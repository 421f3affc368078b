"""Signing in and out of a team server, and one's own password."""

from django.contrib import auth, messages
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_POST

from spaces.lib import acting
from spaces.lib.errors import AppError
from spaces.views.pages import next_url, team_only
from xingxi.accounts import browsers, links, passwords
from xingxi.accounts.forms import ChangePasswordForm, NewPasswordForm, SignInForm
from xingxi.accounts.throttle import TooManyTriesError
from xingxi.views.errors import sign_in_page


@login_not_required
@team_only
@require_http_methods(["GET", "POST"])
def sign_in(request: HttpRequest) -> HttpResponse:
    onward = next_url(request, reverse("home"))
    if request.method == "GET":
        return redirect(onward) if acting.person() else sign_in_page(request, onward, 200)
    try:
        values = SignInForm(request.POST).values()
        user = browsers.check_password(request, values["username"], values["password"])
    except AppError as error:
        page = sign_in_page(request, onward, error.status, str(error), request.POST.get("username", ""))
        if isinstance(error, TooManyTriesError):
            page["Retry-After"] = error.seconds
        return page
    browsers.sign_in(request, user, response := redirect(onward))
    return response


@team_only
@require_POST
def sign_out(request: HttpRequest) -> HttpResponse:
    auth.logout(request)
    return redirect("sign_in")


@login_not_required
@team_only
@require_http_methods(["GET", "POST"])
def set_password(request: HttpRequest, user_id: int, token: str) -> HttpResponse:
    user = links.find_link_user(user_id, token)
    if request.method == "GET":
        context = {"name": user.username, "form": NewPasswordForm()}
        return TemplateResponse(request, "xingxi/accounts/set_password.html", context)
    user = passwords.set_by_link(user_id, token, NewPasswordForm(request.POST).values()["new_password1"])
    browsers.sign_in(request, user, response := redirect("home"))
    return response


@team_only
@require_http_methods(["GET", "POST"])
def change_password(request: HttpRequest) -> HttpResponse:
    if request.method == "GET":
        context = {"name": acting.person_name(), "form": ChangePasswordForm()}
        return TemplateResponse(request, "xingxi/accounts/change_password.html", context)
    values = ChangePasswordForm(request.POST).values()
    try:
        user = browsers.check_password(request, acting.person_name(), values["old_password"])
    except browsers.WrongPasswordError as error:
        raise AppError(_("The current password is wrong.")) from error
    passwords.change(user, values["new_password1"])
    browsers.sign_in(request, user, response := redirect("password_change"))
    messages.info(request, _("Your password is changed, and your other browsers are signed out."))
    return response
