from datetime import timedelta
from io import StringIO

import pytest
from django.core.management import call_command
from django.urls import reverse
from django.utils import timezone

from knowledge.memories.queries import list_notes
from knowledge.notes import index
from spaces.lib.errors import AppError
from tests.support import make
from tests.xingxi.importing.exports import pdf
from tests.xingxi.importing.helpers import import_files

FILLER = "Read the log and sign the sheet.\n\n" * 60
YESTERDAY = timezone.localdate() - timedelta(1)
FILES = {
    "v/Walks/Nettles.md": "---\ntags: [outdoors/walks]\ndate: 2025-03-04\n---\nThe river\nbank is full of nettles.",
    "v/Money Matters/Loan.md": "Bank loan for the river boat. #money\n\n`#outdoors`\n\n河边的银行贷款",
    f"v/Walks/{YESTERDAY}.md": "Along the river to the bank. 河岸\n边有荨麻",
    "v/Code.md": "Run go test -race before a release. Never push with --force. The race is on Friday.",
    "v/Deed.pdf": pdf("Cover", "The river marks the edge."),
}


@pytest.fixture
def vault(space):
    import_files(space, {name: text if isinstance(text, bytes) else text.encode() for name, text in FILES.items()})
    return space


def find(space, query):
    return {each["title"] for each in make.call(space, "source_search", query=query)["passages"]}


@pytest.mark.parametrize(
    ("query", "titles"),
    [
        ('"river bank"', {"Nettles"}),
        ("“河岸边”", {str(YESTERDAY)}),
        ('"bank river"', set()),
        ("river -loan -edge", {"Nettles", str(YESTERDAY)}),
        ('bank -"river bank" -贷款', {str(YESTERDAY)}),
        ("river kind:pdf", {"Deed"}),
        ("river kind:memory", set()),
        ("river folder:walks", {"Nettles", str(YESTERDAY)}),
        ('folder:"v/Money Matters/"', {"Loan"}),
        ("folder:Walk", set()),
        ("river -folder:walks -kind:pdf －loan", set()),
        ("river folder:walks -tag:outdoors", {str(YESTERDAY)}),
        ("river -kind:source", set()),
        ("river Tag：outdoors", {"Nettles"}),
        ("river tag:outdoors", {"Nettles"}),
        ("tag:#Money", {"Loan"}),
        ("river before:2026", {"Nettles"}),
        ("date:2025-03", {"Nettles"}),
        ("river date:yesterday", {str(YESTERDAY)}),
        ("What is by the river? folder:Walks after:2025-03-05", {str(YESTERDAY)}),
    ],
)
def test_a_search_is_limited_as_typed(vault, query, titles):
    assert find(vault, query) == titles


@pytest.mark.parametrize(
    "query",
    [
        "push --force",
        "go test -race",
        "-race",
        "Why do we test with -Friday?",
        'What did we say about "pushing forcefully" before a release?',
        'the rule on "force pushes" for a release',
        'release "force',
        '{"release": "go"}',
        "release kind:Deployment date:soon",
        "为什么 release 不能用“强制推送”？",
    ],
)
def test_a_question_with_a_quotation_mark_or_a_flag_keeps_its_answer(vault, query):
    assert "Code" in find(vault, query)


def test_recall_takes_the_kinds_by_its_own_names(vault):
    make.said(vault, "The river is high.")
    assert [item["kind"] for item in make.call(vault, "recall", query="river kind:said")["items"]] == ["said"]


def test_a_list_of_notes_takes_the_same_syntax(vault):
    index.catch_up(vault)
    assert [note.title for note in list_notes(vault, "bank -loan folder:Walks before:2026")] == ["Nettles"]


def test_a_passage_is_found_by_the_headings_above_it_and_shows_them(space, owner):
    code = "```sh\n# Gannet\n```"
    text = f"# Boats\n## Kestrel\n{FILLER}The fee is 100.\n## Merlin\n### Costs\n{code}\n{FILLER}The fee is 317."
    import_files(space, {"Boats.md": text.encode()})
    best = make.call(space, "source_search", query="Merlin fee")["passages"][0]
    assert ("317" in best["quote"], best["heading"]) == (True, "Merlin › Costs")
    assert make.call(space, "recall", query="Merlin fee")["items"][0]["heading"] == "Merlin › Costs"
    assert "Merlin › Costs" in owner.get(reverse("search", args=[space.uuid]), {"q": "317"}).text


def test_a_private_heading_is_neither_searched_nor_shown_with_what_follows_it(space):
    import_files(space, {"a.md": f"<private>\n# Affair\n</private>\n## PIN is 7391\n{FILLER}The fee is 317.".encode()})
    [passage] = make.call(space, "source_search", query="317")["passages"]
    assert passage["heading"] == "PIN is [credential removed]"
    assert find(space, "Affair") == find(space, "7391") == set()


def test_a_hit_shows_its_page(vault, owner):
    assert "page 2" in owner.get(reverse("search", args=[vault.uuid]), {"q": "edge"}).text


def test_a_date_that_cannot_be_is_refused(space):
    with pytest.raises(AppError, match="names no date"):
        find(space, "river after:2026-13")


def test_the_commands_json_is_masked_as_a_tools_is(space):
    make.source(space, "The NAS password is Quartz8Lane")
    call_command("search", "NAS", "--space", str(space.uuid), "--json", stdout=(output := StringIO()))
    assert ("NAS password" in output.getvalue(), "Quartz8Lane" in output.getvalue()) == (True, False)


def test_a_filter_alone_brings_no_unrelated_change(space):
    make.change(make.memory(space, "I live in Leeds."), "I live in York.")
    assert not make.call(space, "recall", query="date:2019").get("changes")
