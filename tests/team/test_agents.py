"""What a team server offers its members' agents: /hooks, a rate for each key, and the page that connects them."""

import html
import re
import shlex
from datetime import timedelta
from uuid import uuid4

import pytest
from asgiref.sync import async_to_sync
from channels.testing import HttpCommunicator
from django.conf import settings
from django.utils import timezone

from chat import sessions
from chat.models import Message
from mcpbridge.hosts import HOSTS
from mcpbridge.transport import keys, rates
from spaces.lib import limits
from tests.support import make
from tests.support.team import PUBLIC_URL, acting, signed_in, visitor
from tests.support.traces import tables_holding
from xingxi.asgi import application

FACT = "The tide server listens on port 7412."
ASKING = "Which port does the tide server listen on?"
HOUR = timedelta(hours=1)


@pytest.fixture
def key(team, team_server):
    with acting(team.reader):
        return keys.create_key(team.space, "laptop")[1]


def send(key, body, path="/hooks"):
    return visitor().post(path, body, "application/json", headers={"authorization": f"Bearer {key}"})


def posted(text, kind="prompt", *, ago=None, skew=timedelta(), **fields):
    """What a laptop whose clock is `skew` ahead sends."""
    now = timezone.now() + skew
    report = {"host": "Codex", "kind": kind, "identity": "Codex s", "repository": "tide/shop", "text": text}
    report |= {"captures": True, "takes_context": kind != "answer", "id": uuid4().hex, "is_late": bool(ago)}
    return {"report": report | {"at": (now - (ago or timedelta())).isoformat(), **fields}, "sent_at": now.isoformat()}


def context(key, body):
    return send(key, body).json()["data"]["context"]


def transcripts(team, user=None):
    with acting(user or team.reader):
        return make.transcripts(team.space)


def test_a_turn_is_its_senders_alone_and_gets_the_spaces_memories(team, key):
    with acting(team.owner):
        make.memory(team.space, FACT)
    assert FACT in context(key, posted(f"{ASKING} <private>numbat</private>"))
    context(key, posted("Use password=Gecko-4417-zz", "answer"))
    assert (transcripts(team)[0][0], transcripts(team, team.owner)) == (ASKING, [])
    assert tables_holding("numbat") == tables_holding("Gecko-4417") == []


def test_a_turn_that_is_sent_again_is_stored_once(team, key):
    turns = [posted("Yes", ago=3 * HOUR), posted("Done.", "answer", ago=2 * HOUR), posted("Yes", ago=HOUR)]
    for turn in turns:
        context(key, turn)
    with acting(team.reader):
        for message in Message.objects.all():  # As an import of the log does.
            Message.objects.filter(pk=message.pk).update(client_id=str(message.pk))
    for turn in [*turns, posted("Yes"), *turns]:
        context(key, turn)
    assert transcripts(team) == [["Yes", "Done.", "Yes", "Yes"]]


def test_two_connections_that_catch_up_in_turn_store_one_conversation(team, key):
    for _connection in range(2):
        for hours, text, kind in [(4, "One", "prompt"), (3, "1", "answer"), (2, "Two", "prompt"), (1, "2", "answer")]:
            context(key, posted(text, kind, ago=hours * HOUR))
    assert transcripts(team) == [["One", "1", "Two", "2"]]


def test_a_late_turn_is_given_nothing_unless_its_own_hook_still_waits(team, key):
    with acting(team.owner):
        make.memory(team.space, FACT)
    turn = posted(ASKING)
    assert context(key, turn | {"report": turn["report"] | {"is_late": True}}) == ""
    assert (FACT in context(key, turn), transcripts(team)) == (True, [[ASKING]])


@pytest.mark.parametrize("skew", [timedelta(), 9 * HOUR, -9 * HOUR])
def test_late_turns_keep_their_times_and_stay_out_of_a_pause(team, key, skew):
    now = timezone.now()
    with acting(team.reader):
        team.space.pauses.create(start=now - 5 * HOUR, end=now - 3 * HOUR)
        team.space.pauses.create(start=now - HOUR / 2)
    for hours, text, kind in [
        (6, "Before", "prompt"),
        (4, "In", "prompt"),
        (2, "Out", "answer"),
        (1, "After", "prompt"),
    ]:
        context(key, posted(text, kind, ago=hours * HOUR, skew=skew))
    context(key, posted("Paused again", skew=skew))
    with acting(team.reader):
        stored = sessions.list_messages(team.space.sessions.get())
        assert [(each.body, round((now - each.record.at) / HOUR)) for each in stored] == [("Before", 6), ("After", 1)]


