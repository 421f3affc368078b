"""A space's file holds its exporter's conversations and nobody else's, and its importer becomes the owner."""

import gzip

import pytest
from django.apps import apps
from django.contrib.auth.models import User

from changes import editor
from changes.coverage.covers import RecordSpan
from changes.services import Statement
from chat.transcripts import save_as_source
from knowledge import memories
from knowledge.experience import recall_log
from knowledge.models import Memory, Source
from knowledge.proposals import turn_into_change
from knowledge.sources import add_source, delete_source
from knowledge.sources.corrections import save_explanation
from mcpbridge.transport.keys import create_key
from spaces.accounts import members
from spaces.lib.errors import ForbiddenError
from spaces.models import Role, Space
from spaces.models.actor import OWNER
from spaces.search.index import repair
from spaces.services import create_space
from tests.support import make
from tests.support.team import SECRET, acting, grant, live_privately, signed_in
from tests.team.proposals import correct, propose, propose_from_both
from tests.xingxi.moving.lived_in import bring, export, rows_in
from tests.xingxi.moving.original_file import OriginalFile


def shared_memory(team):
    with acting(team.owner):
        return make.memory(team.space, "We deploy on Friday.")


def test_only_an_owner_exports(team, tmp_path):
    with acting(team.reviewer), pytest.raises(ForbiddenError):
        export(team.space, tmp_path)
    assert list(tmp_path.iterdir()) == []


def test_another_members_private_life_leaves_no_trace_in_the_file(team, tmp_path):
    memory = shared_memory(team)
    with acting(team.owner):
        before = rows_in(export(team.space, tmp_path))
        create_key(team.space)
    with acting(team.contributor):
        live_privately(team.space, memory)
        recall_log.save_unsaved()
    with acting(team.owner):
        assert rows_in(export(team.space, tmp_path)) == before


def test_what_another_member_shared_travels_without_its_conversation(team, tmp_path):
    with acting(team.reviewer):
        said = make.said(team.space, f"We deploy on Friday. The password is {SECRET}.")
        wording = memories.Wording("Deploys", "We deploy on Friday.", "rule")
        memories.write(team.space, wording, make.quote(said, "We deploy on Friday."), confirm=True)
        save_as_source(make.said(team.space, "Saved for all.").session)
    with acting(team.owner):
        path = export(team.space, tmp_path)
    assert SECRET.encode() not in gzip.decompress(path.read_bytes())
    copy = bring(path).space
    (entry,) = make.call(copy, "context_get", query="deploy")["entries"]
    assert entry["evidence"][0]["quote"] == "We deploy on Friday." and make.passages(copy, "saved")
    assert not copy.threads.exists() and copy.events.filter(action="confirmed").get().actor.imported_name == "reviewer"


def test_a_memory_that_anothers_private_change_retired_stays_retired(team, tmp_path):
    memory = shared_memory(team)
    with acting(team.reviewer):
        target, statement = (
            RecordSpan(make.said(team.space, f"Friday, {SECRET}.").record),
            Statement("change", "", SECRET),
        )
        editor.write(
            target, statement, save_explanation, [RecordSpan(memory.record)], confirm=True, actor=OWNER, revision=None
        )
    with acting(team.owner):
        path = export(team.space, tmp_path)
    assert SECRET.encode() not in gzip.decompress(path.read_bytes())
    assert make.recalled(bring(path).space, "deploy") == []
    with acting(team.administrator):
        members.set_role(copy := bring(path).space, team.reader, Role.READER)
        assert make.recalled(copy, "deploy") == []
    with acting(team.reader):
        assert copy.memories.accepted().exists() and make.recalled(copy, "deploy") == []


def test_the_rest_of_a_memory_that_anothers_private_change_took_part_of_is_still_found(team, tmp_path):
    with acting(team.reviewer):
        memory = make.memory(team.space, "We deploy on Mondays, and every release needs two approvals.")
        target = RecordSpan(make.said(team.space, "We deploy on Mondays.").record)
        part = RecordSpan(memory.record, 0, len("We deploy on Mondays"))
        statement = Statement("change", "", SECRET)
        editor.write(target, statement, save_explanation, [part], confirm=True, actor=OWNER, revision=None)
    with acting(team.owner):
        path = export(team.space, tmp_path)
    found = make.call(bring(path, name="Copy").space, "recall", query="release approvals")
    assert [each["body"] for each in found["changes"]] == ["every release needs two approvals"]


def private_counts(space):
    models = [model for model in apps.get_models() if hasattr(model, "private_to") and hasattr(model, "space")]
    counts = {model.__name__: model.objects.filter(space=space).exclude(private_to=None).count() for model in models}
    return counts | {"Assignment": 0, "Offer": 0}


@pytest.fixture
def owners_file(team, tmp_path):
    memory = shared_memory(team)
    with acting(team.owner):
        live_privately(team.space, memory)
        add_source(team.space, "Both", "Private and shared.", Source.Channel.ATTACHMENT)
        make.source(team.space, "Private and shared.", "Both")
        recall_log.save_unsaved()
        return export(team.space, tmp_path)


