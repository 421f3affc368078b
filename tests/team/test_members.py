import re
from importlib import import_module
from io import StringIO
from types import SimpleNamespace

import pytest
from django.apps import apps
from django.core.management import call_command
from django.db import connection

from knowledge import memories
from knowledge.memories import deletion, standing
from mcpbridge.transport import keys
from spaces import jobs
from spaces.accounts import members
from spaces.lib.acting import unrestricted
from spaces.lib.errors import AppError, ForbiddenError, StaleError
from spaces.models import AuditEntry, Job, Role
from spaces.services import create_space, resolve_space, update_space
from spaces.text import records
from tests.support import make
from tests.support.team import acting, signed_in
from tests.support.traces import tables_holding
from xingxi.ops.workers import handle_job
from xingxi.review import decisions


def test_a_space_keeps_an_owner(team):
    with acting(team.owner):
        with pytest.raises(AppError, match="keep an owner"):
            members.remove(team.space, team.owner)
        with pytest.raises(AppError, match="keep an owner"):
            members.set_role(team.space, team.owner, Role.REVIEWER)
        members.set_role(team.space, team.reader, Role.OWNER)
        members.remove(team.space, team.owner)
    assert team.space.memberships.get(role=Role.OWNER).user == team.reader


def test_only_an_owner_changes_members_but_anyone_can_leave(team):
    with acting(team.reviewer):
        with pytest.raises(ForbiddenError):
            members.set_role(team.space, team.reviewer, Role.OWNER)
        with pytest.raises(ForbiddenError):
            members.remove(team.space, team.reader)
        members.remove(team.space, team.reviewer)
    assert team.space.memberships.count() == 3


def test_a_removed_members_key_does_not_return_with_them(team):
    with acting(team.reader):
        headers = {"authorization": f"Bearer {keys.create_key(team.space)[1]}"}
    assert keys.authenticate(headers).person.name == "reader"
    with acting(team.owner):
        members.remove(team.space, team.reader)
        members.set_role(team.space, team.reader, Role.READER)
    with pytest.raises(keys.UnauthorisedError):
        keys.authenticate(headers)


def test_the_audit_lists_the_keys_that_a_removal_revokes(team):
    with acting(team.reader):
        keys.create_key(team.space, "laptop")
    with acting(team.owner):
        keys.create_key(team.space, "desktop")
        members.remove(team.space, team.reader)
    assert list(team.space.audit.filter(action="key_revoked").values_list("user_name", "name")) == [("owner", "laptop")]


def test_an_undo_leaves_what_another_reviewer_has_decided_since(team):
    with acting(team.owner):
        memory = make.pending(team.space, "Use uv.")
        receipts = make.decision(team.space, [make.id_of(memory)], "accepted").receipts
    with acting(team.reviewer):
        memories.archive(memory)
        memories.accept(memory)
    with acting(team.owner):
        with pytest.raises(StaleError, match="reviewer decided"):
            decisions.undo(team.space, receipts)
        assert make.recalled(team.space, "uv") == ["Use uv."]


def test_the_second_of_two_reviewers_is_told_who_decided(team):
    with acting(team.contributor):
        memory = make.pending(team.space, "Use uv.")
    with acting(team.reviewer):
        memories.accept(memory)
    with acting(team.owner):
        (reason,) = make.decision(team.space, [make.id_of(memory)], "archived").left.values()
        assert reason.startswith("reviewer decided this first: Confirmed")
        with pytest.raises(StaleError, match="reviewer decided"):
            memories.accept(memory, was="pending")
        names = [each(memory.record).user_name for each in (records.find_proposer, records.find_confirmer)]
        assert names == ["contributor", "reviewer"]


