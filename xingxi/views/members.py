"""The members of a space."""

from django.contrib import messages
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.utils.translation import gettext as _

from spaces import people
from spaces.accounts import members, roles
from spaces.lib import acting
from spaces.lib.errors import NotFoundError
from spaces.models import Right, Role, Space
from spaces.views.pages import space_view, team_only
from xingxi.accounts import links, services
from xingxi.accounts.forms import MemberForm, NameForm


@team_only
@space_view("GET", "POST")
def listing(request: HttpRequest, space: Space) -> HttpResponse:
    """POST invites a new person or, with `link`, makes a new link for one who has not joined yet."""
    if request.method == "POST":
        roles.require(space, Role.OWNER)
        if "link" in request.POST:
            services.invite_again(space, **NameForm(request.POST).values())
        else:
            services.invite(space, **MemberForm(request.POST).values())
    invitees = services.list_invitees(space)
    context = {
        "members": members.list_members(space),
        "roles": Role.choices,
        "form": MemberForm(),
        "invitees": invitees,
        "invitation": links.find_just_made(invitees),
    }
    return TemplateResponse(request, "xingxi/accounts/members.html", context)


@team_only
@space_view("POST", needs=Role.OWNER)
def add(request: HttpRequest, space: Space) -> HttpResponse:
    values = MemberForm(request.POST).values()
    member = members.add(space, _find_account(values["name"]), values["role"])
    messages.info(request, f"{member.user.username}: {member.get_role_display()}")
    return redirect("members", space.uuid)


@team_only
@space_view("POST", needs=Role.OWNER)
def set_role(request: HttpRequest, space: Space) -> HttpResponse:
    values = MemberForm(request.POST).values()
    member = members.set_role(space, _find_account(values["name"]), values["role"])
    messages.info(request, f"{member.user.username}: {member.get_role_display()}")
    return redirect("members", space.uuid)


def _find_account(name: str) -> User:
    if user := people.find_user(name):
        return user
    if roles.has_right(Right.INVITE):
        message = _("There is no account named “%(name)s”. To make one, choose “Invite a new person”.")
    else:
        message = _("There is no account named “%(name)s”. Ask an administrator to make one.")
    raise NotFoundError(message % {"name": name})


@team_only
@space_view("POST")
def remove(request: HttpRequest, space: Space) -> HttpResponse:
    members.remove(space, user := _removable(space, NameForm(request.POST).values()["name"]))
    if user.pk == acting.person_id():
        messages.info(request, _("You have left “%(space)s”.") % {"space": space.name})
        return redirect("home")
    messages.info(request, _("“%(name)s” is no longer a member.") % {"name": user.username})
    return redirect("members", space.uuid)


def _removable(space: Space, name: str) -> User:
    """The role comes first, so that only an owner learns whether a name has an account."""
    if people.folded(name) != people.folded(acting.person_name()):
        roles.require(space, Role.OWNER)
    return people.user_named(name)
