"""Erasing someone who has left."""

import io
from uuid import uuid4

import pytest
from django.apps import apps
from django.utils import translation

from chat.transcripts import save_as_source
from knowledge import memories
from knowledge.experience import recall_log
from mcpbridge.transport import keys
from spaces import people
from spaces.accounts import members
from spaces.lib.acting import unrestricted
from spaces.lib.errors import AppError, ForbiddenError, NotFoundError
from spaces.models import AuditEntry, Role
from spaces.search.index import repair
from spaces.services import create_space
from tests.support import make
from tests.support.team import SECRET, account, acting, grant, live_privately, signed_in
from tests.support.traces import tables_holding
from tests.team.proposals import correct
from tests.team.test_accounts import run
from tests.xingxi.moving.lived_in import bring, export
from xingxi.accounts import erasure, private_data, services
from xingxi.importing import uploads
from xingxi.importing.report import Options

pytestmark = pytest.mark.usefixtures("team_server")
NAME = "quillon"


@pytest.fixture
def leaver(team):
    with acting(team.owner):
        return members.set_role(team.space, grant(account(NAME)), Role.REVIEWER).user


def erase_by_command(team):
    run("user", "disable", NAME)
    return run("user", "erase", NAME.upper())


def erase_by_page(team):
    for action in ("disable", "erase"):
        assert signed_in(team.administrator).post(f"/accounts/{action}/", {"name": NAME}).status_code == 302


def share(space, claim, *, confirm):
    said = make.said(space, f"{claim} Also, {SECRET}.")
    wording = memories.Wording(claim, claim, "concept")
    return memories.write(space, wording, make.quote(said, claim), confirm=confirm)[0]


def count_private_rows(user):
    models = [model for model in apps.get_models() if hasattr(model, "private_to")]
    return {model.__name__: count for model in models if (count := model._base_manager.filter(private_to=user).count())}


@pytest.mark.parametrize(("erase", "language"), [(erase_by_command, "zh-hans"), (erase_by_page, "en")])
def test_no_private_word_or_name_is_left_and_what_was_shared_stays(team, leaver, tmp_path, erase, language):
    space = team.space
    with acting(team.owner):
        shared = make.memory(space, "We deploy on Friday.")
        make.said(space, "The owner's own walrus.")
    with acting(leaver), translation.override(language):
        live_privately(space, shared)
        keys.revoke_key(space, keys.create_key(space, f"{NAME}-phone")[0].uuid)
        keys.create_key(space, f"{NAME}-laptop")
        confirmed = share(space, "The ferry leaves at nine.", confirm=True)
        make.call(space, "memory_feedback", knowledgeId=shared.number, feedbackType="outdated", comment="Old.")
        save_as_source(make.said(space, "Saved for all.").session)
        recall_log.save_unsaved()
    with acting(team.owner):
        bring(export(space, tmp_path), name="Copy")
    assert "spaces_version" in tables_holding(NAME)

    erase(team)

    assert (tables_holding(SECRET), tables_holding(NAME), count_private_rows(leaver)) == ([], [], {})
    placeholder = f"former member {leaver.pk}"
    with acting(team.owner):
        assert make.recalled(space, "ferry") and make.passages(space, "saved") and make.quotes(space, "walrus")
        assert repair.agrees_with_text(space)
    shown = signed_in(team.reader).get(make.url("memory", space, confirmed)).text
    assert f"Confirmed by {placeholder}" in shown and "The ferry leaves at nine." in shown
    assert AuditEntry.objects.get(action="account_erased").name == placeholder
    assert placeholder not in [each["name"] for each in run("user", "list")["users"]]


def test_a_shared_proposal_can_still_be_confirmed(team, leaver):
    with acting(leaver):
        proposal = share(team.space, "The ferry leaves at nine.", confirm=False)
        signed_in(leaver).post(make.url("review_share", team.space), {"id": make.id_of(proposal)})
    erase_by_command(team)
    with acting(team.reviewer):
        memories.accept(memories.get_memory(team.space, make.id_of(proposal)))
        (entry,) = make.call(team.space, "context_get", query="ferry")["entries"]
    assert entry["evidence"][0]["quote"] == "The ferry leaves at nine."


def test_a_memory_that_their_private_change_retired_stays_retired(team, leaver, tmp_path):
    with acting(team.owner):
        memory = make.memory(team.space, "We deploy on Friday.")
    with acting(leaver):
        correct(make.said(team.space, f"Friday, {SECRET}."), f"Monday, {SECRET}.", [memory])
    erase_by_command(team)
    assert tables_holding(SECRET) == []
    with acting(team.owner):
        copy = bring(export(team.space, tmp_path), name="Copy").space
        assert make.recalled(team.space, "deploy") == make.recalled(copy, "deploy") == []
    with unrestricted():
        assert repair.agrees_with_text(team.space)
    assert signed_in(team.owner).get(make.url("memory", team.space, memory)).status_code == 200


def test_what_they_left_in_a_former_space_goes_with_their_waiting_uploads(team, leaver):
    with acting(leaver):
        make.said(team.space, SECRET)
        uploads.stage(team.space, batch := uuid4(), [("a.md", io.BytesIO(b"A note."))])
        uploads.start(team.space, batch, Options(dry_run=True))
        members.remove(team.space, leaver)
    erase_by_command(team)
    assert (tables_holding(SECRET), uploads.staged(team.space, batch)) == ([], [])


def test_a_space_that_they_alone_owned_is_named_and_can_be_given_an_owner(team, leaver):
    with acting(leaver):
        make.memory(space := create_space("Notes"), "The ferry leaves at nine.")
    assert erase_by_command(team)["ownerless"] == [{"id": str(space.uuid), "name": "Notes"}]
    run("member", "add", "reader", "--space", "Notes", "--role", "owner")
    assert [each["name"] for each in run("member", "list", "--space", "Notes")["members"]] == ["reader"]
    with acting(team.reader):
        assert make.recalled(space, "ferry")


def test_only_an_administrator_erases_and_only_the_disabled(team, leaver):
    with pytest.raises(AppError, match="Disable “quillon” first"):
        run("user", "erase", NAME)
    run("user", "disable", NAME)
    with acting(team.owner), pytest.raises(ForbiddenError):
        erasure.erase(NAME)
    placeholder = run("user", "erase", NAME)["placeholder"]
    for name in (NAME, placeholder):
        with pytest.raises(NotFoundError):
            run("user", "enable", name)
    services.add(NAME)
    assert not people.user_named(NAME).memberships.exists()


def test_an_erasure_that_was_cut_off_is_finished_by_running_it_again(team, leaver, monkeypatch):
    with acting(leaver):
        make.said(team.space, SECRET)
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(private_data, "_delete_other_rows", lambda *_args: 1 / 0)
        erase_by_command(team)
    erase_by_command(team)
    assert tables_holding(SECRET, NAME) == []


def test_no_other_administrator_stands_in_for_an_erased_first(team):
    account("second", is_superuser=True)
    for action in ("disable", "erase"):
        run("user", action, "administrator")
    with pytest.raises(ForbiddenError, match="--user"):
        people.for_command()
