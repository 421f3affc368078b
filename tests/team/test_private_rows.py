"""A member's conversations are theirs alone, down to counts and ranking."""

import json

import pytest
from django.apps import apps
from django.conf import settings

from chat import sessions
from chat.capture import withheld
from knowledge import memories
from knowledge.experience import recall_log
from knowledge.models import Source
from knowledge.sources import add_source
from spaces.accounts import members
from spaces.lib.acting import unrestricted
from spaces.lib.errors import NotFoundError
from spaces.models import Role, Space
from spaces.models.privacy import Guarded
from spaces.search.index import repair
from spaces.services import create_space, resolve_space
from tests.support import make
from tests.support.team import SECRET, acting, live_privately
from tests.support.traces import tables_holding
from tests.xingxi.importing.helpers import import_files

# Models that never hold a private row, or that hold no text and are read only by workers.
UNGUARDED = """
    Space Membership AuditEntry Preference Embedding IndexBacklog MemoryFile Usage Flag FlagReport Relation
    WikiLink Merge DeletedNumber SourceName NoteLink Star NoteStar PasswordLink FailedSignIn Grant Erasure
"""
RECALLS = ("recall", "context_get", "source_search", "conversation_recall", "summary_recall", "memory_change_recall")


def test_every_model_says_whether_it_can_be_private():
    models = [model for label in settings.APPS_WITH_DATA for model in apps.get_app_config(label).get_models()]
    assert {model.__name__ for model in models if not issubclass(model, Guarded)} == set(UNGUARDED.split())


def answers(space):
    asked = [
        make.call(space, tool, query=query) for tool in RECALLS for query in ("deploy friday", SECRET, SECRET[:5], "")
    ]
    listed = [make.call(space, tool) for tool in ("session_list", "memory_change_list")]
    lessons = make.call(space, "memory_recall", task="deploy friday", knowledgeTypes=["rule"])["items"]
    return [asked, listed, [(each["title"], each["scoreBreakdown"]) for each in lessons]]


def test_what_one_does_in_private_changes_no_answer_to_another(team, time_machine):
    time_machine.move_to("2030-01-01", tick=False)
    with acting(team.owner):
        rule = make.memory(team.space, "Never deploy on a Friday.", kind="rule")
        make.memory(team.space, "Friday is for reviews.", kind="rule")
        make.talk(team.space, "I deploy often.", "Not on Friday.", "Friday then.")
        before = answers(team.space)
    with acting(team.contributor):
        live_privately(team.space, rule)
        assert SECRET in json.dumps(answers(team.space))
    with acting(team.owner):
        assert answers(team.space) == before
        assert make.pending(team.space, "Next.").number == 3
    assert repair.agrees_with_text(team.space)


def test_no_default_manager_gives_a_private_word_to_another(team):
    with acting(team.owner):
        rule = make.memory(team.space, "Never deploy on a Friday.")
    with acting(team.contributor):
        live_privately(team.space, rule)
        recall_log.save_unsaved()

    def holding():
        return {model for model in apps.get_models() if SECRET in repr(list(model._default_manager.values())).lower()}

    with acting(team.contributor):
        assert len(holding()) > 5
    with acting(team.owner):
        assert holding() == set()
    assert holding() == set()


def test_a_private_id_is_as_unknown_as_a_wrong_one(team):
    with acting(team.reader):
        message = make.said(team.space, "Mine.")
    with acting(team.owner):
        for tool, arguments in [
            ("read", {"ref": make.id_of(message)}),
            ("session_read", {"sessionId": str(message.session.uuid)}),
        ]:
            with pytest.raises(NotFoundError, match="There is no such"):
                make.call(team.space, tool, **arguments)


def test_two_members_use_one_binding_one_agent_session_and_one_file_name(team):
    for user in (team.owner, team.contributor):
        with acting(user):
            make.said(team.space, f"Said by {user}.", session=sessions.open_session(team.space, "main"))
            make.hook(team.space, "UserPromptSubmit", f"Asked by {user}.")
            import_files(team.space, {"README.md": f"Written by {user}.".encode()})
            assert make.transcripts(team.space) == [[f"Said by {user}."], [f"Asked by {user}."]]
    with acting(team.reader):
        assert sorted(make.passages(team.space, "written")) == ["Written by contributor.", "Written by owner."]


def test_editing_a_file_leaves_anothers_copy_of_it(team):
    for user, text in [(team.owner, "Same"), (team.contributor, "Same"), (team.contributor, "Edited")]:
        with acting(user):
            import_files(team.space, {"README.md": f"{text} text.".encode()})
    with acting(team.reader):
        assert sorted(make.passages(team.space, "text")) == ["Edited text.", "Same text."]


def test_a_pause_is_one_members(team):
    with acting(team.reader):
        withheld.set_paused(team.space, True)
        assert withheld.is_paused(team.space)
    with acting(team.owner):
        assert not withheld.is_paused(team.space)


def test_an_attachment_is_searched_with_the_shared_sources_by_its_author_alone(team):
    with acting(team.owner):
        make.source(team.space, "The lease ends in May.")
    with acting(team.reader):
        add_source(team.space, "Mine", "My lease ends in June.", Source.Channel.ATTACHMENT)
        assert len(make.passages(team.space, "lease")) == 2
    with acting(team.owner):
        assert make.passages(team.space, "lease") == ["The lease ends in May."]


def test_a_part_to_compile_is_shared_or_private_and_goes_to_one_agent(team):
    with acting(team.owner):
        for number in range(12):
            make.source(team.space, f"Note {number}.")
            make.said(team.space, f"Chat {number}.")
    given = []
    for user in (team.contributor, team.owner):
        with acting(user):
            given.append([])
            while (part := make.call(team.space, "compile_next"))["partId"]:
                given[-1].append(part["text"])
    assert "".join(given[0]).count("Note ") >= 12 and "Chat" not in "".join(given[0])
    assert "".join(given[1]).count("Chat ") == 12 and "Note" not in "".join(given[1])


def test_to_a_non_member_a_space_does_not_exist(team):
    with acting(team.administrator):
        with pytest.raises(NotFoundError):
            resolve_space(team.space.uuid)
        with pytest.raises(NotFoundError):
            make.said(team.space, "Hello.")
        assert create_space(team.space.name) != team.space
    assert not Space.objects.exists()
    with unrestricted():
        assert Space.objects.count() == 2


def test_a_member_who_returns_finds_their_conversations(team):
    with acting(team.reader):
        make.said(team.space, "Mine.")
    with acting(team.owner):
        members.remove(team.space, team.reader)
        members.set_role(team.space, team.reader, Role.READER)
    with acting(team.reader):
        assert make.quotes(team.space, "mine") == ["Mine."]


def test_a_readers_preview_promises_no_source(team):
    with acting(team.reader):
        report = import_files(team.space, {"note.md": b"A note."}, dry_run=True)
    assert "A reader cannot add" in str(report.skipped)


def test_a_lesson_and_a_comment_reach_the_team_without_their_passwords(team):
    with acting(team.reviewer):
        fact = {"type": "action", "text": "Set DB_PASS=Qv7mole42x for the tests"}
        make.call(team.space, "memory_submit", facts=[fact])
        lesson = memories.accept(team.space.memories.get())
        comment = "It is DB_PASS=Qv7mole43x now"
        make.call(team.space, "memory_feedback", knowledgeId=lesson.number, feedbackType="outdated", comment=comment)
        assert ("for the tests" in lesson.body, tables_holding("Qv7mole")) == (True, [])
