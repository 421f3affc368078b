import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from django.db import migrations
from django.db.models import Exists, OuterRef, Subquery
from django.db.models.functions import Left

SAYS_NOTHING = re.compile(
    r"[\W\d_]*+(?:(?:new|untitled)? ?(?:chat|conversation|session)?"
    r"|(?:新的?|新建|未命名)?(?:对话|對話|会话|會話|聊天)?)[\W\d_]*",
    re.IGNORECASE,
)


def is_own_title(title: str, opening: str) -> bool:
    start, words = title.rstrip("…"), " ".join(opening.split())
    return not (SAYS_NOTHING.fullmatch(title) or words.startswith(start) or words.lstrip("# ").startswith(start))


def repeating_threads(covers: Any) -> Iterator[int]:
    """The conversations whose title says something that a change covers. Earlier releases left such titles."""
    from spaces.search.query.terms import extract_required_terms  # Its analysers would slow every start.

    rows = covers.filter(record__thread__isnull=False).values_list(
        "record__thread", "record__thread__title", "record__current__body", "start", "end"
    )
    for thread, title, body, start, end in rows.iterator():
        terms, old = extract_required_terms(title), extract_required_terms(body[start:end])
        if terms <= old or (old and old <= terms):
            yield thread


def alias_titles(apps: Any, _schema_editor: Any) -> None:
    """Give each conversation's title to its first message that no change has retired."""
    records, threads = (apps.get_model("spaces", name).objects for name in ("Record", "Thread"))
    covers = apps.get_model("changes", "Cover").objects.filter(change__status="accepted")
    messages = records.filter(thread=OuterRef("pk"), kind="message", is_live=True).order_by("pk")
    standing = messages.filter(~Exists(covers.filter(record=OuterRef("pk"), end=None)))
    rows = threads.filter(is_title_derived=False).values_list(
        "pk",
        "title",
        Subquery(standing.values("pk")[:1]),
        Subquery(messages.values(text=Left("current__body", 2000))[:1]),
    )
    repeating = set(repeating_threads(covers))
    bearers = [
        bearer
        for thread, title, bearer, opening in rows.iterator()
        if bearer and thread not in repeating and is_own_title(title, opening)
    ]
    keys = iter(bearers)
    while batch := list(islice(keys, 5_000)):
        records.filter(pk__in=batch).update(aliases=Subquery(threads.filter(pk=OuterRef("thread")).values("title")))
    if bearers:
        preferences = apps.get_model("spaces", "Preference").objects
        preferences.update_or_create(name="reindex", defaults={"value": {"due": True}})


class Migration(migrations.Migration):
    dependencies = [
        ("changes", "0002_passages"),
        ("chat", "0006_source_passages"),
        ("spaces", "0007_derived_titles_and_kept_calls"),
    ]

    operations = [migrations.RunPython(alias_titles, migrations.RunPython.noop)]
