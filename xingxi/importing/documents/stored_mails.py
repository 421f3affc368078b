"""The mails that were imported before, since those of a thread can come in any order."""

import re
from collections import defaultdict
from dataclasses import replace
from functools import cached_property

from django.db.models.functions import Substr

from knowledge.models import Source
from knowledge.sources import documents
from spaces.db.lists import any_of
from spaces.models import Space, Version
from xingxi.importing.inputs.known_secrets import NO_SECRETS, KnownSecrets
from xingxi.importing.inputs.mailboxes import PREFIXES

START = "From: "
SUBJECT = re.compile(rf"{START}(?:.+\n)+?Subject: (.+)")
HEAD = 20_000  # characters


class StoredMails:
    """A stored mail has no id, so its subject tells its thread."""

    def __init__(self, space: Space) -> None:
        self.space = space
        self.secrets: dict[str, KnownSecrets] = {}

    def read_secrets(self, subject: str) -> KnownSecrets:
        thread = PREFIXES.sub("", subject)
        if thread in self._threads and thread not in self.secrets:
            texts = Version.objects.filter(record__in=any_of(self._threads[thread])).values_list("body", flat=True)
            self.secrets[thread] = KnownSecrets.read(*texts)
        return self.secrets.get(thread, NO_SECRETS)

    def protect_replies(self, text: str) -> None:
        """If a text is a mail with secrets, put tags around them in the replies that this person imported before."""
        mails = self._threads.get(PREFIXES.sub("", subject[1]), {}) if (subject := SUBJECT.match(text)) else {}
        replies = [key for key, is_reply in mails.items() if is_reply]
        if not (replies and (secrets := KnownSecrets.read(text))):
            return
        own = documents.list_entries(replies).values("record")
        for reply in Source.objects.of(self.space).filter(pk__in=own, record__is_live=True):
            for attachment in Source.objects.of(self.space).attached_to(reply):
                documents.rewrite(attachment, secrets.protect(documents.read_back(attachment)))
            headers, gap, body = reply.body.partition("\n\n")
            enclosed = replace(documents.read_back(reply), body=f"{headers}{gap}{secrets.enclose(body)}")
            mails[documents.rewrite(reply, enclosed).pk] = True

    @cached_property
    def _threads(self) -> dict[str, dict[int, bool]]:
        """By thread, the key of each mail and whether it is a reply or a forward."""
        threads: dict[str, dict[int, bool]] = defaultdict(dict)
        mails = self.space.sources.filter(record__is_live=True, record__current__body__startswith=START)
        for key, head in mails.values_list("pk", Substr("record__current__body", 1, HEAD)).iterator():
            if subject := SUBJECT.match(head):
                threads[PREFIXES.sub("", subject[1])][key] = bool(PREFIXES.match(subject[1]))
        return threads
