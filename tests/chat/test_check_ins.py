from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest
import time_machine
from django.db import connection

from chat import deletion, sessions
from chat.models import Message
from chat.topics import check_ins, services
from spaces import jobs
from spaces.jobs import runner
from spaces.models import Job
from spaces.services import create_space
from tests.support import make
from tests.support.team import acting, make_team
from tests.support.traces import tables_holding

# 10:00 in Shanghai, where a topic falls due at 10:00 UTC, and quiet hours run from 13:00 to 01:00 UTC.
START = datetime(2030, 3, 6, 2, tzinfo=UTC)
DUE = datetime(2030, 3, 7, 10, tzinfo=UTC)
QUOTE = "On March 6 you said: “My quokka exam is tomorrow.”"


@pytest.fixture
def clock():
    with time_machine.travel(START, tick=False) as traveller:
        yield traveller


@pytest.fixture
def companion(transactional_db, clock):
    space = create_space("Cottage", "companion")
    check_ins.save_settings(space, {"is_on": True, "time_zone": "Asia/Shanghai"})
    return space


@pytest.fixture
def said(companion):
    return make.said(companion, "My quokka exam is tomorrow.")


def work(clock, at):
    """Do what the workers do at a time, and return every check-in so far."""
    clock.move_to(at)
    for _round in range(2):
        check_ins.send_due()
        for job in Job.objects.filter(status="queued"):
            runner.execute(jobs.claim(job), check_ins.run)
    return [each.body for each in Message.objects.order_by("pk") if each.is_check_in]


def test_a_topic_is_asked_after_once_outside_quiet_hours_and_closes_when_answered(companion, said, clock, model, owner):
    assert work(clock, DUE - timedelta(minutes=1)) == []
    assert work(clock, DUE + timedelta(hours=14)) == []
    assert work(clock, DUE + timedelta(hours=15)) == [f"{QUOTE}\n\nHow did it go?"]
    assert (model.requests, check_ins.list_unread(companion).count()) == ([], 1)
    assert "Check-in" in owner.get(make.url("session", companion, said.session)).text
    assert check_ins.list_unread(companion).count() == 0

    services.set_day(companion.topics.get(), (DUE + timedelta(2)).date())
    assert len(work(clock, DUE + timedelta(2))) == 1
    make.said(companion, "Unrelated, and elsewhere.")
    assert companion.topics.get().state == "due"
    make.said(companion, "Well enough!", session=said.session)
    assert companion.topics.get().state == "closed"


def test_with_check_ins_off_nothing_is_written_and_no_model_is_called(companion, said, clock, model):
    check_ins.save_settings(companion, {"is_on": False, "may_use_model": True})
    assert (work(clock, DUE), model.requests, companion.jobs.count()) == ([], [], 0)


def test_a_model_words_it_with_permission_and_gets_only_the_sentence(companion, said, clock, model):
    make.said(companion, "I keep a wombat.", session=said.session)
    check_ins.save_settings(companion, {"may_use_model": True})
    model.says("Was the exam kind to you?")
    assert work(clock, DUE) == [f"{QUOTE}\n\nWas the exam kind to you?"]
    assert ("quokka" in str(model.requests), "wombat" in str(model.requests)) == (True, False)
    assert companion.model_calls.count() == 1


@pytest.mark.parametrize("fault", ["refusal", "blank", "kill"])
def test_if_the_models_call_fails_the_plain_one_is_sent(companion, said, clock, model, fault):
    check_ins.save_settings(companion, {"may_use_model": True})
    model.scripts.append(400) if fault == "refusal" else model.says(" ")
    if fault == "kill":
        clock.move_to(DUE)
        check_ins.send_due()
        jobs.claim(companion.jobs.get())
        assert work(clock, DUE) == []
    assert work(clock, DUE + timedelta(minutes=1)) == [f"{QUOTE}\n\nHow did it go?"]
    assert len(model.requests) == (fault != "kill")


def test_two_servers_send_one(companion, said, clock):
    def send(_number):
        check_ins.send_due()
        connection.close()

    clock.move_to(DUE)
    with ThreadPoolExecutor(4) as servers:
        list(servers.map(send, range(4)))
    assert (len(work(clock, DUE)), services.get_settings(companion).sent_today) == (1, 1)


