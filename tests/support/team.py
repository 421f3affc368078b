"""A space with a member in each role, and the ways to be one of them: in services, on pages and at a real server."""

import re
from contextlib import contextmanager
from dataclasses import dataclass
from urllib.parse import urlsplit

import httpx
from django.conf import settings
from django.contrib.auth.models import User
from django.test import Client, override_settings

from changes import editor
from changes.coverage.covers import RecordSpan
from changes.services import Statement
from knowledge.models import Source
from knowledge.sources import add_source
from knowledge.sources.corrections import save_explanation
from spaces import people
from spaces.accounts import members
from spaces.lib.acting import acting_as
from spaces.models import Right, Role, Space
from spaces.models.actor import OWNER
from spaces.services import create_space
from tests.support import make
from tests.support.installation import Installation, free_port
from xingxi import public_url

PUBLIC_URL = "https://memory.example.test"
PASSWORD = "seven herons wade"


def as_team_server(url=PUBLIC_URL):
    """Switches this process to a team server's settings, with a quick hash for passwords."""
    hashers = ["django.contrib.auth.hashers.MD5PasswordHasher"]
    return override_settings(
        **public_url.build_settings(url, settings.CONTENT_SECURITY_POLICY), PASSWORD_HASHERS=hashers
    )


def visitor(**options):
    """A test client at the public address, which is not signed in."""
    return Client(headers={"host": urlsplit(settings.PUBLIC_URL).netloc, "origin": settings.PUBLIC_URL}, **options)


def signed_in(user, **options):
    client = visitor(**options)
    client.force_login(user)
    return client


def headers_of(client):
    """What a test client sends, for a socket or another call of the ASGI application."""
    cookies = "; ".join(f"{name}={cookie.coded_value}" for name, cookie in client.cookies.items())
    return {"host": urlsplit(settings.PUBLIC_URL).netloc, "origin": settings.PUBLIC_URL, "cookie": cookies}


def team_installation(folder, **env):
    """An installation whose `serve()` is a team server on loopback."""
    return Installation(folder, XINGXI_PUBLIC_URL=f"http://127.0.0.1:{free_port()}", **env)


@contextmanager
def joined(link):
    """An HTTP client of a real server, signed in by setting a password at a link from `user add`."""
    with httpx.Client(base_url=httpx.URL(link).copy_with(path="/"), trust_env=False, timeout=60) as client:
        assert submit(client, link, new_password1=PASSWORD, new_password2=PASSWORD).status_code == 302
        yield client


def submit(client, page, action=None, **fields):
    """Posts a form with the CSRF token of the page that holds it."""
    token = re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', client.get(page).text)[1]
    return client.post(action or page, data={"csrfmiddlewaretoken": token, **fields})


def account(name, **fields):
    return User.objects.create(username=name, **fields)


def grant(user, *rights):
    """Give a person these rights, or all."""
    for right in rights or Right:
        user.grants.create(right=right)
    return user


def acting(user):
    return acting_as(people.to_person(user))


@dataclass
class Team:
    space: Space
    owner: User  # who is no administrator, but may make spaces and invite
    reviewer: User
    contributor: User
    reader: User
    administrator: User  # who is no member


def make_team():
    administrator, owner = account("administrator", is_superuser=True), grant(account("owner"))
    with acting(owner):
        space = create_space("Team")
        others = [members.set_role(space, account(role.value), role).user for role in list(Role)[2::-1]]
    return Team(space, owner, *others, administrator)


SECRET = "zanzibar"


def live_privately(space, shared_memory):
    """Make one of each thing that is private, each with the secret word in it."""
    first, _answer, last = make.talk(
        space, f"I deploy {SECRET} on Friday.", f"Friday, {SECRET}.", f"Deploy {SECRET} daily."
    )
    make.summary(first, f"Deploys {SECRET} on Friday.")
    make.hook(space, "UserPromptSubmit", f"From now on, always deploy with {SECRET}.")
    make.hook(space, "Stop", f"I will deploy {SECRET}.")
    add_source(space, f"{SECRET}.txt", f"Deploy {SECRET}, Friday.", Source.Channel.ATTACHMENT)
    claim = {"title": f"Deploy {SECRET}", "body": f"Deploy {SECRET} on Friday.", "kind": "rule", "quote": last.body}
    make.call(space, "remember", **claim)
    make.call(space, "remember", **claim, replaces=make.id_of(shared_memory))
    statement = Statement("change", "", f"I deploy {SECRET} on Monday.")
    editor.write(RecordSpan(first.record), statement, save_explanation, [], confirm=True, actor=OWNER, revision=None)
    make.call(space, "conversation_recall", query=SECRET)
    make.call(space, "compile_next")
