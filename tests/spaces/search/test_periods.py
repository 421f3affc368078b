from datetime import timedelta
from io import StringIO

import pytest
import time_machine
from django.core.management import call_command
from django.utils import timezone
from django.utils.html import strip_tags

from spaces.lib.times import parse_time
from spaces.search.query.time.periods import find_period
from tests.support import make

NOW = parse_time("2025-10-17T20:00:00+08:00")  # A Friday.


def readings(question, now=NOW):
    """Each reading as its first and last day, without the year where that is 2025."""
    days = [
        dict.fromkeys(str(timezone.localdate(at)).removeprefix("2025-") for at in (start, end - timedelta(seconds=1)))
        for start, end in find_period(question, now).spans
    ]
    return " or ".join("..".join(each) for each in days)


@pytest.mark.parametrize(
    ("phrases", "days"),
    [
        ("上周二|上週二|上个星期二|上禮拜二|上周的周二|上周２|Tuesday last week|last week on Tuesday", "10-07"),
        ("last Tuesday|last tues|this past Tuesday", "10-07 or 10-14"),
        ("这周一|本周一|周一|星期一|on Monday|this Monday|Monday morning|周一下午", "10-13"),
        ("星期天|周日|上周日|last Sunday", "10-12"),
        ("on Friday|礼拜五", "10-10 or 10-17"),
        ("two Fridays ago|the Friday before last|上上周五", "10-03"),
        ("上周末|上个周末|周末|last weekend|over the weekend|this past weekend|this weekend", "10-11..10-12"),
        ("上上周末|two weekends ago|the weekend before last", "10-04..10-05"),
        ("the day before yesterday|前天|two days ago|2 days back", "10-15"),
        ("大前天|三天前", "10-14"),
        ("this morning|earlier today|今早|今天上午|今日", "10-17"),
        ("last night|昨晚|昨天晚上|昨夜|yesterday evening", "10-16..10-17"),
        ("前两天|前幾天|前些天|几天前|两三天前|a few days ago|a couple of days ago", "10-10..10-16"),
        ("the other day", "10-07..10-16"),
        ("这几天|最近几天|in the last few days|over the past week", "10-10..10-17"),
        ("这两天|the last two days", "10-15..10-17"),
        ("前阵子|前段時間|a while ago", "08-18..10-16"),
        ("the week before last|上上周", "09-29..10-05"),
        ("月初|这个月初|10月上旬|early October|at the start of the month", "10-01..10-10"),
        ("上个月底|上月末|月底|九月下旬|at the end of last month|late September", "09-21..09-30"),
        ("上个月5号|九月五号|on the 5th of last month", "09-05"),
        ("去年夏天|2024年夏|in the summer of 2024|summer last year", "2024-06-01..2024-08-31"),
        ("last summer", "2024-06-01..2024-08-31 or 06-01..08-31"),
        ("last winter", "2024-12-01..02-28"),
        ("去年冬天", "2023-12-01..2024-02-29 or 2024-12-01..02-28"),
        ("上半年|今年上半年|in the first half of this year", "01-01..06-30"),
        ("上个季度|last quarter|今年第三季度|Q3 2025", "07-01..09-30"),
        ("去年年底|去年底|late last year", "2024-09-01..2024-12-31"),
        ("since Monday|这周一以来", "10-13..10-17"),
        ("最近|recently", "09-17..10-17"),
    ],
)
def test_a_phrase_gives_its_days_and_leaves_nothing_behind(space, phrases, days):
    for phrase in phrases.split("|"):
        assert readings(f"What did I say {phrase}?" if phrase.isascii() else f"我{phrase}说了什么") == days, phrase
    first = parse_time(f"{'' if days.startswith('202') else '2025-'}{days.split()[0].split('..')[0]}T12:30:00+08:00")
    make.said(space, "Signed the lease", at=first)
    make.said(space, "Long gone", at=parse_time("2020-01-01"))
    with time_machine.travel(NOW):
        for phrase in phrases.split("|"):
            question = f"What was I up to {phrase}?" if phrase.isascii() else f"我{phrase}干了什么"
            assert make.quotes(space, question) == ["Signed the lease"], phrase


