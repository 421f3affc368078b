import json
from datetime import UTC, date, datetime, timedelta
from io import StringIO

import pytest
import time_machine
from django.core.management import call_command
from django.utils import timezone
from django.utils.formats import date_format

from chat import deletion, sessions
from chat.topics import finding, noticing, services
from spaces.lib.errors import AppError
from spaces.services import create_space
from tests.support import make
from tests.xingxi.importing.exports import gpt_chat
from tests.xingxi.importing.helpers import import_files

WEDNESDAY = date(2030, 3, 6)
NOON = datetime(2030, 3, 6, 12, tzinfo=UTC)


@pytest.fixture
def clock(settings):
    settings.TIME_ZONE = "UTC"
    with time_machine.travel(NOON, tick=False) as traveller:
        yield traveller


@pytest.fixture
def companion(db, clock):
    return create_space("Cottage", "companion")


def find(message):
    found = [each for each in finding.read_sentences(message, WEDNESDAY) if each.is_topic]
    return [(message[slice(*each.span)], each.day and f"{each.day:%m-%d}") for each in found]


def list_open(space):
    return [(topic.text, topic.day and f"{topic.day:%m-%d}", topic.state) for topic in services.list_standing(space)]


@pytest.mark.parametrize(
    ("sentence", "day"),
    [
        ("My driving test is tomorrow.", "03-07"),
        ("I’ve got an interview on Friday, any tips?", "03-08"),
        ("Mum's operation is next Tuesday.", "03-12"),
        ("We fly to Lisbon in two weeks.", "03-20"),
        ("I will retake it next Thursday.", "03-14"),
        ("没考过，下周四再考一次", "03-14"),
        ("I booked the removal van for 2 April.", "04-02"),
        ("My thesis is due on the 4th.", "04-04"),
        ("I'm moving next month.", "04-30"),
        ("I'm still waiting to hear from the bank.", None),
        ("I'm training for a marathon.", None),
        ("明天考驾照，好紧张。", "03-07"),
        ("我下周三要去面试", "03-13"),
        ("下周一下午看牙医", "03-11"),
        ("We're moving house this weekend.", "03-10"),
        ("周五約了牙醫", "03-08"),
        ("妈妈后天做手术。", "03-08"),
        ("5月20号姐姐结婚。", "05-20"),
        ("还在等复查结果", None),
    ],
)
def test_something_ahead_or_unsettled_is_found_with_its_day(sentence, day):
    assert find(f"Hello!\n{sentence}") == [(sentence, day)]


@pytest.mark.parametrize(
    "message",
    [
        "My test was yesterday.",
        "I had an interview on Friday.",
        "We went to a wedding on 2 March.",
        "If my test is tomorrow, I am lost.",
        "I might have an interview next week.",
        "Is your exam tomorrow?",
        "See you tomorrow!",
        "I have a piano lesson every Friday.",
        "I'm not going to the party tomorrow.",
        "Translate this: my exam is tomorrow.",
        "<private>My exam is tomorrow.</private>",
        "昨天考完试了",
        "我周五去面试了",
        "如果明天考试，我就完了",
        "你明天要考试吗？",
        "明天天气怎么样",
        "每周五都要开会",
    ],
)
def test_the_past_a_supposition_and_others_affairs_make_none(message):
    assert find(message) == []


def test_only_the_users_words_in_a_companion_space_make_one(companion, space):
    make.said(companion, "My exam is tomorrow.", role="assistant")
    at_work = make.said(space, "My exam is tomorrow.")
    with pytest.raises(AppError, match="companion"):
        noticing.make_topic(space, at_work)
    assert (companion.topics.count(), space.topics.count()) == (0, 0)


def test_a_topic_takes_its_day_from_when_it_was_said_falls_due_and_lapses(companion, clock):
    make.said(companion, "My exam is tomorrow.", at=NOON - timedelta(1))
    assert list_open(companion) == [("My exam is tomorrow.", "03-06", "open")]
    clock.shift(timedelta(30))
    assert list_open(companion) == [("My exam is tomorrow.", "03-06", "due")]
    clock.shift(timedelta(1))
    assert list_open(companion) == []


@pytest.mark.parametrize(
    ("first", "again", "moved", "other"),
    [
        (
            "My driving test is tomorrow.",
            "So nervous about the driving test.",
            "The test was moved to Friday.",
            "I have a blood test next week.",
        ),
        ("明天有驾照考试。", "驾照考试让我好紧张。", "驾照考试改到周五了。", "下周要去体检。"),
    ],
)
def test_a_later_mention_updates_a_topic_and_another_subject_makes_its_own(companion, first, again, moved, other):
    for sentence in (first, again, first):
        make.said(companion, sentence)
    assert list_open(companion) == [(first, "03-07", "open")]
    for sentence in (moved, other):
        make.said(companion, sentence)
    assert list_open(companion) == [(moved, "03-08", "open"), (other, "03-17", "open")]


