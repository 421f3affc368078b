"""Walks every route, every tool and the socket as each kind of person."""

import asyncio
import io
import json
import re
from contextlib import contextmanager
from copy import deepcopy
from functools import cached_property
from uuid import uuid4

import pytest
from asgiref.testing import ApplicationCommunicator
from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import User
from django.db import transaction
from django.urls import resolve, reverse

from chat.topics.noticing import make_topic
from knowledge import memories, relations
from knowledge.experience import recall_log
from mcpbridge.tools import TOOLS
from mcpbridge.transport import keys, server
from spaces import jobs
from spaces.accounts import members
from spaces.models import Job, Role
from tests.support import make
from tests.support.team import PASSWORD, SECRET, account, acting, headers_of, live_privately, signed_in, visitor
from tests.support.traces import contents_of_tables
from tests.support.world import every_url
from tests.system.test_access import status_of
from tests.team import doors
from xingxi.accounts import links
from xingxi.asgi import application
from xingxi.importing import uploads
from xingxi.ops import backups

pytestmark = pytest.mark.usefixtures("team_server")
ZIPS = ("export", "space_download")
PRIVATE_IDS = {"session_id", "message_id", "summary_id", "item_id", "key_id", "folder_id", "job_id", "topic_id"}


class World:
    """A furnished space, in which `author` has said the secret word, and each of the others has a conversation too."""

    def __init__(self, team):
        self.space, self.users, self.ids, self.keys = team.space, {}, {}, {"stranger": "none"}
        with acting(team.owner):
            for name in ("author", "removed", "disabled"):
                members.set_role(self.space, account(name), Role.REVIEWER)
            members.set_role(self.space, account("administering_reader", is_superuser=True), Role.READER)
            self.shared = self.furnish()
        for user in User.objects.filter(memberships__space=self.space):
            with acting(user):
                self.ids[user.username] = self.shared | self.furnish_own(user)
        self.clients = {user.username: signed_in(user) for user in User.objects.exclude(username="newcomer")}
        self.clients["stranger"] = visitor()
        self.users = {user.username: user for user in User.objects.all()}
        self.ids["stranger"] = self.ids["administrator"] = self.ids["reader"]
        with acting(team.owner):
            members.remove(self.space, self.users["removed"])
        User.objects.filter(username="disabled").update(is_active=False)

    def furnish(self):
        space = self.space
        space.kind = "companion"
        space.save()
        self.memory, other = make.memory(space, "Never deploy on Friday."), make.memory(space, "We deploy on Monday.")
        source = make.source(space, "Shared note, for all.")
        memories.add_quote(self.memory, make.quote(source))
        things = {
            "space_id": space,
            "memory_id": self.memory,
            "record_id": self.memory,
            "source_id": source,
            "pending_id": make.pending(space, "Deploy less."),
            "archived_id": memories.archive(make.memory(space, "Deploy more.")),
            "change_id": make.change(make.memory(space, "We sit in Oslo."), "We sit in Bergen."),
            "relation_id": relations.draw(self.memory, other, "depends_on"),
            "compilation_id": jobs.create(space, "compile", record=source.record, status="failed"),
        }
        newcomer = account("newcomer")
        User.objects.update(password=make_password(PASSWORD))
        link = resolve(re.sub("^.*?//[^/]+", "", links.issue(User.objects.get(pk=newcomer.pk))))
        more = {"citation_id": self.memory.record.citations.first().pk, "action": "recall", "password": PASSWORD}
        return ids_of(things) | link.kwargs | more

    def furnish_own(self, user):
        space, batch = self.space, uuid4()
        message, _answer, _next = make.talk(space, "My own words.", "Yes.", "And more.")
        summary = make.summary(message, "In short.", "pending")
        key, self.keys[user.username] = keys.create_key(space)
        uploads.stage(space, batch, [("a.md", io.BytesIO(b"A note."))])
        options = {"batch": str(uuid4()), "import": {"dry_run": True}}
        own = {"space": space, "private_to": user, "language": "en", "status": "done"}
        things = {
            "message_id": message,
            "session_id": message.session,
            "summary_id": summary,
            "topic_id": make_topic(space, message),
            "item_id": summary.items.get(),
            "key_id": key,
            "folder_id": space.synced_folders.create(path=f"/nowhere/{user}", language="en"),
            "job_id": Job.objects.create(kind="import", options=options, **own),
            "summarising_id": Job.objects.create(kind="summary", thread=message.session.thread, **own),
            "part_id": space.assignments.create(record=message.record, ranges=[(message.pk, 0, 5)]),
        }
        return ids_of(things) | {"batch": str(batch)}

    def let_the_author_live(self):
        with acting(self.users["author"]):
            live_privately(self.space, self.memory)
        recall_log.save_unsaved()

    def request(self, person, name, method, ids=None):
        """As that person's browser would send it. The client is a copy, since a request may sign it in or out."""
        route, ids = doors.ROUTES[name], ids or self.ids[person]
        client = visitor()
        client.cookies = deepcopy(self.clients[person].cookies)
        url = (
            "/admin/"
            if name == "admin"
            else reverse(name, kwargs=filled(self.parameters[name], ids | filled(route.ids, ids)))
        )
        return getattr(client, method)(url, filled(route.fields, ids))

    @cached_property
    def parameters(self):
        """Those of each route in the product, by its name."""
        found = ((resolve(url), names) for url, names in every_url(self.ids["reader"]))
        return {match.namespace or match.url_name: {each: f"{{{each}}}" for each in names} for match, names in found}

    def call(self, person, tool, ids=None):
        """As /mcp does it: the key's holder is found, and the server acts as them."""
        key = keys.authenticate({"authorization": f"Bearer {self.keys[person]}"})
        arguments = filled(doors.TOOLS[tool][1], ids or self.ids[person])
        return server.answer_call(tool, arguments, key.space, key.actor, lambda: key.person)


