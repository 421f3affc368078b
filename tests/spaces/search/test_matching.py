import pytest

from knowledge.memories.queries import list_library
from spaces.lib.errors import AppError
from spaces.search.highlight import cut_snippet, find_matches
from tests.support import make

TASK = "周五前重跑sync-job并核对发票抬头"


@pytest.mark.parametrize(
    ("text", "query"),
    [
        *((TASK, query) for query in ("发票", "票", "sync", "发票抬头是什么？", "發票", "ＳＹＮＣ")),
        ("這個軟體的資料庫", "资料库"),
        ("api-v2 的缓存要清掉", "api-v2 AND 缓存"),
        ("We write C++ daily", "C++"),
        ("后端用C#写", "c#"),
        ("See src/x.py for it", "src/x.py"),
        ("Call parseJsonBody first", "json body"),
        ("I bought two bicycles", "buying a bicycle"),
        ("Met at the Café", "cafe"),
        ("To be or not to be", "to be"),
        ("Концепция вещи", "ВЕЩИ"),
        ("Читаю новую книгу", "новая книга"),
        ("A week in Łódź", "lodz"),
        ("Ferry to Bodø", "Bodo"),
        ("ذهبت إلى المَدْرَسَة", "مدرسة"),
        ("קראתי סֵפֶר", "ספר"),
        ("मुझे किताब चाहिए", "किताब"),
        ("Check the Wi-Fi", "wifi"),
        ("The insur\u00adance lapsed", "insurance"),
        ("The insur-\nance lapsed", "insurance"),
        ("生日是8月7号", "08月07"),
    ],
)
def test_recall_and_the_library_find(space, text, query):
    make.memory(space, "Plain C, and 别的内容")
    memory = make.memory(space, text)
    assert make.recalled(space, query) == [text]
    assert list(list_library(space, query=query)) == [memory]


@pytest.mark.parametrize("query", ['"', "(", "*", "NEAR(", "%", "zebra", "量子力学发展", "what is the zebra"])
def test_a_query_that_matches_nothing_returns_nothing(space, query):
    make.memory(space, f"{TASK}, which is the task")
    assert make.recalled(space, query) == []


def test_the_library_needs_every_word_anywhere_in_the_body(space):
    both = make.memory(space, "alpha " + "filler " * 2000 + "omega")
    make.memory(space, "alpha alone")
    assert list(list_library(space, query="omega alpha")) == [both]


def test_an_empty_query_gives_the_most_recent(space):
    for body in ("first", "second", "third"):
        make.memory(space, body)
    assert make.recalled(space, "", limit=2) == ["third", "second"]


def test_a_long_source_answers_with_the_passage_and_its_offsets(space):
    body = "😀 Nothing here.\n\n" * 400 + "The key is under the mat." + "\n\nNor here." * 400
    make.source(space, body)
    (passage,) = make.call(space, "source_search", query="Where is the key?")["passages"]
    assert "under the mat" in passage["quote"]
    assert body[passage["start"] : passage["end"]] == passage["quote"]


def test_another_space_sways_neither_results_nor_order(space, outsider):
    for body in ("apple one", "pear two", "pear three"):
        make.memory(space, body)
    before = make.recalled(space, "apple pear")
    for number in range(20):
        make.memory(outsider, f"apple {number}")
    assert make.recalled(space, "apple pear") == before == ["apple one", "pear three", "pear two"]


def test_a_query_past_the_limit_is_refused(space):
    assert make.recalled(space, "x" * 2000) == []
    with pytest.raises(AppError, match="2,000"):
        make.recalled(space, "x" * 2001)


def test_matches_are_marked_in_their_original_form():
    text = "😀 Running 發票"
    assert [text[start:end] for start, end in find_matches(text, "run 发票")] == ["Running", "發票"]
    assert cut_snippet("x " * 200 + "<b>run</b>", "run", 30).endswith("&lt;b&gt;<mark>run</mark>&lt;/b&gt;")


@pytest.mark.parametrize(("wanted", "query"), [("v2.4.1", "2.4.1"), ("10.2.4.1:80", "10.2.4.1"), ("2.41", "2.41")])
def test_a_dotted_number_comes_before_its_parts_in_another_order(space, wanted, query):
    make.memory(space, text := f"After a long week of trials we settled on {wanted} for the whole of the fleet")
    for other in ("1.4.2", "4.2.1", "10.4.2.1", "41.2", "24.1"):
        make.memory(space, f"Tried {other}")
    assert make.recalled(space, query)[0] == text


def test_one_character_answers_a_question_but_not_a_keyword(space):
    make.memory(space, "小猫住东京")
    assert (make.recalled(space, "我的猫呢"), make.recalled(space, "北京")) == (["小猫住东京"], [])
