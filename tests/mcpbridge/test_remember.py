import pytest

from changes import services as changes
from chat import sessions
from knowledge import memories, sources
from spaces.lib.errors import AppError
from tests.support import make
from tests.support.traces import tables_holding
from xingxi.transfer.wiki.export import write_folder

SAID = "By the way, my niece keeps a gecko. From now on, never use pip."


def remember(space, quote="never use pip", **more):
    arguments = {"title": "No pip", "body": "Do not use pip.", "kind": "rule", "quote": quote}
    return make.call(space, "remember", **arguments | more)


def test_the_quote_is_found_in_the_users_words(space, tmp_path):
    said = make.said(space, SAID)
    for number in range(30):
        make.said(space, f"Later talk {number}")
    made = remember(space, always=True, repository="https://github.com/tide/shop")
    memory = memories.accept(memories.get_memory(space, made["ref"]))
    assert (made["status"], made["evidence"], space.sources.count()) == ("pending", "said", 0)
    assert (memory.standing_suggested, memory.is_standing, memory.repository) == (True, False, "tide/shop")
    (evidence,) = make.call(space, "context_get", query="pip")["entries"][0]["evidence"]
    assert (evidence["sourceId"], evidence["speaker"]) == (make.id_of(said), "user")
    assert make.call(space, "source_read", sourceId=evidence["sourceId"])["body"] == SAID
    write_folder(space, tmp_path / "wiki", conversations=False)
    assert "“never use pip” — Talk, You said this" in next((tmp_path / "wiki").rglob("No pip.md")).read_text("utf-8")


def test_the_quote_is_found_at_a_ref(space):
    note = make.source(space, "We never use pip here.")
    assert remember(space, ref=make.id_of(note)[:8])["evidence"] == "source"


def test_a_quote_that_is_nowhere_or_only_the_assistants_is_the_agents_own_report(owner, space):
    _asked, answer = make.talk(space, "Any advice?", "You should never use pip.")
    made = remember(space, ref=make.id_of(answer))
    assert made["evidence"] == "agent"
    assert "An agent wrote this" in owner.get(make.url("review", space)).text
    assert (remember(space, "another wording")["ref"], space.sources.count()) == (made["ref"], 1)
    assert make.passages(space, "pip") == []


@pytest.mark.parametrize(("is_said", "evidence"), [(True, "said"), (False, "agent")])
def test_a_credential_that_a_hook_would_mask_is_not_brought_back(space, is_said, evidence):
    words = "Uploads need UPLOAD_TOKEN=Heron4Lock22x9 in CI."
    if is_said:
        make.hook(space, "UserPromptSubmit", words)
    assert make.call(space, "remember", title=words, body=words, kind="concept", quote=words)["evidence"] == evidence
    assert not tables_holding("Heron4Lock22x9")


def test_a_note_that_holds_a_credential_is_cited_as_the_agent_was_shown_it(space):
    note = make.source(space, "The guest wifi password is Heron4Lock22.")
    shown = "The guest wifi password is [credential removed]."
    make.call(space, "remember", title="Wifi", body=shown, kind="concept", quote=shown, ref=make.id_of(note))
    assert space.memories.get().record.citations.get().quote == "The guest wifi password is Heron4Lock22."


@pytest.mark.parametrize("tool", ["remember", "memory_propose", "memory_change_propose"])
def test_a_proposal_does_not_repeat_a_password_from_elsewhere_in_its_source(space, tool):
    note = make.id_of(make.source(space, "The portal password is Heron4Lock22.\nA shelf costs 42 euros."))
    old = make.memory(space, "A shelf costs 40 euros.")
    quote = "A shelf costs 42 euros."
    arguments = {
        "remember": {"kind": "concept", "quote": quote, "ref": note},
        "memory_propose": {"kind": "concept", "evidence": [{"sourceId": note, "quote": quote}]},
        "memory_change_propose": {
            "kind": "change",
            "target": {"kind": "knowledge", "id": make.id_of(old), "revision": old.revision},
            "source": {"kind": "source", "id": note, "quote": quote},
        },
    }
    make.call(space, tool, title="Heron4Lock22", body="Book with Heron4Lock22, at 42 euros.", **arguments[tool])
    proposal = space.records.latest("pk").current
    assert (proposal.title, proposal.body) == ("[credential removed]", "Book with [credential removed], at 42 euros.")


