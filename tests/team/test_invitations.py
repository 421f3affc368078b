"""An invitation's link outlasts a reload and can be replaced, but only by someone whom it gives nothing more."""

from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.utils import timezone

from spaces.accounts import members
from spaces.models import Role
from spaces.services import create_space
from tests.support import make
from tests.support.team import acting, grant, signed_in, visitor
from tests.team.test_pages import LINK
from tests.team.test_sign_in import set_password
from xingxi.accounts import services

pytestmark = pytest.mark.usefixtures("team_server")
ANN, AGAIN = {"name": "ann", "role": "reader"}, {"name": "ann", "link": "1"}


def find_link(response):
    return match[0] if (match := LINK.search(response.text)) else None


@pytest.mark.parametrize("inviter", ["owner", "administrator"])
def test_a_link_outlasts_a_reload_and_a_new_one_is_offered(team, time_machine, inviter):
    client = signed_in(getattr(team, inviter))
    page = make.url("members", team.space) if inviter == "owner" else "/accounts/"
    first = find_link(client.post(page, ANN))
    time_machine.move_to(timezone.now() + timedelta(minutes=5))
    assert find_link(client.get(page)) == first and visitor().get(first).status_code == 200

    time_machine.shift(timedelta(days=4))
    later = client.get(page)
    assert find_link(later) is None and "New password link" in later.text
    second = find_link(client.post(page, AGAIN))
    assert (visitor().get(first).status_code, set_password(visitor(), second).status_code) == (404, 302)
    assert find_link(client.get(page)) is None


def join(team, link):
    set_password(visitor(), link)


def be_relinked_by_an_administrator(team, link):
    services.make_link("ann")


def be_added_to_anothers_space(team, link):
    members.set_role(create_space("Other"), User.objects.get(username="ann"), Role.READER)


def be_given_a_right(team, link):
    grant(User.objects.get(username="ann"))


def outlast_the_right_to_invite(team, link):
    team.owner.grants.all().delete()


@pytest.mark.parametrize(
    "fate",
    [join, be_relinked_by_an_administrator, be_added_to_anothers_space, be_given_a_right, outlast_the_right_to_invite],
)
def test_an_owner_gets_no_link_that_would_open_more_than_their_invitation(team, fate):
    client, page = signed_in(team.owner), make.url("members", team.space)
    link = find_link(client.post(page, ANN))
    with acting(team.administrator):
        fate(team, link)
    shown = client.get(page)
    assert find_link(shown) is None and "New password link" not in shown.text
    assert client.post(page, AGAIN).status_code == 403


def test_nobody_else_sees_or_replaces_an_owners_link(team):
    with acting(team.owner):
        services.invite(team.space, "ann", Role.READER)
        members.set_role(team.space, grant(team.reviewer), Role.OWNER)
    page = make.url("members", team.space)
    for client in map(signed_in, (team.reviewer, team.reader)):
        assert (find_link(client.get(page)), client.post(page, AGAIN).status_code) == (None, 403)
    assert find_link(signed_in(team.administrator).get("/accounts/")) is None
