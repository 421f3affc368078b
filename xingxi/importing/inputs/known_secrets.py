"""Keeps a reply from giving away the private parts and the credentials of its thread, whose tags a quote may lose."""

import re
from dataclasses import dataclass

from chat.capture.private_words import find_echoes, fingerprint_private_words
from spaces.lib.credentials.echoes import Echoes, fingerprint_credentials
from spaces.lib.masking import find_secrets
from spaces.lib.sentences import find_spans_outside
from spaces.lib.spans import merge_spans

# The other words of a sentence in these tags are no secret of the thread's.
COPY = "<private copy>{}</private>"
ANY_COPY = re.compile(COPY.format(".*?"))


@dataclass(frozen=True)
class KnownSecrets:
    """The hashes of what some mails mask."""

    words: frozenset[str] = frozenset()
    credentials: frozenset[str] = frozenset()

    @classmethod
    def read(cls, *texts: str) -> "KnownSecrets":
        words = (word for text in texts for word in fingerprint_private_words(ANY_COPY.sub("", text)))
        return cls(frozenset(words), frozenset(each for text in texts for each in fingerprint_credentials(text)))

    def __bool__(self) -> bool:
        return bool(self.words or self.credentials)

    def __or__(self, other: "KnownSecrets") -> "KnownSecrets":
        return KnownSecrets(self.words | other.words, self.credentials | other.credentials) if other else self

    def enclose(self, reply: str) -> str:
        """Return a reply with tags around what repeats them, and is not masked already."""
        if not self:
            return reply
        pieces = []
        position = 0
        for offset, stop in find_spans_outside(reply, ((each.start, each.end) for each in find_secrets(reply))):
            part = reply[offset:stop]
            for start, end in merge_spans([*find_echoes(part, self.words), *Echoes(self.credentials).find(part)]):
                pieces += [reply[position : offset + start], COPY.format(part[start:end])]
                position = offset + end
        return "".join(pieces) + reply[position:]


NO_SECRETS = KnownSecrets()
