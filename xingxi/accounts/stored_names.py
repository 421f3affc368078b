"""Rewrites the people's names that rows have copied. The caller holds the transaction, and is `unrestricted`."""

import re
from itertools import product

from django.apps import apps
from django.conf import settings
from django.contrib.auth.models import User
from django.db.models import Q, Value
from django.db.models.functions import Concat, Left
from django.utils import translation

from knowledge.models import Source
from knowledge.sources.excerpts import QUOTED_TITLE, SAID_TITLE
from spaces.accounts.audit import UNAUDITED
from spaces.lib import acting, limits
from spaces.models import Attributed, AuditEntry, Event, Space, Version
from spaces.models.actor import IMPORTED_PREFIX
from spaces.search.index import writer

DAY = re.compile(r"\b\d{4}-\d\d-\d\d\b")


def mark_as_imported(space: Space) -> None:
    """Set the names that came in a file apart from this server's accounts, since a file can name anyone.

    What the importer added or proposed stays theirs, so that their agent still knows their words.
    """
    marked = Left(Concat(Value(IMPORTED_PREFIX), "user_name"), limits.USER_NAME)
    for model in _list_attributed_models():
        rows = model._base_manager.filter(**{"space" if hasattr(model, "space") else "flag__space": space})
        if model is Event:
            rows = rows.exclude(Q(user_name=acting.person_name(), action__in=UNAUDITED))
        rows.exclude(Q(user_name="") | Q(user_name__startswith=IMPORTED_PREFIX)).update(user_name=marked)


def replace_everywhere(user: User, placeholder: str) -> None:
    """Put a placeholder for a person's name. Their keys' names go too, since those often hold it."""
    name = user.username
    for model in _list_attributed_models():
        for prefix in ("", IMPORTED_PREFIX):
            theirs = model._base_manager.filter(user_name=prefix + name)
            theirs.update(user_name=prefix + placeholder, key_name="")
    keys_made = AuditEntry.objects.filter(action=AuditEntry.Action.KEY_MADE, user_name=name)
    AuditEntry.objects.filter(item__in=keys_made.values("item")).update(name="")
    AuditEntry.objects.filter(user_name=name).update(user_name=placeholder)
    AuditEntry.objects.filter(name=name).update(name=placeholder)
    _retitle_excerpts(name, placeholder)


def _list_attributed_models() -> list[type[Attributed]]:
    return [model for model in apps.get_models() if issubclass(model, Attributed)]


def _retitle_excerpts(name: str, placeholder: str) -> None:
    shared = Version.objects.filter(record__source__channel__in=[Source.Channel.EXCERPT, Source.Channel.SUBMISSION])
    for version in shared.filter(title__contains=name):
        if title := _rewrite_title(version.title, name, placeholder):
            Version.objects.filter(pk=version.pk).update(title=title)
            writer.refresh(version.record)


def _rewrite_title(title: str, name: str, placeholder: str) -> str | None:
    """An excerpt's title without its author's name, in the language that it has. None if it is not theirs."""
    for language, _label in settings.LANGUAGES:
        with translation.override(language):
            templates = [str(SAID_TITLE), str(QUOTED_TITLE)]
        for template, day in product(templates, DAY.findall(title)):
            if title == template % {"name": name, "day": day}:
                return str(template % {"name": placeholder, "day": day})
    return None
