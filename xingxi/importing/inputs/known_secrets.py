"""Keeps what comes with a mail or a chat from giving away its secrets: a reply, an attachment or a title."""

import re
from bisect import bisect_left
from dataclasses import dataclass, replace
from functools import cached_property

from chat.capture.private_words import find_echoes, fingerprint_private_words
from knowledge.sources.documents import Document
from spaces.lib import limits
from spaces.lib.credentials.echoes import Echoes, fingerprint_credentials
from spaces.lib.credentials.repeats import may_repeat
from spaces.lib.masking import find_secrets
from spaces.lib.private_text import ANY_COPY, COPY, find_private
from spaces.lib.sentences import find_spans_outside
from spaces.lib.spans import Span, merge_spans, replace_spans

NAMING_HEADER = re.compile(r"^((?:Subject|Attachment): )(.+)", re.MULTILINE)


@dataclass(frozen=True)
class KnownSecrets:
    """The hashes of what some texts mask."""

    words: frozenset[str] = frozenset()
    credentials: frozenset[str] = frozenset()

    @classmethod
    def read(cls, *texts: str) -> "KnownSecrets":
        words = (word for text in texts for word in fingerprint_private_words(ANY_COPY.sub("", text)))
        return cls(frozenset(words), frozenset(each for text in texts for each in fingerprint_credentials(text)))

    @classmethod
    def read_for_title(cls, title: str, *texts: str) -> "KnownSecrets":
        """Read only the texts that a title could give away, since that is slow."""
        return cls.read(*(text for text in texts if find_private(text) or may_repeat(title, text)))

    def __bool__(self) -> bool:
        return bool(self.words or self.credentials)

    def __or__(self, other: "KnownSecrets") -> "KnownSecrets":
        return KnownSecrets(self.words | other.words, self.credentials | other.credentials) if other else self

    def enclose(self, text: str) -> str:
        """Return a text with tags around what repeats them, and is not masked already."""
        return replace_spans(text, self._find_copies(text), COPY)

    def protect(self, document: Document) -> Document:
        """Do the same to a document, whose pages move with their text."""
        if not self:
            return document
        copies = self._find_copies(document.body)

        def move(offset: int) -> int:
            return offset + len(COPY.format("")) * bisect_left(copies, (offset, offset))

        sections = [each | {"start": move(each["start"]), "end": move(each["end"])} for each in document.sections]
        title = self.protect_title(document.title, limits.TITLE)
        return replace(document, title=title, body=replace_spans(document.body, copies, COPY), sections=sections)

    def protect_mail(self, mail: Document) -> Document:
        """Do the same to a mail, but for its addresses, its date and the names of its headers."""
        headers, gap, text = mail.body.partition("\n\n")
        headers = NAMING_HEADER.sub(lambda line: line[1] + self.enclose(line[2]), headers)
        title = self.protect_title(mail.title, limits.TITLE)
        return replace(mail, title=title, body=f"{headers}{gap}{self.enclose(text)}")

    def protect_title(self, title: str, limit: int) -> str:
        """Return a title that fits a limit, all of it in tags if it repeats one."""
        return limits.shorten_private(title, limit) if self._find_copies(title) else limits.shorten(title, limit)

    @cached_property
    def _echoes(self) -> Echoes:
        return Echoes(self.credentials)

    def _find_copies(self, text: str) -> list[Span]:
        copies: list[Span] = []
        for offset, stop in find_spans_outside(text, (each[:2] for each in find_secrets(text))) if self else ():
            part = text[offset:stop]
            found = merge_spans([*find_echoes(part, self.words), *self._echoes.find(part)])
            copies += [(offset + start, offset + end) for start, end in found]
        return copies


NO_SECRETS = KnownSecrets()