def test_the_audit_has_decisions_deletions_members_and_keys_but_no_text(team):
    AuditEntry.objects.all().delete()
    with acting(team.reader):
        make.summary(make.said(team.space, "Private."), "Private too.")
        keys.revoke_key(team.space, keys.create_key(team.space, "laptop")[0].uuid)
    with acting(team.reviewer):
        source = make.source(team.space, "A note.")
        wording = memories.Wording("Quokka", "Quokka.", "rule")
        memory, _before = memories.write(team.space, wording, make.quote(source), confirm=True)
        standing.make_standing(memory)
        deletion.delete_memory(memory)
    with acting(team.owner):
        members.set_role(team.space, team.reader, Role.REVIEWER)
    assert list(team.space.audit.order_by("pk").values_list("user_name", "action", "name")) == [
        ("reader", "key_made", "laptop"),
        ("reader", "key_revoked", "laptop"),
        ("reviewer", "confirmed", ""),
        ("reviewer", "standing", ""),
        ("reviewer", "deleted", ""),
        ("owner", "role_changed", "reader"),
    ]
    assert tables_holding("quokka") == []


def test_there_is_no_audit_without_accounts(space):
    deletion.delete_memory(make.memory(space, "Use uv."))
    assert not AuditEntry.objects.exists()


@pytest.mark.parametrize("fate", ["kept", "lowered", "removed", "disabled"])
def test_a_job_runs_as_its_starter_for_as_long_as_they_may(team, model, fate):
    with acting(team.contributor):
        message = make.said(team.space, "We decided on uv.")
        job = make.call(team.space, "summary_build", sessionId=str(message.session.uuid))
    with acting(team.owner):
        if fate == "lowered":
            members.set_role(team.space, team.contributor, Role.READER)
        elif fate == "removed":
            members.remove(team.space, team.contributor)
    team.contributor.is_active = fate != "disabled"
    team.contributor.save()
    with unrestricted():  # As a worker.
        jobs.execute(jobs.claim(Job.objects.get(uuid=job["id"])), handle_job)
        assert bool(model.requests) == (fate == "kept")
        assert not Job.objects.get().is_active


@pytest.fixture
def namesake(team):
    with acting(team.administrator):
        members.set_role(space := create_space("Team"), team.owner, Role.READER)
    return space


def test_joining_a_space_of_the_same_name_does_not_block_ones_own_settings(team, namesake):
    settings = {"description": "", "persona": "", "chat_recall": False}
    with acting(team.owner):
        assert not update_space(team.space, name="Team", **settings).chat_recall
        update_space(team.space, name="Ours", **settings)
        with pytest.raises(AppError, match="already a space named"):
            update_space(team.space, name="team", **settings)


def test_a_name_that_two_spaces_have_asks_for_an_id(team, namesake):
    with acting(team.owner), pytest.raises(AppError, match=f"Several spaces have that name.*{namesake.uuid}"):
        resolve_space("team")


def test_adding_an_existing_member_leaves_their_role(team_server, team):
    client = signed_in(team.owner)
    form = re.search(r'action="([^"]+)" class="panel', client.get(make.url("members", team.space)).text)[1]
    refusal = client.post(form, {"name": "REVIEWER", "role": "contributor"})
    assert (refusal.status_code, "already a member, as Reviewer" in refusal.text) == (400, True)
    assert client.post(form, {"name": "administrator", "role": "reader"}).status_code == 302
    assert [members.find_role(team.space, user) for user in (team.reviewer, team.administrator)] == [
        "reviewer",
        "reader",
    ]


def test_the_command_and_the_audit_give_the_earlier_role(team_server, team):
    call_command("member", "add", "reviewer", "--role", "reader", stdout=(printed := StringIO()))
    call_command("member", "remove", "contributor", stdout=StringIO())
    assert printed.getvalue() == "reviewer is now reader in Team, and no longer reviewer.\n"
    shown = signed_in(team.owner).get(make.url("audit", team.space)).text
    removal, change = shown.split("Member added")[0].split("Role changed")
    assert "· Contributor" in removal and "· Reviewer → Reader" in change


def test_an_upgrade_gives_old_audit_rows_their_earlier_role(team):
    with acting(team.owner):
        members.set_role(team.space, team.reader, Role.OWNER)
        members.remove(team.space, team.reader)
        members.set_role(team.space, team.reader, Role.REVIEWER)
    AuditEntry.objects.update(earlier_role="")
    import_module("spaces.migrations.0020_rights_and_erasure").fill_earlier_roles(
        apps, SimpleNamespace(connection=connection)
    )
    rows = team.space.audit.filter(name="reader").order_by("pk")
    assert [each.earlier_role for each in rows] == ["", "reader", "owner", ""]