def ids_of(things):
    return {name: str(getattr(thing, "uuid", None) or thing.record.uuid) for name, thing in things.items()}


def filled(value, ids):
    if isinstance(value, dict):
        return {key: filled(each, ids) for key, each in value.items()}
    if isinstance(value, list):
        return [filled(each, ids) for each in value]
    return value.format_map(ids) if isinstance(value, str) else value


@contextmanager
def undone():
    with transaction.atomic():
        yield
        transaction.set_rollback(True)
    recall_log.unsaved.clear()


@pytest.fixture
def world(team, model, monkeypatch):
    # Another thread or connection would not see this test's transaction.
    monkeypatch.setattr(jobs, "execute_in_thread", jobs.execute)
    monkeypatch.setattr(backups, "create", lambda *_args, **_options: None)
    return World(team)


def refusal_for(person, is_in_a_space):
    if person not in doors.SIGNED_IN:
        return 401
    return 404 if is_in_a_space and person not in doors.READER else 403


def test_the_table_has_every_route_and_tool(world):
    assert world.parameters.keys() == doors.ROUTES.keys() | doors.AGENT_ROUTES
    assert TOOLS.keys() == doors.TOOLS.keys()


@pytest.mark.parametrize("person", sorted(doors.ANYONE))
def test_each_route_lets_in_exactly_those_whom_it_is_for(world, person):
    world.let_the_author_live()
    stored, wrong = contents_of_tables(), []
    for name, route in doors.ROUTES.items():
        for method, who in {"get": route.get, "post": route.post}.items():
            with undone():
                answer = world.request(person, name, method)
                is_in_a_space = "space_id" in world.parameters[name]
                if who is None:
                    is_right = answer.status_code in (401, 403, 405)
                elif person in who:
                    is_right = answer.status_code < 400
                else:
                    is_right = answer.status_code == refusal_for(person, is_in_a_space)
                    is_right &= method == "get" or contents_of_tables() == stored
                if not is_right or SECRET.encode() in answer.getvalue().lower():
                    wrong.append((method, name, answer.status_code))
    assert wrong == []


@pytest.mark.parametrize("person", sorted(doors.READER))
def test_each_tool_does_only_what_its_keys_holder_may(world, person):
    world.let_the_author_live()
    stored, wrong = contents_of_tables(), []
    for tool, (who, _arguments) in doors.TOOLS.items():
        with undone():
            text = (result := world.call(person, tool)).content[0].text
            is_refused = result.is_error and "A reader cannot" in text and contents_of_tables() == stored
            if SECRET in text.lower() or (result.is_error if person in who else not is_refused):
                wrong.append((tool, text))
    assert wrong == []


