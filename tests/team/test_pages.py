import re

import pytest
from django.conf import settings
from django.contrib.auth.models import User
from django.db import OperationalError, connection
from django.urls import resolve

from knowledge import memories
from knowledge.memories import deletion
from spaces.accounts import members
from spaces.models import AuditEntry, Role
from tests.support import make
from tests.support.team import SECRET, account, acting, live_privately, signed_in, visitor
from tests.support.world import every_url, furnish
from tests.team.proposals import RULE, propose
from xingxi.accounts import audit_log

pytestmark = pytest.mark.usefixtures("team_server")
LINK = re.compile(r"https://[^<]*/password/\d+/[^<]+")


def roles_in(space):
    return {member.user.username: member.role for member in members.list_members(space)}


def test_an_owner_adds_changes_and_removes(team):
    client, _ann = signed_in(team.owner), account("Ann")

    def post(route, **form):
        return client.post(make.url(route, team.space), form).status_code

    assert post("member_role", name="ann", role="reader") == post("member_role", name="reader", role="owner") == 302
    assert post("member_remove", name="reviewer") == 302
    assert post("member_role", name="nobody", role="reader") == post("member_remove", name="administrator") == 404
    assert post("member_role", name="ann", role="king") == post("member_remove") == 400
    assert roles_in(team.space) == {"Ann": "reader", "contributor": "contributor", "owner": "owner", "reader": "owner"}


def test_a_member_sees_the_others_and_can_only_leave(team):
    client, page = signed_in(team.reviewer), make.url("members", team.space)
    shown = client.get(page).text
    assert ("contributor" in shown, "Leave" in shown, "<select" in shown, ">Remove<" in shown) == (1, 1, 0, 0)
    for route in ("member_role", "members", "member_remove"):
        for name in ("reader", "nobody"):
            assert client.post(make.url(route, team.space), {"name": name, "role": "owner"}).status_code == 403
    left = client.post(make.url("member_remove", team.space), {"name": "reviewer"}, follow=True)
    assert "You are not in a space yet" in left.text
    assert client.get(page).status_code == 404
    assert signed_in(team.owner).post(make.url("member_remove", team.space), {"name": "owner"}).status_code == 400


def test_an_invitation_is_only_for_a_new_name(team):
    client, invite = signed_in(team.owner), make.url("members", team.space)
    shown = client.post(invite, {"name": "ann", "role": "reviewer", "is_administrator": "on"}).text
    assert visitor().get(LINK.search(shown)[0]).status_code == 200
    assert (roles_in(team.space)["ann"], User.objects.get(username="ann").is_superuser) == ("reviewer", False)
    for name in ("ann", "Reader", "administrator"):
        refusal = client.post(invite, {"name": name, "role": "reader"})
        assert (refusal.status_code, LINK.search(refusal.text)) == (400, None)


def test_an_invitation_says_how_a_lesson_reaches_the_team(team):
    shown = signed_in(team.owner).post(make.url("members", team.space), {"name": "ann", "role": "contributor"}).text
    assert "Share it from there" in visitor().get(LINK.search(shown)[0]).text


def test_the_backup_page_says_what_a_backup_holds(team):
    members.add_first_owner(team.space, team.administrator.pk)
    page = signed_in(team.administrator).get(make.url("backups", team.space)).text
    assert ("holds every conversation" in page, "leaves out passwords" in page) == (True, True)


def test_adding_an_unknown_name_points_to_inviting(team):
    refusal = signed_in(team.owner).post(make.url("member_role", team.space), {"name": "cy", "role": "reader"})
    assert "To make one, choose “Invite a new person”" in refusal.text


def test_the_question_before_a_removal_says_what_stays(team):
    question = re.search(r'"Remove reader\?[^"]*', signed_in(team.owner).get(make.url("members", team.space)).text)[0]
    assert ("not shared yet" in question, "Their account stays" in question, "Disable" in question) == (1, 1, 1)


def test_people_shows_who_invited_an_account(team):
    signed_in(team.owner).post(make.url("members", team.space), {"name": "ann", "role": "reader"})
    rows = signed_in(team.administrator).get("/accounts/").text.split("<li>")
    assert [">ann<" in row for row in rows if "Invited by owner" in row] == [True]