def test_after_a_weeks_sleep_only_the_freshest_are_asked_after_within_the_limit(companion, clock):
    check_ins.save_settings(companion, {"daily_limit": 2})
    for event, days in [("exam", 1), ("flight", 2), ("wedding", 6), ("interview", 7), ("concert", 7)]:
        make.said(companion, f"My {event} is in {days} days.")
    waking = START + timedelta(8)
    assert [len(work(clock, waking + timedelta(hours=hours))) for hours in (0, 1, 2, 5)] == [1, 1, 2, 2]
    assert len(sent := work(clock, waking + timedelta(1))) == len(work(clock, waking + timedelta(2))) == 3
    assert "wedding" in sent[-1]


@pytest.mark.parametrize("how", ["hidden", "retired", "closed"])
def test_what_no_longer_stands_is_not_asked_after(companion, said, clock, how):
    {
        "hidden": lambda: sessions.update_session(said.session, title="Talk", recall_enabled=False),
        "retired": lambda: make.change(said, "There is none."),
        "closed": lambda: services.close(companion.topics.get()),
    }[how]()
    assert work(clock, DUE) == []


def test_a_check_in_is_deleted_with_the_message_that_it_quotes(companion, said, clock):
    other = make.said(companion, "Something else.", session=said.session)
    work(clock, DUE)
    assert list(deletion.find_answers(other)) == []
    assert [each.is_check_in for each in deletion.find_answers(said)] == [True]
    deletion.delete_messages(said.session, [said])
    assert tables_holding("quokka") == []


def test_an_answer_that_moves_the_day_keeps_the_topic_and_brings_no_second_check_in(companion, clock):
    said = make.said(companion, "我明天要答辩。")
    assert work(clock, DUE) == ["你在3月6日说过：“我明天要答辩。”\n\n后来怎么样了？"]
    for words in ("还没呢，改到下周二了。", "晚安"):
        make.said(companion, words, session=said.session)
    assert (companion.topics.get().state, companion.topics.get().day.isoformat()) == ("open", "2030-03-12")
    assert len(work(clock, DUE + timedelta(5))) == 1


def test_on_a_team_each_member_who_asked_gets_their_own_and_sees_no_others(transactional_db, clock):
    team = make_team()
    team.space.kind = "companion"
    team.space.save()
    wishes = {team.reader: True, team.reviewer: True, team.owner: False}
    for user, is_on in wishes.items():
        with acting(user):
            check_ins.save_settings(team.space, {"is_on": is_on, "time_zone": "Asia/Shanghai"})
            make.said(team.space, f"My {user.username} exam is tomorrow.")
    work(clock, DUE)
    for user, is_on in wishes.items():
        with acting(user):
            seen = [each.body for each in Message.objects.all() if each.is_check_in]
            assert [user.username in body for body in seen] == [True] * is_on
            assert check_ins.list_unread(team.space).count() == is_on


def test_an_answer_that_moves_the_day_is_no_topic_itself(companion, clock):
    said = make.said(companion, "我明天要考驾照")
    work(clock, DUE)
    make.said(companion, "没考成，改到下周五了", session=said.session)
    assert [(each.text, f"{each.day:%m-%d}") for each in services.list_standing(companion)] == [(said.body, "03-15")]


def test_an_answer_closes_only_the_last_of_two_check_ins(companion, said, clock):
    make.said(companion, "My flight is in 3 days.", session=said.session)
    work(clock, DUE)
    assert len(work(clock, DUE + timedelta(2))) == 2
    make.said(companion, "It landed on time.", session=said.session)
    assert [each.text for each in services.list_standing(companion)] == [said.body]
    assert not check_ins.list_unread(companion)


def test_an_answer_that_moves_another_topic_moves_that_one(companion, said, clock):
    make.said(companion, "My flight is in 9 days.", session=said.session)
    work(clock, DUE)
    make.said(companion, "The flight was moved to Monday.", session=said.session)
    assert [(each.text.split()[1], f"{each.day:%m-%d}") for each in services.list_standing(companion)] == [
        ("flight", "03-11")
    ]
