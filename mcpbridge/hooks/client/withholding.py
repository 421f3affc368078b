"""Takes the private text and the credentials out of a session's turns, and out of the turns that repeat them."""

from contextlib import suppress
from pathlib import Path

from mcpbridge.hooks.client.marks import SessionMark, read_recent_words
from spaces.lib.credentials.echoes import Echoes, fingerprint_credentials
from spaces.lib.masking import mask
from spaces.lib.private_text import find_private, strip_private

ALL_SESSIONS = ""
MOST = 1_000  # credentials of all sessions, which each turn is searched for
TURN_SECONDS = 3_600  # for which an agent may still be at work on a prompt


class Secrets:
    def __init__(self, folder: Path, identity: str) -> None:
        self.private = SessionMark(folder, "private", identity)  # of the last prompt
        self.carried = SessionMark(folder, "carried", identity)  # the private words of earlier ones
        # A session keeps its own too, since others may crowd them out of those of all sessions.
        self.own_credentials = SessionMark(folder, "credentials", identity)
        self.all_credentials = SessionMark(folder, "credentials", ALL_SESSIONS)

    def mask_turn(self, text: str) -> str:
        own = self.own_credentials.read_words()
        of_all = self.all_credentials.read_words()
        if new := fingerprint_credentials(text):
            with suppress(OSError):  # An answer is then not stored at all. See `strip_answer`.
                self.own_credentials.set(" ".join(dict.fromkeys([*own, *new])))
                self.all_credentials.set(" ".join([*dict.fromkeys([*new, *of_all])][:MOST]))
        return mask(Echoes([*own, *of_all]).mask(text))

    def strip_prompt(self, prompt: str) -> str:
        """Return a prompt's public part. A private part leaves a mark, since an answer could give it away.

        An empty mark withholds the whole answer, so one that a full disk has cut short errs on the safe side.
        """
        public = strip_private(prompt)
        with suppress(OSError):  # See `strip_answer`.
            if not public:
                self.private.set()
            elif find_private(prompt):
                from chat.capture.private_words import fingerprint_private_words  # Its stemmer is seldom needed.

                self.private.set(" ".join(fingerprint_private_words(prompt)) or "-")
            else:
                self.private.clear()
            if self.private.is_set() or self.carried.is_set():
                from chat.capture.private_words import carry_private_words

                self.carried.set(" ".join(carry_private_words(set(self.carried.read_words()), prompt)))
        return public

    def strip_answer(self, answer: str) -> str:
        """Return what may be stored of an answer. That is nothing where its prompt could not have left a mark."""
        if self.private.read() == "" or not self.private.is_writable():
            return ""
        if not (private_words := {*self.private.read_words(), *self.carried.read_words()}):
            return strip_private(answer)
        from chat.capture.private_words import remove_echoes

        return remove_echoes(strip_private(answer), private_words)


def read_recent(folder: Path) -> tuple[Echoes, set[str]]:
    """Return the last credentials, and the private words of the sessions that may be in mid-turn."""
    credentials = SessionMark(folder, "credentials", ALL_SESSIONS).read_words()
    return Echoes(credentials), read_recent_words(folder, "carried", TURN_SECONDS)