def test_accounts_are_an_administrators_and_what_they_do_is_audited(team):
    owner, client = signed_in(team.owner), signed_in(team.administrator)
    assert owner.get("/accounts/").status_code == owner.get("/accounts/audit/").status_code == 403
    add, link = ("/accounts/", {"name": "ann"}), ("/accounts/", {"name": "ann", "link": "1"})
    disable, enable = ((f"/accounts/{action}/", {"name": "ann"}) for action in ("disable", "enable"))
    for request, status in [(add, 200), (link, 200), (disable, 302), (link, 400), (enable, 302)]:
        assert (owner.post(*request).status_code, client.post(*request).status_code) == (403, status)
    entries = client.get("/accounts/audit/").context["page"]
    assert [each.action for each in entries] == ["account_enabled", "account_disabled", "link_made", "account_added"]
    assert {(each.user_name, each.name) for each in entries} == {("administrator", "ann")}


def test_the_audit_shows_items_as_they_now_are(team):
    with acting(team.reviewer):
        kept, gone = make.memory(team.space, "Deploy on Friday."), make.memory(team.space, "Regretted words")
        make.change(make.memory(team.space, "The tide is low."), "The tide is high.")
        deletion.delete_memory(gone)
    with acting(team.owner):
        live_privately(team.space, kept)
    page = make.url("audit", team.space)
    shown = signed_in(team.owner).get(page).text
    assert f'href="{make.url("memory", team.space, kept)}">Deploy on Friday.<' in shown
    assert ("The tide is high." in shown, shown.count("A deleted or private item")) == (True, 2)
    assert "Regretted" not in shown
    assert SECRET not in shown
    assert signed_in(team.reviewer).get(page).status_code == 403


def test_the_audit_is_paged(team, monkeypatch):
    monkeypatch.setattr(audit_log, "PAGE", 3)
    client, url = signed_in(team.owner), make.url("audit", team.space)
    first = client.get(url).context["page"]
    rest = client.get(url, {"before": first.next_before}).context["page"]
    assert [*first, *rest] == list(AuditEntry.objects.filter(space=team.space).order_by("-pk"))


def test_the_workshop_offers_each_person_what_they_may_open(team):
    with acting(team.owner):
        members.set_role(team.space, team.administrator, Role.READER)

    def tabs(user):
        client = signed_in(user)
        bar = re.search('<nav class="tabs".*?</nav>', client.get(make.url("workshop", team.space)).text, re.S)[0]
        urls = re.findall('href="(.*?)"', bar)
        assert {client.get(url).status_code for url in urls} == {200}
        return {resolve(url).url_name for url in urls}

    common = tabs(team.reader)
    assert common == {"workshop", "imports", "jobs", "agent_setup", "rules", "members"}
    assert tabs(team.owner) - common == {"backups", "audit", "space_settings"}
    assert tabs(team.administrator) - common == {"backups", "folders", "model_settings", "semantic_settings", "server"}


def test_no_page_tells_an_ordinary_member_of_the_servers_commands_or_paths(team):
    with acting(team.owner):
        urls = [url for url, _names in every_url(furnish(team.space))]
    client = signed_in(team.owner)
    assert [url for url in urls if settings.DATA_DIR.name.encode() in client.get(url).getvalue()] == []


@pytest.mark.parametrize("table", ["django_session", "spaces_space"])
def test_a_storage_fault_names_no_command_to_a_member(team, table):
    def fail(execute, sql, *rest):
        if table in sql:
            raise OperationalError("disk I/O error")
        return execute(sql, *rest)

    client = signed_in(team.owner)
    with connection.execute_wrapper(fail):
        answer = client.get("/")
    assert (answer.status_code, "Tell an administrator" in answer.text, "doctor" in answer.text) == (503, True, False)


@pytest.mark.parametrize(
    ("role", "is_shared", "told", "count"),
    [
        ("reviewer", True, "It has this quote.", 2),
        ("contributor", True, "Only a reviewer can add a quote to it.", 1),
        ("contributor", False, "It has this quote.", 2),
    ],
)
def test_writing_a_memory_again_says_whether_it_took_the_quote(team, role, is_shared, told, count):
    with acting(user := getattr(team, role)):
        item = make.id_of(make.pending(team.space, RULE, "Packages")) if is_shared else propose(team.space)[0]
        address = make.url("memory_create", team.space, make.source(team.space, "More on uv."))
    fields = {"title": "Packages", "kind": "concept", "body": RULE, "quote": "More on uv."}
    assert told in signed_in(user).post(address, fields, follow=True).text
    with acting(user):
        assert memories.get_memory(team.space, item).record.citations.count() == count