@pytest.mark.parametrize(
    "sentences",
    [
        ("还在等复查结果", "复查结果出来了，没事"),
        ("My flight to Oslo is next week.", "The Oslo trip was cancelled."),
    ],
)
def test_telling_how_it_ended_closes_it(companion, sentences):
    for sentence in sentences:
        make.said(companion, sentence)
    assert (companion.topics.count(), list_open(companion)) == (1, [])


@pytest.mark.parametrize(("dismiss", "count"), [(False, 1), (True, 0)])
def test_a_closed_topic_comes_back_only_with_a_new_day_and_a_dismissed_one_not_at_all(companion, dismiss, count):
    make.said(companion, "My exam is tomorrow.")
    services.close(companion.topics.get(), dismiss=dismiss)
    make.said(companion, "My exam is tomorrow.")
    assert list_open(companion) == []
    make.said(companion, "My exam is next week.")
    assert len(list_open(companion)) == count


def test_an_import_makes_topics_only_of_what_is_still_ahead(companion):
    texts = ["My exam is tomorrow.", "I'm still waiting for the visa.", "My wedding is next month."]
    chats = [gpt_chat(*texts, key=str(days), start=(NOON - timedelta(days)).timestamp()) for days in (900, 40, 3)]
    import_files(companion, {"conversations.json": chats})
    assert list_open(companion) == [("My wedding is next month.", "04-30", "open")]


def test_a_topic_is_hidden_retired_and_deleted_with_its_sentence(companion):
    message = make.said(companion, "My exam is tomorrow. I'm moving next month.")
    for is_on in (False, True):
        sessions.update_session(message.session, title="Talk", recall_enabled=is_on)
        assert len(list_open(companion)) == 2 * is_on
    make.change(message, "There is no exam.", passage="My exam is tomorrow.")
    assert list_open(companion) == [("I'm moving next month.", "04-30", "open")]
    deletion.delete_messages(message.session, [message])
    assert companion.topics.count() == 0


def test_any_message_can_be_made_one_and_goes_out_masked(companion):
    noticing.make_topic(companion, make.said(companion, "Sort out the NAS, whose password is Quartz8Lane"))
    [topic] = make.call(companion, "recall")["topics"]
    assert (topic["text"], topic["dueAt"]) == ("Sort out the NAS, whose password is [credential removed]", None)


def test_the_command_lists_and_closes(companion):
    def run(*words):
        call_command("topic", *words, "--space", "Cottage", "--json", stdout=(output := StringIO()))
        return json.loads(output.getvalue())

    make.said(companion, "My exam is tomorrow.")
    [topic] = run("list")["topics"]
    assert (topic["text"], topic["dueAt"], topic["state"]) == (
        "My exam is tomorrow.",
        "2030-03-07T18:00:00+00:00",
        "open",
    )
    run("close", topic["id"][:8])
    assert (run("list")["topics"], run("list", "--all")["topics"][0]["state"]) == ([], "closed")


def test_a_reply_is_given_the_three_nearest_and_its_record_shows_them(transactional_db, owner, model):
    companion = create_space("Cottage", "companion")
    for event, days in [("wedding", 20), ("exam", 2), ("flight", 9), ("interview", 4)]:
        make.said(companion, f"My {event} is in {days} days.")
    answer = make.reply(companion, "Hello")
    given = model.last_recalled["topics"]
    assert [each["text"].split()[1] for each in given] == ["exam", "interview", "flight"]
    assert given[0]["day"] == str(timezone.localdate() + timedelta(2))
    services.set_day(companion.topics.earliest("day"), None)
    page = owner.get(make.url("reference_record", companion, answer)).text
    assert "[T3]" in page and f"Its day: {date_format(timezone.localdate() + timedelta(2))}" in page


@pytest.mark.parametrize(
    "sentences",
    [
        ("I have a job interview at the mill on Monday.", "I've got a job interview at the library next Wednesday."),
        ("My driving test is tomorrow.", "My sister has her driving test next week."),
        ("I'm planning a trip to Japan.", "I'm planning a trip to Peru."),
        ("我下周三要考科目二。", "我下周五要考科目三。"),
    ],
)
def test_a_like_event_does_not_take_anothers_place(companion, sentences):
    for sentence in sentences:
        make.said(companion, sentence)
    assert {text for text, _day, _state in list_open(companion)} == set(sentences)


