"""The mails that were imported before, since those of a thread can come in any order."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property

from django.db.models.functions import Substr

from knowledge.models import Source
from knowledge.sources import documents
from knowledge.sources.documents import Document
from knowledge.sources.file_names import find_mail_path
from spaces.db.lists import any_of
from spaces.lib.masking import find_secrets
from spaces.lib.private_text import strip_copy_tags
from spaces.models import Space, Version
from xingxi.importing.inputs.known_secrets import NO_SECRETS, KnownSecrets
from xingxi.importing.inputs.mailboxes import PREFIXES

START = "From: "
SUBJECT = re.compile(rf"{START}(?:.+\n)+?Subject: (.+)")
HEAD = 20_000  # characters
EARLIER_MAILS = 20


@dataclass
class MailThread:
    """The keys of the sources of some mails and their attachments."""

    keys: list[int] = field(default_factory=list)
    mails: list[tuple[datetime, int]] = field(default_factory=list)  # Of the mails alone, each after its date.
    repeating: list[int] = field(default_factory=list)  # Of replies, forwards, and mails with attachments.


class StoredMails:
    """A stored mail has no id, so its subject tells its thread."""

    def __init__(self, space: Space) -> None:
        self.space = space
        self.secrets: dict[str, KnownSecrets] = {}
        self.with_new_secrets: set[str] = set()
        self.last_mail = ("", "")  # its path and its thread

    def read_secrets(self, subject: str) -> KnownSecrets:
        name = PREFIXES.sub("", subject)
        if name in self._threads and name not in self.secrets:
            self.secrets[name] = KnownSecrets.read(*_read_texts(self._threads[name].keys))
        return self.secrets.get(name, NO_SECRETS)

    def read_before(self, subject: str, at: datetime) -> str:
        """Return the texts of the last mails of a thread before some time."""
        thread = self._threads.get(PREFIXES.sub("", subject))
        earlier = [key for sent, key in sorted(thread.mails) if sent < at][-EARLIER_MAILS:] if thread else []
        return "\n".join(_read_texts(earlier))

    def has_text(self, subject: str, at: datetime, text: str) -> bool:
        """Whether the mail of a thread and a time is stored with some text."""
        thread = self._threads.get(PREFIXES.sub("", subject))
        same = [key for sent, key in thread.mails if sent == at] if thread else []
        return any(strip_copy_tags(body).partition("\n\n")[2] == text for body in _read_texts(same))

    def note(self, document: Document) -> None:
        """Take note of a mail, or of an attachment that follows it, which brings a secret."""
        if subject := _read_subject(document.body):
            self.last_mail = (document.path, PREFIXES.sub("", subject))
        path, name = self.last_mail
        if path and f"{document.path}/".startswith(f"{path}/") and find_secrets(document.body):
            self.with_new_secrets.add(name)

    def protect_earlier(self) -> None:
        """Put tags around those secrets in this person's mails that were read before them, in any import."""
        if not self.with_new_secrets:
            return
        now = StoredMails(self.space)  # with this import's mails too
        for name, thread in now._threads.items():
            if thread.repeating and name in self.with_new_secrets:
                own = documents.list_entries(thread.repeating).values("record")
                for source in Source.objects.of(self.space).filter(pk__in=own):
                    documents.rewrite(source, _protect(documents.read_back(source), now.read_secrets(name)))

    @cached_property
    def _threads(self) -> dict[str, MailThread]:
        live = self.space.sources.filter(record__is_live=True)
        mails = live.filter(record__current__body__startswith=START)
        heads = mails.values_list("origin", "record__at", "pk", Substr("record__current__body", 1, HEAD)).iterator()
        found = {origin: (subject, at, key) for origin, at, key, head in heads if (subject := _read_subject(head))}
        threads: dict[str, MailThread] = defaultdict(MailThread)
        by_mail: dict[str, list[int]] = defaultdict(list)
        for key, origin in live.values_list("pk", "origin").iterator() if found else ():
            by_mail[find_mail_path(origin) or origin].append(key)
        for origin, (subject, at, key) in found.items():
            thread = threads[PREFIXES.sub("", subject)]
            thread.mails.append((at, key))
            thread.keys += (keys := by_mail[origin])
            thread.repeating += keys if PREFIXES.match(subject) or len(keys) > 1 else []
        return threads


def _read_texts(keys: list[int]) -> list[str]:
    return list(Version.objects.filter(record__in=any_of(keys)).values_list("body", flat=True)) if keys else []


def _read_subject(body: str) -> str:
    header = SUBJECT.match(body)
    return strip_copy_tags(header[1]) if header else ""


def _protect(document: Document, secrets: KnownSecrets) -> Document:
    return secrets.protect(document) if find_mail_path(document.path) else secrets.protect_mail(document)
