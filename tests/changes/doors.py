"""Confirms a pending change by each door, with whatever that door does by default."""

import re
from io import StringIO

from django.core.management import call_command

from changes import services
from tests.support import make

DOORS = ("card", "list", "command", "program")


def confirm(owner, change, door):
    space, key = change.space, make.id_of(change)
    if door == "card":
        card = owner.get(make.url("review", space), {"item": key}).text
        copies = re.findall(r'name="copy" value="([^"]+)" checked', card)
        owner.post(make.url("change_accept", space, change), {"only": 1, "was": "pending", "copy": copies})
    elif door == "list":
        make.decision(space, [key], "accepted")
    elif door == "command":
        call_command("review", "accept", key, "--space", str(space.uuid), stdout=StringIO())
    else:
        services.accept(change)
    assert services.reload_change(change).status == "accepted"
