from datetime import date

import pytest
import time_machine
from django.utils import timezone

from chat import sessions
from spaces.lib.times import parse_time
from spaces.search.query import Query
from spaces.search.query.time.periods import find_period
from tests.support import make

NOW = parse_time("2025-01-15T00:30:00+08:00")  # A Wednesday here, and still Tuesday in UTC.


@pytest.mark.parametrize(
    ("questions", "first", "after"),
    [
        (["yesterday", "昨晚吃了什么"], "2025-01-14", "2025-01-15"),
        (["last week", "上周", "上個禮拜"], "2025-01-06", "2025-01-13"),
        (["last month", "上个月", "in December", "12月"], "2024-12-01", "2025-01-01"),
        (["last March", "去年三月", "March of last year", "2024-03"], "2024-03-01", "2024-04-01"),
        (["in May 2023", "2023年5月"], "2023-05-01", "2023-06-01"),
        (["on 9 November, 2022", "Nov 9th 2022", "2022年11月9日"], "2022-11-09", "2022-11-10"),
        (["10 days ago", "十天前"], "2025-01-05", "2025-01-06"),
        (["in 2023", "前年", "two years ago"], "2023-01-01", "2024-01-01"),
        (["the last two weeks", "最近两周"], "2025-01-01", "2025-01-16"),
    ],
)
def test_named_times(questions, first, after):
    for question in questions:
        period = find_period(question, NOW)
        days = (timezone.localdate(period.start), timezone.localdate(period.end))
        assert days == (date.fromisoformat(first), date.fromisoformat(after)), question


@pytest.mark.parametrize("question", ["May I march?", "port 2023", "2023-99", "三个月的课"])
def test_what_names_no_time(question):
    assert find_period(question, NOW) is None


def test_a_named_time_is_preferred_however_many_others_match(space):
    make.said(space, "I cooked a big pot of noodles", at=parse_time("2025-01-08"))
    session = sessions.create_session(space)
    for _ in range(130):
        make.said(space, "I cooked rice", session=session, at=parse_time("2024-06-01"))
    with time_machine.travel(NOW):
        assert make.quotes(space, "What did I cook last week?")[0] == "I cooked a big pot of noodles"
        assert make.quotes(space, "我上周说了什么？") == ["I cooked a big pot of noodles"]


def test_an_answer_is_found_through_its_question_and_says_so(space):
    session = sessions.create_session(space)
    for body in ("Unrelated first", "Which paint for the hull?", "Dark green", "Unrelated last"):
        make.said(space, body, session=session)
    found = make.call(space, "conversation_recall", query="hull paint")["messages"]
    assert {hit["quote"]: hit["byContext"] for hit in found} == {"Which paint for the hull?": False, "Dark green": True}


def test_a_run_of_unrelated_statements_lends_nothing(space):
    session = sessions.create_session(space)
    for body in ("我喜欢喝茶", "我住在成都", "我养了一只猫"):
        make.said(space, body, session=session)
    assert make.quotes(space, "成都") == ["我住在成都"]


def say_apart(space, *bodies, at=None):
    for body in bodies:
        make.said(space, body, session=sessions.create_session(space), at=at and parse_time(at))


def test_chatter_around_a_question_counts_for_less_than_the_question(space):
    say_apart(space, "Rain and wind kept the tomatoes and roses wet all day", "The boiler warranty lasts seven years")
    question = "Rain and wind all day, bad for tomatoes and roses. Anyway, how many years is the boiler warranty?"
    assert make.quotes(space, question)[0] == "The boiler warranty lasts seven years"


def test_a_question_that_names_nothing_takes_its_subject_from_what_surrounds_it(space):
    say_apart(space, "I can fix most things", "The boiler leaks at the valve")
    assert make.quotes(space, "The boiler leaks again. Can you fix it?")[0] == "The boiler leaks at the valve"


