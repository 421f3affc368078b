"""An administrator's page of every account."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_POST

from spaces import people
from spaces.lib.shell import command
from spaces.models import Right
from spaces.views.pages import for_administrators, team_only
from xingxi.accounts import erasure, links, rights, services
from xingxi.accounts.forms import AccountForm, NameForm, RightsForm


@team_only
@require_http_methods(["GET", "POST"])
@for_administrators
def listing(request: HttpRequest) -> HttpResponse:
    """POST adds an account or, with `link`, makes a new link for one."""
    if "link" in request.POST:
        services.make_link(**NameForm(request.POST).values())
    elif request.method == "POST":
        services.add(**AccountForm(request.POST).values())
    context = {
        "accounts": [(account, rights.list_rights(account)) for account in services.list_accounts()],
        "rights": Right.choices,
        "form": AccountForm(),
        "invitation": links.find_just_made(people.list_users()),
    }
    return TemplateResponse(request, "xingxi/accounts/accounts.html", context)


@team_only
@require_POST
@for_administrators
def disable(request: HttpRequest) -> HttpResponse:
    user = services.disable(**NameForm(request.POST).values())
    messages.info(request, _("“%(name)s” is disabled.") % {"name": user.username})
    return redirect("accounts")


@team_only
@require_POST
@for_administrators
def enable(request: HttpRequest) -> HttpResponse:
    user = services.enable(**NameForm(request.POST).values())
    messages.info(request, _("“%(name)s” can sign in again.") % {"name": user.username})
    return redirect("accounts")


@team_only
@require_POST
@for_administrators
def set_rights(request: HttpRequest) -> HttpResponse:
    values = RightsForm(request.POST).values()
    rights.change_rights(**values, denied=[right for right in Right if right not in values["allowed"]])
    messages.info(request, _("Saved."))
    return redirect("accounts")


@team_only
@require_POST
@for_administrators
def erase(request: HttpRequest) -> HttpResponse:
    erased = erasure.erase(**NameForm(request.POST).values())
    messages.info(
        request, _("The account is erased. What it shared now names “%(name)s”.") % {"name": erased.placeholder}
    )
    if erased.ownerless:
        # Not by name, since an administrator's pages show no space of which they are not a member.
        message = _("Spaces that have no other owner: %(count)s. On the server, `%(command)s` gives each one.")
        how = command("member", "add", "NAME", "--role", "owner")
        messages.warning(request, message % {"count": len(erased.ownerless), "command": how})
    return redirect("accounts")
