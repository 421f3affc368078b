"""Takes the private text and the credentials out of a session's turns, and out of the turns that repeat them."""

from contextlib import suppress
from pathlib import Path

from mcpbridge.hooks.client.marks import SessionMark
from spaces.lib.credentials.echoes import Echoes
from spaces.lib.masking import mask
from spaces.lib.private_text import find_private, strip_private


class Secrets:
    def __init__(self, folder: Path, identity: str) -> None:
        self.private = SessionMark(folder, "private", identity)  # of the last prompt
        self.credentials = SessionMark(folder, "credentials", identity)

    def mask_turn(self, text: str) -> str:
        known = (self.credentials.read() or "").split()
        echoes = Echoes(known)
        text = echoes.mask(text)
        if echoes.fingerprints != known:
            with suppress(OSError):  # An answer is then not stored at all. See `strip_answer`.
                self.credentials.set(" ".join(echoes.fingerprints))
        return mask(text)

    def strip_prompt(self, prompt: str) -> str:
        """Return a prompt's public part. A private part leaves a mark, since the answer could give it away.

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
        return public

    def strip_answer(self, answer: str) -> str:
        """Return what may be stored of an answer. That is nothing where its prompt could not have left a mark."""
        private_words = self.private.read()
        if private_words == "" or not self.private.is_writable():
            return ""
        if private_words is None:
            return strip_private(answer)
        from chat.capture.private_words import remove_echoes

        return remove_echoes(strip_private(answer), set(private_words.split()))