def test_a_time_in_the_chatter_is_not_the_time_asked_about(space):
    assert Query("Lovely day today. I slept well. What is the gate code?").period is None
    assert Query("I saw the vet yesterday. What did she say?").period is not None


def test_each_of_two_questions_gets_a_place(space):
    say_apart(space, *(f"The north gate code {word} on Friday" for word in ("changes", "expires", "resets")))
    say_apart(space, "The ferry is blue", *(f"Filler {number}" for number in range(20)))
    found = make.quotes(space, "What of the north gate code on Friday? And the ferry?")
    assert "The ferry is blue" in found[:2]


def test_a_long_question_loses_no_short_match(space):
    say_apart(space, "猫叫团子")
    chatter = "今早路上堵得厉害，开会迟到，午饭随便对付一口，下午又改半天方案，实在累坏。"
    assert make.quotes(space, f"{chatter * 2}我的猫叫什么？") == ["猫叫团子"]


@pytest.mark.parametrize(
    ("first", "second", "question"),
    [
        ("Marlow has the red kayak", "Marlow teaches in Leeds", "Where is the one with the red kayak based?"),
        ("小满养了三只鹦鹉", "小满是厨师", "养鹦鹉的人是做什么的？"),
    ],
)
def test_a_second_step_is_reached_through_the_first_hit(space, first, second, question):
    say_apart(space, first, second, "Unrelated words", "无关内容")
    found = make.call(space, "conversation_recall", query=question)["messages"]

    assert [(hit["quote"], hit["byContext"]) for hit in found] == [(first, False), (second, True)]
    assert [item["text"] for item in make.call(space, "recall", query=question)["items"]] == [first, second]


def test_a_second_step_never_leads_into_a_hidden_conversation(space):
    say_apart(space, "Marlow has the red kayak")
    space.threads.filter(pk=make.said(space, "Marlow teaches in Leeds").session_id).update(recall_enabled=False)
    assert make.quotes(space, "Who has the red kayak?") == ["Marlow has the red kayak"]


@pytest.mark.parametrize(
    ("old", "new", "questions"),
    [
        ("我住在苏州", "我去年搬到厦门了", ["我住在哪儿", "我目前住哪个城市"]),
        ("I live in Leeds", "We moved to York", ["Where do I live?", "Which city do I live in now?"]),
        ("I live in Leeds", "We moved to York", ["What city am I in now?", "Which country are we in these days?"]),
        ("我住在苏州", "我去年搬到厦门了", ["我现在在哪个城市？"]),
        ("I work at Acme", "I joined Globex", ["What firm am I at now?", "Which industry am I in?"]),
        ("I study law", "I enrolled in nursing", ["What course am I on?"]),
        ("我在银行工作", "我刚入职一家出版社", ["我现在在哪里工作？", "我现在是什么职位？"]),
        ("我在杭州上学", "我考上了法律系", ["我目前是哪个专业？"]),
        ("The gate code is 4410", "The gate code is 9921 as of this spring", ["What is the gate code now?"]),
    ],
)
def test_a_question_about_now_gets_the_later_statement(space, old, new, questions):
    say_apart(space, *[old] * 66, at="2023-03-01")
    say_apart(space, new, at="2025-06-01")
    for question in questions:
        assert new in make.quotes(space, question)[:2], question
        assert new in [item["text"] for item in make.call(space, "recall", query=question)["items"]], question


@pytest.mark.parametrize(
    "question", ["Which city was I in?", "What city do I like?", "What country is it in?", "我想去哪个城市？"]
)
def test_other_questions_for_a_place_are_not_about_home(space, question):
    say_apart(space, "They moved to York", "刚搬到厦门了")
    assert make.quotes(space, question) == []


def test_a_related_word_answers_a_question_but_not_a_keyword(space):
    say_apart(space, "Mum turns sixty in June")
    assert (make.quotes(space, "How old is my mother?"), make.quotes(space, "mother")) == (
        ["Mum turns sixty in June"],
        [],
    )