def test_the_importer_owns_the_space_and_what_was_private_is_theirs(team, owners_file, tmp_path):
    with acting(team.owner):
        counts = private_counts(team.space)
    with acting(team.administrator):  # To whom the original does not exist, so its name is free.
        copy = bring(owners_file).space
        assert (copy.name, copy.memberships.get().role) == ("Team", Role.OWNER) and copy.uuid != team.space.uuid
        assert private_counts(copy) == counts and copy.memories.filter(number=None).exists()
        assert make.quotes(copy, SECRET) and repair.agrees_with_text(copy)
        assert not bring(owners_file).is_new
        members.set_role(copy, team.reader, Role.OWNER)
    with acting(team.reader):
        assert SECRET.encode() not in gzip.decompress(export(copy, tmp_path).read_bytes())
    assert not Space.objects.exists() and User.objects.count() == 5


def report(space, **more):
    claim = {"title": "Pay", "body": f"I earn {SECRET}.", "kind": "concept", "quote": f"I earn {SECRET}"}
    make.call(space, "remember", **claim, **more)


def report_a_change(space):
    report(space, replaces=make.id_of(space.memories.get()))


def lose_the_quote(space):
    report(space)
    delete_source(space.sources.exclude(private_to=None).get())


def tick_a_proposal_as_a_copy(space):
    item, message = propose(space, body=SECRET)
    correct(message, "No longer.", [memories.get_memory(space, item)])


def make_a_change_that_quotes_a_shared_source(space):
    old = space.memories.get()
    turn_into_change(propose_from_both(space), old, actor=OWNER, revision=None)


@pytest.mark.parametrize(
    "act",
    [
        report,
        report_a_change,
        lose_the_quote,
        tick_a_proposal_as_a_copy,
        make_a_change_that_quotes_a_shared_source,
    ],
)
def test_a_private_proposal_stays_private_whatever_it_cites(team, tmp_path, act):
    shared_memory(team)
    with acting(team.owner):
        act(team.space)
        path, counts = export(team.space, tmp_path), private_counts(team.space)
    with acting(team.administrator):
        members.set_role(copy := bring(path).space, team.reader, Role.OWNER)
        assert private_counts(copy)["Record"] == counts["Record"] and repair.agrees_with_text(copy)
    with acting(team.reader):
        assert SECRET.encode() not in gzip.decompress(export(copy, tmp_path).read_bytes())


def test_a_submission_stays_shared(team, tmp_path):
    with acting(team.owner):
        make.call(team.space, "memory_submit", title="Pools", facts=[{"type": "action", "text": "Pool them."}])
        path = export(team.space, tmp_path)
    with acting(team.administrator):
        members.set_role(copy := bring(path).space, team.reader, Role.READER)
    with acting(team.reader):
        assert (copy.memories.count(), copy.sources.count()) == (1, 1)


def test_without_accounts_a_private_proposal_gets_a_number(owners_file):
    found = Memory.objects.of(bring(owners_file).space).order_by("pk")
    assert [(each.number, each.private_to) for each in found] == [(1, None), (2, None), (3, None)]


def test_the_originals_database_goes_to_its_importer_too(team, tmp_path):
    file = OriginalFile(tmp_path / "xingxi.sqlite")
    file.entry("Ferry at nine")
    file.message(file.session(), f"I said {SECRET}.")
    path = file.save()
    create_space(name := bring(path).space.name + " here")
    for user in (team.owner, grant(team.reader)):
        with acting(user):
            space = bring(path, name=name).space
            assert make.recalled(space, "ferry") and make.quotes(space, SECRET)
            assert space.memberships.get().user == space.threads.get().private_to == user


def test_each_members_feedback_counts_once_and_the_totals_travel(team, tmp_path):
    def is_repeat(space, user):
        with acting(user):
            return make.call(space, "memory_feedback", knowledgeId=1, feedbackType="helpful")["repeated"]

    shared_memory(team)
    assert [is_repeat(team.space, user) for user in (team.owner, team.reviewer) * 2] == [False, False, True, True]
    with acting(team.owner):
        path = export(team.space, tmp_path)
    with acting(team.administrator):
        members.set_role(copy := bring(path).space, team.reviewer, Role.CONTRIBUTOR)
        assert copy.usages.get().helpful == 2
    assert [is_repeat(copy, user) for user in (team.administrator, team.reviewer)] == [True, False]


@pytest.mark.parametrize("importer", ["administrator", "reviewer"])
def test_a_name_in_a_file_is_not_taken_for_an_account_and_the_import_is_audited(team_server, team, tmp_path, importer):
    with acting(team.reviewer):
        memory = make.memory(team.space, "We deploy on Friday.")
        make.change(make.memory(team.space, "We sit in Oslo."), "We sit in Bergen.")
    with acting(team.owner):
        path = export(team.space, tmp_path)
    client = signed_in(user := grant(getattr(team, importer)))
    with acting(user):
        copy = bring(export(bring(path, name="Copy").space, tmp_path), name="Copy of the copy").space
        pages = [
            make.url("memory", copy, copy.memories.get(number=memory.number)),
            make.url("change", copy, copy.changes.get()),
        ]
    for page in pages:
        shown = client.get(page).text
        assert "Confirmed by" not in shown and "Imported as confirmed; its file names “reviewer”" in shown
    assert "“reviewer”, says an imported file" in client.get(make.url("timeline", copy)).text
    assert copy.audit.get(action="space_imported").user_name == importer
    assert "Space imported" in client.get(make.url("audit", copy)).text
    assert "Confirmed by reviewer" in signed_in(team.reader).get(make.url("memory", team.space, memory)).text
