"""One of everything in a space, and every URL that reaches it."""

from uuid import uuid4

from django.urls import URLResolver, get_resolver, reverse
from django.utils import timezone

from chat.transcripts import save_as_source
from knowledge import relations
from mcpbridge.transport import keys
from spaces import jobs
from tests.support import make


def furnish(space, word="marker"):
    """The id that fits each URL parameter."""
    memory, other = make.memory(space, f"{word} memory"), make.memory(space, f"{word} other")
    message = make.said(space, f"{word} said")
    summary = make.summary(message, f"{word} summary")
    make.pending(space, f"{word} pending")
    options = {"batch": str(uuid4()), "import": {"dry_run": True}}
    things = {
        "space_id": space,
        "memory_id": memory,
        "record_id": memory,
        "source_id": save_as_source(message.session),
        "message_id": message,
        "session_id": message.session,
        "summary_id": summary,
        "topic_id": space.topics.create(version=message.record.current, start=0, end=5, closes_at=timezone.now()),
        "item_id": summary.items.get(),
        "change_id": make.change(other, f"{word} change"),
        "relation_id": relations.draw(memory, other, "depends_on"),
        "folder_id": space.synced_folders.create(path=f"/nowhere/{word}", language="en"),
        "key_id": keys.create_key(space)[0],
    }
    ids = {name: make.id_of(thing) for name, thing in things.items()}
    job = jobs.create(space, "import", options=options, status="done")
    ids |= {"user_id": 1, "token": "spent"}
    return ids | {"job_id": str(job.uuid), "batch": options["batch"], "citation_id": 1, "action": "recall"}


def every_url(ids, patterns=None, outer=()):
    """Each pattern's URL, with the names of its parameters. The admin stands for all that is under it."""
    for pattern in get_resolver().url_patterns if patterns is None else patterns:
        names = (*outer, *pattern.pattern.regex.groupindex)
        if not isinstance(pattern, URLResolver):
            yield reverse(pattern.name, kwargs={name: ids[name] for name in names}), names
        elif pattern.namespace == "admin":
            yield from [("/admin/", ()), ("/admin/spaces/version/", ()), ("/admin/spaces/version/1/change/", ())]
        elif pattern.namespace != "oauth2_provider":  # tests/team/test_oauth.py has those.
            yield from every_url(ids, pattern.url_patterns, names)