@pytest.mark.parametrize(
    "questions",
    [
        "每周二|每个星期天|每个周末|每月初|每年3月|一周三次|我周末喜欢做什么",
        "on Mondays|every Tuesday|every other Friday|on Sunday mornings|What do I do on Monday?|at weekends",
        "下周二|下個禮拜三|下周末|下个月底|明年3月|明年上半年|我周六要去哪里|这周末打算做什么",
        "next Tuesday|Tuesday next week|next weekend|by Friday|What will I cook on Sunday?",
        "出发之前两天|提前两天|目前天气|以前年轻|马上周末了要去哪|版本周期|最近的地铁站|2月31日的13月",
        "the last Tuesday of the month|the Monday after|Black Friday|my last day|the sun|in the Spring Boot app",
    ],
)
def test_habits_plans_and_chance_words_name_no_time(questions):
    for question in questions.split("|"):
        assert find_period(question, NOW) is None, question


@pytest.mark.parametrize("question", ["上周一直在忙什么", "上周天气", "上周三次会议", "上周日报"])
def test_the_word_after_a_week_is_not_taken_for_its_day(question):
    assert readings(question) == "10-06..10-12"


def test_the_days_between_two_readings_are_left_out(space):
    for day in ("07", "10", "14"):
        make.said(space, f"Errand {day}", at=parse_time(f"2025-10-{day}T12:00:00+08:00"))
    with time_machine.travel(NOW):
        assert make.quotes(space, "What did I do last Tuesday?") == ["Errand 14", "Errand 07"]
        assert make.quotes(space, "errand last Tuesday") == ["Errand 14", "Errand 07", "Errand 10"]


def test_a_night_runs_past_midnight_and_a_morning_ends():
    small_hours = parse_time("2025-10-17T01:00:00+08:00")
    assert small_hours in find_period("last night", NOW)
    assert NOW not in find_period("this morning", NOW)


def fill_a_day(space, day):
    """More than any limit holds."""
    session = None
    for number in range(100, 125):
        session = make.said(space, f"Errand {number}", session=session, at=parse_time(f"{day}T21:00:00+08:00")).session


@pytest.mark.parametrize(
    ("query", "day", "text"),
    [
        ("may 2", "2025-05-02", "May 2 people share a desk?"),
        ("What did I say about May 2?", "2025-05-02", "The lease ends on May 2."),
        ("last night", "2025-10-16", "Last Night is our opening song."),
        ("5月2日", "2025-05-02", "租约5月2日到期。"),
        ("三月", "2025-03-09", "我家的猫叫三月。"),
    ],
)
def test_a_time_that_might_be_words_finds_both_by_every_door(owner, space, query, day, text):
    fill_a_day(space, day)
    make.said(space, text, at=parse_time("2020-01-01"))
    make.said(space, "I may need 2 chairs for the last hall at night, 月底 5 日", at=parse_time("2020-01-01"))
    with time_machine.travel(NOW):
        assert make.quotes(space, query)[:4] == ["Errand 124", text, "Errand 123", "Errand 122"]
        assert [each for _kind, each in make.found(space, query)[:3]] == ["Errand 124", text, "Errand 123"]
        call_command("search", query, stdout=(printed := StringIO()))
        page = strip_tags(owner.get(make.url("search", space), {"q": query}).text)
    for shown in (printed.getvalue(), page):
        assert text in shown and "Errand 124" in shown


def test_a_day_s_talk_hides_nothing_that_has_the_words(space):
    fill_a_day(space, "2025-05-02")
    make.source(space, "May 2 people share a locker? Yes.")
    make.said(space, "May 2 people share a desk?", at=parse_time("2020-01-01"))
    with time_machine.travel(NOW):
        assert ("source", "May 2 people share a locker? Yes.") in make.found(space, "may 2")[:4]
        assert ("said", "May 2 people share a desk?") in make.found(space, "may 2")[:4]


def test_a_question_about_yesterday_is_not_about_the_word(space):
    make.said(space, "Signed the lease", at=NOW - timedelta(1))
    make.said(space, "As I said yesterday, no", at=parse_time("2020-01-01"))
    with time_machine.travel(NOW):
        assert make.quotes(space, "What did I say yesterday?") == ["Signed the lease"]
