"""The mails in a mailbox, and which of them answers which."""

import re
import zlib
from array import array
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from datetime import datetime
from email import message_from_bytes, policy
from email.message import Message
from functools import cached_property, reduce
from html import unescape
from operator import or_
from typing import NamedTuple, Protocol

from spaces.lib import limits
from spaces.lib.errors import AppError
from xingxi.importing.inputs.files import InputFile, decode_declared, library_errors
from xingxi.importing.inputs.known_secrets import NO_SECRETS, KnownSecrets

# What begins each mail of an mbox. Not every program escapes a "From " in a mail's text.
ENVELOPE = re.compile(rb"From \S+ .*\d\d:\d\d.*|From -?\s*")
ESCAPED = re.compile(rb"^>(?=>*From )", re.MULTILINE)
REPLY = re.compile(r"\s*(?:re|aw|sv|回复|答复|回覆)\s*[:：]", re.IGNORECASE)
FORWARD = re.compile(r"\s*(?:fwd?|wg|tr|转发|轉寄)\s*[:：]", re.IGNORECASE)
PREFIXES = re.compile(rf"^(?:{REPLY.pattern}|{FORWARD.pattern})+\s*", re.IGNORECASE)
MAIL_ID = re.compile(r"<[^<>\s]+>")
ENCRYPTED = ("multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime")
LINE_END = re.compile(r"<(?:br|/p|/div|/li|/tr)\b[^<>]*>", re.IGNORECASE)
MARKUP = re.compile(r"</?(?!private\b)[a-z]\w*(?:\s[^<>]*)?>", re.IGNORECASE)
WORD = re.compile(r"(?=((?<![a-z\d])[a-z\d]+|[^\W\0-~]{2}))")  # or, as in Chinese, each pair of letters


class _Mail(NamedTuple):
    secrets: KnownSecrets = NO_SECRETS
    words: Iterable[int] = ()  # their hashes, at two bytes each, since a mailbox can be large
    parent: str = ""


class EarlierImports(Protocol):
    def read_secrets(self, subject: str) -> KnownSecrets: ...

    def read_before(self, subject: str, at: datetime) -> str: ...

    def has_text(self, subject: str, at: datetime, text: str) -> bool: ...


class MailIndex:
    """The mails of some files, by the names that a reply knows them by. They are read when the first reply asks."""

    def __init__(self, files: Iterable[InputFile], stored: EarlierImports) -> None:
        self.files = files
        self.stored = stored

    def __contains__(self, name: object) -> bool:
        return name in self._mails

    def find_secrets(self, reply: Message) -> KnownSecrets:
        """Return those of the mails that a reply or a forward may quote, and whose tags a quote may have lost."""
        subject = read_header(reply, "Subject")
        ids = MAIL_ID.findall(read_header(reply, "References"))
        names = {*self._find_ancestors(reply), *ids, subject, PREFIXES.sub("", subject)}
        found = (self._mails[name].secrets for name in names if name in self)
        return reduce(or_, found, self.stored.read_secrets(subject))

    def tell_new_words(self, reply: Message, at: datetime | None) -> Callable[[str], bool]:
        """Return a test of whether a text has a word that a reply's parent lacks, or else its stored thread."""
        if (parent := name_parent(reply)) in self:
            known = set(self._mails[parent].words)
        else:
            known = _hash_words(self.stored.read_before(read_header(reply, "Subject"), at) if at else "")
        return lambda text: not known.issuperset(_hash_words(text))

    def is_stored_as(self, reply: Message, at: datetime | None, text: str) -> bool:
        return bool(at and self.stored.has_text(read_header(reply, "Subject"), at, text))

    def _find_ancestors(self, reply: Message) -> set[str]:
        """Some programs name only a mail's parent in its References."""
        names: set[str] = set()
        name = name_parent(reply)
        while name in self and name not in names:
            names.add(name)
            name = self._mails[name].parent
        return names

    @cached_property
    def _mails(self) -> dict[str, _Mail]:
        found: dict[str, _Mail] = {}
        for file in self.files:
            with suppress(AppError, OSError), library_errors():  # The file's own import reports it.
                for mail in _read_mails(file):
                    own = _summarise(mail)
                    names = [*MAIL_ID.findall(read_header(mail, "Message-ID")), read_header(mail, "Subject")]
                    for name in filter(None, names):
                        found[name] = own._replace(secrets=found.get(name, own).secrets | own.secrets)
        return found


def name_parent(reply: Message) -> str:
    """Return the id of the mail that a reply answers. From a program that gives none, its subject must do."""
    ids = MAIL_ID.findall(read_header(reply, "In-Reply-To") or read_header(reply, "References"))
    return ids[-1] if ids else REPLY.sub("", read_header(reply, "Subject"), count=1).strip()


def _read_mails(file: InputFile) -> Iterator[Message]:
    if file.suffix == ".eml":
        mails: Iterable[bytes] = [file.read()]
    else:
        mails = split_mailbox(file) if file.suffix == ".mbox" and file.size <= limits.MAILBOX_BYTES else []
    for data in mails:
        with suppress(RecursionError):  # Its own import reports a mail that cannot be read.
            mail = message_from_bytes(trim_start(data))
            if mail.get_content_type() not in ENCRYPTED:  # Its text is not imported.
                yield mail


def _summarise(mail: Message) -> _Mail:
    with suppress(AppError):
        texts = {part: _read_text(part) for part in mail.walk() if part.get_content_maintype() == "text"}
        shown = "\n".join(text for part, text in texts.items() if not part.get_filename())
        return _Mail(KnownSecrets.read(*texts.values()), array("H", _hash_words(shown)), name_parent(mail))
    return _Mail(parent=name_parent(mail))


def _hash_words(text: str) -> set[int]:
    return {zlib.crc32(word.encode(errors="replace")) & 0xFFFF for word in set(WORD.findall(text.lower()))}


def _read_text(part: Message) -> str:
    """This is far quicker than converting HTML, in which a label and its value may stand in two elements."""
    data = part.get_payload(decode=True)
    text = decode_declared(data, part.get_content_charset("")) if isinstance(data, bytes) else ""
    return unescape(MARKUP.sub("", LINE_END.sub("\n", text))) if part.get_content_subtype() == "html" else text


def trim_start(data: bytes) -> bytes:
    return data.removeprefix(b"\xef\xbb\xbf").lstrip()


def split_mailbox(file: InputFile) -> Iterator[bytes]:
    """Yield its mails as it is read. `mailbox.mbox` needs a file on the disk, and splits at any "From "."""
    mail = bytearray()
    with file.open() as stream:
        while line := stream.readline(limits.SOURCE):
            if line.startswith(b"From ") and ENVELOPE.fullmatch(line.rstrip()):
                yield from [ESCAPED.sub(b"", mail)] if mail.strip() else []
                mail = bytearray()
            elif len(mail) <= limits.FILE_BYTES:
                mail += line
    yield ESCAPED.sub(b"", mail)


def read_header(mail: Message, name: str) -> str:
    """Some programs write a header in their own encoding, with no word of it. The text's encoding is the best guess."""
    raw = next((value for key, value in mail.raw_items() if key.lower() == name.lower()), "")
    if not raw.isascii():
        raw = decode_declared(raw.encode(errors="surrogateescape"), next(filter(None, mail.get_charsets()), ""))
    # As plain text, since the parsers of addresses and dates fail on many that people have.
    plain = re.sub(r"=\?(?:gb2312|gbk)\?", "=?gb18030?", " ".join(raw.split()), flags=re.IGNORECASE)
    return limits.make_storable(str(policy.default.header_factory("Subject", plain)) if "=?" in plain else plain)