def test_similar_memories_are_named(space):
    make.memory(space, "Do not use pip or conda.", "Installers")
    assert [each["title"] for each in remember(space)["similar"]] == ["Installers"]


def test_replaces_proposes_a_change_of_the_sentence_and_then_of_that_change(space):
    old = make.said(space, "I live in Oslo. My son is allergic to eggs.")
    make.said(space, "I have moved to Lima.")
    first = remember(space, "moved to Lima", title="Home", body="I live in Lima.", replaces=make.id_of(old))
    assert (first["status"], first["evidence"], make.in_force(space, "live")) == ("pending", "said", [])
    changes.accept(space.changes.get())
    assert make.quotes(space, "Oslo allergic") == ["My son is allergic to eggs."]
    second = remember(space, "now Quito", title="Home", body="I live in Quito.", replaces=first["ref"])
    changes.accept(space.changes.get(record__uuid=second["id"]))
    assert make.in_force(space, "Oslo") == ["I live in Quito."]


def test_an_answer_is_neither_evidence_for_a_change_nor_its_target(space):
    _asked, answer = make.talk(space, "Any advice?", "You should never use pip.")
    with pytest.raises(AppError, match="never evidence"):
        remember(space, ref=make.id_of(answer), replaces=make.id_of(make.memory(space, "Use pip.")))
    with pytest.raises(AppError, match="cannot be replaced"):
        remember(space, replaces=make.id_of(answer))
    assert not space.changes.exists()


@pytest.mark.parametrize(("keep", "status", "quotes"), [(True, "accepted", ["never use pip"]), (False, "pending", [])])
def test_deleting_the_conversation_takes_its_proposals_and_asks_about_the_rest(space, keep, status, quotes):
    said = make.said(space, SAID)
    confirmed = memories.accept(memories.get_memory(space, remember(space)["ref"]))
    remember(space, "my niece keeps a gecko", title="Gecko", body="A niece has a gecko.", kind="concept")
    sessions.delete_session(said.session, keep_quotes=keep)
    assert tables_holding("gecko") == []
    assert memories.reload_memory(confirmed).status == status
    assert (
        [each.body for each in space.sources.all()]
        == [each.quote for each in confirmed.record.citations.all()]
        == quotes
    )


def test_a_relative_folder_is_refused_as_a_repository(space):
    with pytest.raises(AppError, match="full path"):
        remember(space, repository=".")
    assert not space.memories.exists()


def test_a_rejected_memory_that_has_lost_its_quote_stays_so_when_it_is_said_again(space):
    memory = memories.archive(memories.get_memory(space, remember(space)["id"]))
    sources.delete_source(space.sources.get())
    again = remember(space)
    assert (again["id"], again["status"], again["evidence"]) == (make.id_of(memory), "archived", "none")
    assert not space.sources.exists()


@pytest.mark.parametrize(
    ("said", "kind", "given", "repository"),
    [
        ("No, use uv for that.", "rule", "", "tide/shop"),
        ("The till listens on port 7412.", "concept", "", "tide/shop"),
        ("I keep my fixtures in data/ here.", "concept", "", "tide/shop"),
        ("No, use uv for that.", "rule", "*", ""),
        ("No, use uv for that.", "rule", "reef/blog", "reef/blog"),
        ("Use uv in all my projects.", "rule", "", ""),
        ("所有项目都用 uv。", "rule", "", ""),
        ("I am colour-blind.", "concept", "", ""),
    ],
)
def test_a_memory_holds_where_its_quote_was_said(space, said, kind, given, repository):
    make.talk(space, said, repository="tide/shop")
    make.call(space, "remember", title="It", body="So it is.", kind=kind, quote=said, repository=given)
    assert space.memories.get().repository == repository
