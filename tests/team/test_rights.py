"""Who may make spaces and accounts."""

import pytest
from django.contrib.auth.models import User

from spaces.accounts import members
from spaces.lib.errors import AppError, ForbiddenError
from spaces.models import AuditEntry, Role, Space
from spaces.services import create_space
from tests.support import make
from tests.support.team import account, acting, signed_in
from tests.team.test_accounts import run
from tests.xingxi.moving.lived_in import bring, export

pytestmark = pytest.mark.usefixtures("team_server")
NEW_SPACE = ("/spaces/new/", {"name": "Mine", "kind": "work"})


@pytest.mark.parametrize("role", ["reader", "reviewer"])
def test_a_member_makes_no_space_by_any_door(team, tmp_path, role):
    with acting(team.owner):
        path = export(team.space, tmp_path)
    client = signed_in(user := getattr(team, role))
    assert client.get(NEW_SPACE[0]).status_code == client.post(*NEW_SPACE).status_code == 403
    assert "New space" not in client.get(make.url("members", team.space)).text
    with acting(user):
        for attempt in (lambda: create_space("Mine"), lambda: bring(path, name="Mine")):
            with pytest.raises(ForbiddenError, match="cannot make spaces"):
                attempt()
        with pytest.raises(ForbiddenError, match="cannot make spaces"):
            run("space", "create", "Mine")
    assert Space._base_manager.count() == 1


def test_someone_with_no_space_is_told_to_ask_an_owner(team):
    shown = signed_in(account("ann")).get("/").text
    assert ("Ask an owner" in shown, "New space" in shown, "of your own" in shown) == (True, False, False)


def test_an_owner_invites_only_while_an_administrator_allows_it(team):
    with acting(team.owner):
        members.set_role(team.space, team.reader, Role.OWNER)
    client, page = signed_in(team.reader), make.url("members", team.space)

    def can_invite(name):
        is_offered = "Invite a new person" in client.get(page).text
        status = client.post(page, {"name": name, "role": "reader"}).status_code
        assert is_offered == (status == 200) == User.objects.filter(username=name).exists()
        return is_offered

    assert not can_invite("ann")
    assert (
        "Ask an administrator"
        in client.post(make.url("member_add", team.space), {"name": "ann", "role": "reader"}).text
    )
    assert run("user", "allow", "reader", "invite")["rights"] == ["invite"]
    assert can_invite("ann") and client.post(*NEW_SPACE).status_code == 403
    assert run("user", "deny", "reader", "invite", "spaces")["rights"] == []
    assert not can_invite("bob")


def test_an_administrator_sets_rights_on_the_page_and_is_audited(team):
    client, reader = signed_in(team.administrator), signed_in(team.reader)
    assert reader.post("/accounts/rights/", {"name": "reader", "allowed": "spaces"}).status_code == 403
    client.post("/accounts/rights/", {"name": "reader", "allowed": "spaces"})
    assert reader.post(*NEW_SPACE).status_code == 302
    client.post("/accounts/rights/", {"name": "reader", "allowed": "invite"})
    assert reader.get(NEW_SPACE[0]).status_code == 403
    assert list(AuditEntry.objects.filter(space=None).order_by("pk").values_list("action", "name", "right")) == [
        ("right_granted", "reader", "spaces"),
        ("right_granted", "reader", "invite"),
        ("right_revoked", "reader", "spaces"),
    ]
    assert "Make spaces" in client.get("/accounts/audit/").text


def test_an_administrator_has_every_right(team):
    assert run("user", "list")["users"][0]["rights"] == ["spaces", "invite"]
    with pytest.raises(AppError, match="every right"):
        run("user", "deny", "administrator", "spaces")