@pytest.mark.parametrize(
    "fields",
    [
        *[{"host": "Emacs"}, {"kind": "other"}, {"text": 1}, {"text": "\ud800"}, {"text": "x" * 6_000_000}],
        *[{"identity": ""}, {"id": "x" * 99}, {"at": "2026-01-01T00:00:00"}, {"at": "0001-01-01T00:00:00+08:00"}],
    ],
    ids=lambda fields: next(iter(fields)),
)
def test_a_bad_event_is_refused(team, key, fields):
    body = posted("Hello")
    body["report"] |= fields
    assert (send(key, body).json()["code"], send(key, "{").status_code, transcripts(team)) == (400, 400, [])


def test_only_a_key_opens_the_route(team, key):
    assert signed_in(team.owner).post("/hooks", posted("Hello"), "application/json").status_code == 401
    opened = visitor().get("/hooks", headers={"authorization": f"Bearer {key}"}).json()["data"]
    assert opened == {"spaceId": str(team.space.uuid), "spaceName": "Team", "user": "reader"}


def test_a_folder_in_an_event_goes_by_its_name(team, key, tmp_path):
    (tmp_path / "clone/.git").mkdir(parents=True)
    (tmp_path / "clone/docs").mkdir()
    context(key, posted("Hello", repository=str(tmp_path / "clone/docs")))
    with acting(team.reader):
        assert team.space.threads.get().repository == "docs"


@pytest.fixture
def meter(monkeypatch):
    monkeypatch.setattr(limits, "REQUESTS_A_MINUTE", 2)
    monkeypatch.setattr(rates, "meter", rates.RateLimiter())
    return rates.meter


@pytest.mark.django_db(transaction=True)
def test_past_its_rate_a_key_waits_on_every_route(team, key, meter, django_assert_num_queries):
    with acting(team.reader):
        other = keys.create_key(team.space)[1]
    assert [send(key, posted("Hello")).status_code for _ in range(2)] == [200, 200]
    for path in ("/hooks", "/memory/recall", "/api/memory/submit"):
        with django_assert_num_queries(1):
            refusal = send(key, {}, path)
        assert (refusal.status_code, 0 < int(refusal["Retry-After"]) <= 60) == (429, True)
    headers = [(b"host", b"memory.example.test"), (b"authorization", f"Bearer {key}".encode())]

    async def call_mcp():
        return await HttpCommunicator(application, "POST", "/mcp", b"{}", headers).get_response(60)

    refusal = async_to_sync(call_mcp)()
    assert (refusal["status"], b"retry-after" in dict(refusal["headers"])) == (429, True)
    assert send(other, posted("Hello")).status_code == 200
    meter.end -= rates.MINUTE
    assert send(key, posted("Hello")).status_code == 200


def test_without_a_public_address_there_is_no_rate(space, meter):
    headers = {"authorization": f"Bearer {keys.create_key(space)[1]}"}
    assert [keys.authenticate(headers).space for _ in range(5)] == [space] * 5


def test_the_page_gives_a_member_their_own_keys_and_no_path(team, key):
    url, member = make.url("agent_setup", team.space), signed_in(team.contributor)
    page = member.post(url, {"name": "desktop"}).text
    new_key, *blocks = map(html.unescape, re.findall(r"<pre[^>]*>(.*?)</pre>", page, re.DOTALL))
    lines = [shlex.split(block)[2:] for block in blocks if " connect " in block]
    assert lines == [[host, "--url", PUBLIC_URL, "--key", "-"] for host in HOSTS]
    assert "whoever runs the server can read them" in page
    assert (f"{PUBLIC_URL}/mcp" in blocks[-1], f"Bearer {new_key}" in blocks[-1]) == (True, True)
    absent = ("laptop", str(settings.DATA_DIR), str(settings.ASSETS_DIR), make.url("agent_connect", team.space))
    assert [words for words in absent if words in page] == []
    later = member.get(url).text
    assert (new_key in later, "desktop" in later, later.count("--key -</pre>")) == (False, True, len(HOSTS))
    (revoke,) = re.findall(r'action="([^"]*/revoke/)"', later)
    assert (signed_in(team.owner).post(revoke).status_code, member.post(revoke).status_code) == (404, 302)
    assert [send(each, posted("Hello")).status_code for each in (new_key, key)] == [401, 200]
