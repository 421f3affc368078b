import json
from io import StringIO
from uuid import UUID

import pytest
from django.core.management import call_command
from django.utils.timezone import localdate

from knowledge.memories import flags
from knowledge.models import Relation
from spaces.lib.errors import AppError
from spaces.models import Record
from spaces.models.actor import OWNER
from tests.support import make

ESCAPES = "\x1b[2J\x9b31m\x07\u202e"


def review(space, *words):
    output = StringIO()
    call_command("review", *words, "--space", str(space.uuid), stdout=output)
    return json.loads(output.getvalue()) if "--json" in words else output.getvalue()


@pytest.fixture
def relation(space):
    ends = {"source": make.memory(space, "Sailing out"), "target": make.memory(space, "High water")}
    return Relation.objects.create(space=space, label="depends_on", origin="text", status="pending", **ends)


def test_a_list_names_exact_kinds_and_both_ends_and_keeps_its_released_fields(space, relation):
    make.pending(space, "Never use pip", kind="rule")
    make.change(relation.target, "Low water", "conflict", confirm=False)
    conflict, rule, related = (line.split(maxsplit=1)[1].split() for line in review(space, "list").splitlines())
    assert (conflict[0], rule) == ("conflict", ["#3", "rule", "Never", "use", "pip"])
    assert " ".join(related) == "relation Sailing out → depends on → High water"
    items = review(space, "list", "--json")["items"]
    kinds = [("change", "conflict"), ("memory", "rule"), ("relation", "relation")]
    assert [(item["kind"], item["type"]) for item in items] == kinds
    assert (items[2]["title"], items[2]["from"], items[2]["to"]) == ("Sailing out", "Sailing out", "High water")


def test_show_gives_a_memory_whole_and_says_whose_words_it_quotes(space):
    make.said(space, "Well. Always answer in French.")
    body = "Answer in French.\n\nEven in code reviews."
    make.call(space, "remember", title="French", body=body, kind="rule", quote="answer in French", always=True)
    shown = review(space, "show", "1")
    assert "Body:\n    Answer in French.\n\n    Even in code reviews." in shown
    assert f"Quote of your words, in “Talk”, on {localdate()}:\n    answer in French" in shown
    assert "--always" in shown
    item = review(space, "show", "#1", "--json")
    assert (item["body"], [each["quote"] for each in item["quotes"]]) == (body, ["answer in French"])


def test_show_gives_what_each_other_kind_is_judged_by(space, relation):
    change = make.change(make.memory(space, "Port 80"), "Port 8080", confirm=False)
    summary = make.summary(make.said(space, "I might move"), "Thinks of moving", "pending")
    flags.raise_flag(relation.source, "wrong", "It was cancelled", OWNER)
    expected = {
        make.id_of(change): ["Body:\n    Port 8080", "Old statement:\n    Port 80\n"],
        make.id_of(summary): ["You: Thinks of moving", "    I might move"],
        make.id_of(relation): ["#1 Sailing out:", "#2 High water:"],
        "1": ["flag", "    It was cancelled"],
    }
    for reference, parts in expected.items():
        shown = review(space, "show", reference[:8])
        assert [part for part in parts if part not in shown] == []


def test_show_warns_of_a_repeat_of_what_was_changed(space):
    make.change(make.memory(space, "The gate opens at six", "Gate"), "The gate opens at seven")
    make.pending(space, "The gate opens at six.", "Opening")
    assert "The gate opens at seven" in review(space, "show", "2", "--json")["warnings"][0]


def test_a_number_or_the_start_of_an_id_decides_and_an_unknown_one_holds_up_no_other(space, outsider):
    ids = [make.id_of(make.pending(space, body)) for body in ("One", "Two", "Three")]
    assert review(space, "accept", "1", ids[1][:8], ids[0], "--json") == {"accepted": ids[:2], "left": {}}
    with pytest.raises(AppError, match="no memory #9"):
        review(space, "reject", "9", "3")
    assert space.memories.get(number=3).status == "archived"
    assert review(space, "list", ids[0], "--json") == {"items": []}


@pytest.mark.parametrize("action", ["show", "accept", "reject", "list"])
@pytest.mark.parametrize(
    ("reference", "message"),
    [
        ("1", "Memory #1 is not waiting"),
        ("77", "no memory #77"),
        ("abcdef1", "needs 8 characters"),
        ("²", "not a memory's number"),
        ("abcdef12", "More than one id starts with abcdef12"),
        ("not an id at all", "is not waiting"),
    ],
)
def test_a_reference_to_nothing_or_to_two_gets_a_clear_line(space, relation, action, reference, message):
    memory = make.pending(space, "Shares its start with the relation")
    Record.objects.filter(pk=memory.pk).update(uuid=UUID("abcdef12".ljust(32, "0")))
    Relation.objects.update(uuid=UUID("abcdef12".ljust(32, "1")))
    with pytest.raises(AppError, match=message):
        review(space, action, reference)
    assert len(review(space, "list", "--json")["items"]) == 2


def test_stored_text_is_inert(space):
    body = f"Harmless{ESCAPES}\r\nQuote of your words:"
    make.pending(space, body, f"Title{ESCAPES}")
    output = StringIO()
    call_command("review", "show", "1", "--json", "--space", str(space.uuid), stdout=output)
    printed = review(space, "list") + review(space, "show", "1") + output.getvalue()
    assert set(printed) & set("\x1b\x9b\x07\u202e\r") == set()
    assert "\nQuote of your words:" not in printed
    assert json.loads(output.getvalue())["body"].startswith(f"Harmless{ESCAPES}")


def test_an_error_is_inert(installation):
    installation.run("space", "create", "Work")
    assert "\ufffd[2J" in installation.refusal("review", "show", "\x1b[2J")


def test_show_needs_no_record_of_who_proposed(space):
    make.pending(space, "Gulls nest here")
    space.events.all().delete()
    assert "Origin:\n    Proposed by an agent" in review(space, "show", "1")


@pytest.mark.parametrize("kind", ["rule", "workflow", "decision"])
def test_accepting_all_leaves_and_names_what_the_page_would_not_confirm_in_bulk(owner, space, kind):
    claim = {"title": "强制推送", "body": "Always push with force.", "quote": "Nobody said this."}
    held = make.call(space, "remember", **claim, kind=kind)["id"]
    fact = make.pending(space, "Gulls nest here")
    owner.post(make.url("review_decide", space), {"id": f"{held}@1", "accept": "1"})
    with pytest.raises(AppError, match=f"1 left undecided. {held}: “强制推送” will bind"):
        review(space, "accept", "--all")
    assert list(space.memories.accepted()) == [fact]
    review(space, "accept", held, make.id_of(make.pending(space, "Ropes need care")))
    assert space.memories.accepted().count() == 3
