from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _

from spaces import people
from spaces.lib import acting, auth
from spaces.lib.shell import command
from spaces.views.pages import next_url
from xingxi.accounts.forms import SignInForm


def error_response(request: HttpRequest, message: str, status: int) -> HttpResponse:
    """An error page. htmx gets the bare message, and shows it over the page with everything typed still there."""
    if "HX-Request" in request.headers:
        return HttpResponse(message, status=status, content_type="text/plain; charset=utf-8")
    return render(request, "xingxi/error.html", {"message": message}, status=status)


def signed_out(request: HttpRequest) -> HttpResponse:
    if settings.PUBLIC_URL:
        response = _signed_out_of_account(request)
    elif "HX-Request" in request.headers:
        message = _("You are signed out. Run `%(command)s`, then try again.") % {"command": command("open")}
        response = error_response(request, message, 401)
    else:
        response = render(request, "xingxi/signed_out.html", status=401)
    response["WWW-Authenticate"] = auth.CHALLENGE
    return response


def _signed_out_of_account(request: HttpRequest) -> HttpResponse:
    # An old bookmark may hold the owner's token, which must not be echoed.
    is_page = request.method == "GET" and "token" not in request.GET
    if "HX-Request" not in request.headers:
        return sign_in_page(request, request.get_full_path() if is_page else "", 401)
    response = error_response(request, _("You are signed out. Copy what you typed, and reload the page."), 401)
    if is_page and "HX-Boosted" in request.headers:
        response["HX-Redirect"] = request.get_full_path()  # A link was followed, so nothing typed is at stake.
    return response


def sign_in_page(request: HttpRequest, onward: str, status: int, problem: str = "", name: str = "") -> HttpResponse:
    context = {"form": SignInForm(initial={"username": name}), "next": onward, "problem": problem}
    return render(request, "xingxi/accounts/sign_in.html", context, status=status)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    return error_response(request, _("The request is too large, or is not well formed."), 400)


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    return error_response(request, _("There is no such page."), 404)


def server_error(request: HttpRequest) -> HttpResponse:
    return error_response(request, _("Something went wrong in Xingxi. Its terminal has the details."), 500)


def csrf_failure(request: HttpRequest, reason: str = "") -> HttpResponse:
    if settings.PUBLIC_URL and request.path == reverse("sign_in"):
        return _answer_stale_sign_in(request)
    return error_response(request, _("This form has expired. Copy what you typed, and reload the page."), 403)


def _answer_stale_sign_in(request: HttpRequest) -> HttpResponse:
    """Signing in renews the CSRF token, so a form in another tab is out of date. No password is tried from it."""
    name = request.POST.get("username", "")
    onward = next_url(request, reverse("home"))
    if not (person := acting.person()):
        return sign_in_page(request, onward, 403, _("Enter your password again, to sign in."), name)
    if people.folded(name) == people.folded(person.name):
        return redirect(onward)
    problem = _("This browser has since signed in as “%(name)s”. To change accounts, enter the password again.")
    return sign_in_page(request, onward, 403, problem % {"name": person.name}, name)