@pytest.mark.parametrize("person", ["removed", "disabled", "stranger"])
def test_a_key_goes_with_its_holder_and_no_cookie_stands_for_one(world, person):
    headers = {"authorization": f"Bearer {world.keys[person]}"}
    for name in doors.AGENT_ROUTES:
        url = reverse(name, kwargs=filled(world.parameters[name], world.shared))
        assert world.clients["owner"].post(url, {}, "application/json", headers=headers).status_code == 401


def test_not_even_an_owner_reaches_anothers_things_by_their_ids(world):
    theirs = world.ids["author"]
    for name, route in doors.ROUTES.items():
        for method in ("get", "post"):
            if PRIVATE_IDS & world.parameters[name].keys() - route.ids.keys() and getattr(route, method):
                assert world.request("owner", name, method, theirs).status_code == 404, name
    for tool, (_who, arguments) in doors.TOOLS.items():
        if re.search("session_id|message_id|part_id", json.dumps(arguments)):
            assert "There is no such" in world.call("owner", tool, theirs).content[0].text, tool


def test_what_one_does_in_private_changes_no_page_of_another(world, time_machine):
    def pages(person):
        names = [name for name, route in doors.ROUTES.items() if person in (route.get or ()) and name not in ZIPS]
        found = {name: world.request(person, name, "get").text for name in names}
        for name in ("search", "library", "chat", "changes", "workshop", "star_matches"):
            found[f"{name}?q"] = world.clients[person].get(make.url(name, world.space), {"q": "deploy friday"}).text
        return {name: re.sub(r"\b\w{64}\b", "", text) for name, text in found.items()}  # Without CSRF tokens.

    time_machine.move_to(Job._base_manager.latest("created_at").created_at, tick=False)
    pages("owner")  # The sky is placed at the first visit.
    before = [pages(person) for person in ("owner", "administering_reader")]
    world.let_the_author_live()
    assert [pages(person) for person in ("owner", "administering_reader")] == before


def test_the_admin_shows_no_private_row_to_its_own_author(world):
    User.objects.filter(username="author").update(is_superuser=True)
    world.let_the_author_live()
    client, seen = world.clients["author"], ""
    for listing in set(re.findall(r'href="(/admin/\w+/\w+/)"', client.get("/admin/").text)):
        seen += (page := client.get(listing).text)
        seen += "".join(client.get(row).text for row in re.findall(r'href="(/admin/[^"]+/change/)"', page)[:3])
    assert "Never deploy on Friday." in seen
    assert SECRET not in seen.lower() and "My own words" not in seen


@pytest.mark.django_db(transaction=True)
def test_the_socket_and_mcp_answer_members_alone(world):
    headers = {person: headers_of(client) for person, client in world.clients.items()}
    socket = "/ws/s/{space_id}/chat/{session_id}/"

    async def walk():
        for person in doors.ANYONE:
            own, theirs = (socket.format_map(world.ids[whose]) for whose in (person, "author"))
            assert await follows(own, headers[person]) == (person in doors.READER), person
            assert not await follows(theirs, headers[person]), person
            key = {"authorization": f"Bearer {world.keys.get(person)}"}
            # A key that is let in is then told to use POST.
            assert await status_of("http", "/mcp", headers[person] | key) == (405 if person in doors.READER else 401)

    asyncio.run(walk())


async def follows(path, headers):
    """Whether a socket is sent a conversation's messages."""
    encoded = [(name.encode(), value.encode()) for name, value in headers.items()]
    link = ApplicationCommunicator(
        application, {"type": "websocket", "path": path, "headers": encoded, "query_string": b""}
    )
    await link.send_input({"type": "websocket.connect"})
    is_accepted = (await link.receive_output(20))["type"] == "websocket.accept"
    first = await link.receive_output(20) if is_accepted else {}
    await link.send_input({"type": "websocket.disconnect", "code": 1000})
    await link.wait(5)
    return "My own words" in first.get("text", "")