@pytest.mark.parametrize(
    ("first", "again"),
    [
        ("Dentist appointment tomorrow at 3pm", "My dentist appointment is on Monday."),
        ("明天下午三点看牙医", "下周一下午看牙医"),
    ],
)
def test_a_dismissed_subject_makes_none_in_other_words(companion, first, again):
    make.said(companion, first)
    services.close(companion.topics.get(), dismiss=True)
    make.said(companion, again)
    assert list_open(companion) == []


@pytest.mark.parametrize("opening", ["Sorry,", "Terrible traffic, and"])
def test_a_topic_is_moved_whatever_else_the_sentence_says(companion, opening):
    make.said(companion, "My visa interview is on Saturday.")
    make.said(companion, f"{opening} the interview was moved to Monday.")
    assert [day for _text, day, _state in list_open(companion)] == ["03-11"]


@pytest.mark.parametrize(
    ("first", "second", "day"),
    [
        ("My thesis defence is on March 12.", "The defence was moved from March 12 to March 20.", "03-20"),
        ("My exam is on Saturday.", "The exam is not on Saturday, it is on Tuesday.", "03-12"),
        ("My exam is on Saturday.", "The exam is on Tuesday instead of Saturday.", "03-12"),
        ("我的考试在3月15日", "考试从3月15日改到3月22日", "03-22"),
        ("我周六要面试", "面试不是周六，是下周二", "03-12"),
        ("My flight is on March 9.", "The flight wasn't cancelled.", "03-09"),
        ("My flight is on March 9.", "The flight has not been moved to Friday.", "03-09"),
        ("我下周四要体检", "体检没有取消", "03-14"),
    ],
)
def test_what_a_sentence_denies_neither_dates_nor_closes_a_topic(companion, first, second, day):
    make.said(companion, first)
    make.said(companion, second)
    assert [each[1] for each in list_open(companion)] == [day]


@pytest.mark.parametrize("said", ["My exam isn't until Saturday.", "My exam is not till Saturday."])
def test_not_until_a_day_is_on_that_day(companion, said):
    make.said(companion, said)
    assert [day for _text, day, _state in list_open(companion)] == ["03-09"]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("周六下午去医院复查。", "还没去，改到下周二了"),
        ("My visa appointment is on Saturday.", "It was moved to Tuesday."),
    ],
)
def test_a_move_that_names_nothing_is_of_its_conversations_last_topic(companion, first, second):
    session = make.said(companion, first).session
    make.said(companion, "My flight is on March 20.")
    make.said(companion, second, session=session)
    assert [(text, day) for text, day, _state in list_open(companion)] == [
        (first, "03-12"),
        ("My flight is on March 20.", "03-20"),
    ]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("My surgery is on Friday.", "Mum's surgery was moved to Monday."),
        ("My interview is on Friday.", "Tom's interview was cancelled."),
        ("My maths exam is on Friday.", "My physics exam was cancelled."),
        ("My exam is on Friday.", "The bin collection is weird here. It was moved to Tuesday."),
        ("我周五考试。", "瑜伽课真烦。改到下周三了。"),
        ("周五有数学考试。", "物理考试取消了。"),
        ("My driving test is on Friday.", "My sister's driving test was moved to Monday."),
        ("My thesis defence is on Friday.", "Omar's thesis defence was cancelled."),
        ("My thesis defence is on Friday.", "I dreamt that my thesis defence was cancelled."),
        ("My job interview at Roche is on Friday.", "My job interview at Bayer was moved to Monday."),
        ("我的答辩在周五。", "室友的答辩改到下周一了。"),
    ],
)
def test_news_of_another_event_leaves_a_topic_as_it_is(companion, first, second):
    make.said(companion, second, session=make.said(companion, first).session)
    assert (first, "03-08", "open") in list_open(companion)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("My job interview is on Friday.", "Friday's job interview was cancelled."),
        ("我周五面试。", "周五的面试取消了。"),
    ],
)
def test_a_day_is_not_an_events_owner(companion, first, second):
    make.said(companion, second, session=make.said(companion, first).session)
    assert list_open(companion) == []


@pytest.mark.parametrize(
    ("plans", "move"),
    [
        ("My exam is on Thursday and my interview is on Friday.", "My interview was moved to Saturday."),
        ("我周四考试，周五面试", "面试改到周六了"),
    ],
)
def test_one_of_two_plans_in_a_sentence_moves_alone(companion, plans, move):
    for each in (plans, move):
        make.said(companion, each)
    assert sorted(day for _text, day, _state in list_open(companion)) == ["03-07", "03-09"]


@pytest.mark.parametrize(("days", "left"), [(0, 1), (2, 0)])
def test_an_outcome_that_names_nothing_closes_its_conversations_topic_once_that_has_come(companion, clock, days, left):
    session = make.said(companion, "My driving test is tomorrow.").session
    clock.shift(timedelta(days))
    make.said(companion, "I passed!", session=session)
    assert len(list_open(companion)) == left
