"""Connecting a host to another space says which one it loses."""

from io import StringIO

import pytest
from django.core.management import call_command

from spaces.models import Space
from tests.support import make


def connect(*words):
    call_command("connect", "claude-code", *words, stdout=(printed := StringIO()))
    return printed.getvalue()


@pytest.mark.parametrize("dry_run", [[], ["--dry-run"], ["--json"]])
def test_the_command_names_the_space_that_is_disconnected(space, outsider, dry_run):
    assert "disconnects" not in connect("--space", "Ours") + connect("--space", "Ours", "--no-capture")
    Space.objects.filter(pk=space.pk).update(name="Renamed")
    assert "This disconnects Claude Code from Renamed." in connect("--space", "Theirs", *dry_run)


def test_so_does_a_connection_to_or_from_a_server(server, space):
    shop, blog = (["--url", server.url, "--key", key] for key in ("Shop_1", "Blog_1"))
    connect("--space", "Ours")
    assert "disconnects Claude Code from Ours." in connect(*shop)
    assert "disconnects" not in connect("--url", server.url, "--key", "Shop_2")
    assert f"from Shop ({server.url})." in connect(*blog, "--dry-run")
    assert f"from Shop ({server.url})." in connect("--space", "Ours")


def test_a_project_disconnects_nothing_else(space, outsider, tmp_path):
    connect("--space", "Ours")
    assert "This disconnects" not in connect("--space", "Theirs", "--project", str(tmp_path))


@pytest.mark.parametrize("route", ["agent_preview", "agent_connect"])
def test_the_page_says_it_before_and_after(owner, space, outsider, route):
    connect("--space", "Ours")
    shown = owner.post(make.url(route, outsider), {"host": "claude-code", "capture": "on"}, follow=True).text
    assert "This disconnects Claude Code from Ours." in shown
