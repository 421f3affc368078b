"""The mails in a mailbox, and which of them answers which."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from email import message_from_bytes, policy
from email.message import Message
from email.parser import BytesHeaderParser
from functools import cached_property
from html import unescape

from chat.capture.private_words import fingerprint_private_words
from spaces.lib import limits
from spaces.lib.errors import AppError
from xingxi.importing.inputs.files import InputFile, decode_declared, library_errors

# What begins each mail of an mbox. Not every program escapes a "From " in a mail's text.
ENVELOPE = re.compile(rb"From \S+ .*\d\d:\d\d.*|From -?\s*")
ESCAPED = re.compile(rb"^>(?=>*From )", re.MULTILINE)
REPLY = re.compile(r"\s*(?:re|aw|sv|回复|答复|回覆)\s*[:：]", re.IGNORECASE)
FORWARD = re.compile(r"\s*(?:fwd?|wg|tr|转发|轉寄)\s*[:：]", re.IGNORECASE)
PREFIXES = re.compile(rf"^(?:{REPLY.pattern}|{FORWARD.pattern})+\s*", re.IGNORECASE)
STORED_SUBJECT = re.compile(r"^Subject: (.+)", re.MULTILINE)
MAIL_ID = re.compile(r"<[^<>\s]+>")
ENCRYPTED = ("multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime")
MAY_BE_PRIVATE = re.compile(rb"private|base64", re.IGNORECASE)
HEAD_BYTES = 100_000


class MailIndex:
    """The mails of some files, by the names that a reply knows them by. They are read when the first reply asks."""

    def __init__(self, files: Iterable[InputFile], stored: Iterable[str] = ()) -> None:
        self.files = files
        self.stored = stored  # the texts of the mails that were imported before, and may have a private part

    def __contains__(self, name: object) -> bool:
        return name in self._private_words

    def list_private_words(self, names: Iterable[str]) -> set[str]:
        """Return the hashes of the words that some mails have only in their private parts."""
        known = (self._private_words, self._stored_private_words)
        return {word for name in names for words in known for word in words.get(name, ())}

    @cached_property
    def _private_words(self) -> dict[str, frozenset[str]]:
        found: dict[str, frozenset[str]] = {}
        for file in self.files:
            with suppress(AppError, OSError), library_errors():  # The file's own import reports it.
                for head, data in _read_heads(file):
                    words = _read_private_words(data)
                    names = [*MAIL_ID.findall(read_header(head, "Message-ID")), read_header(head, "Subject")]
                    found.update({name: words.union(found.get(name, ())) for name in names if name})
        return found

    @cached_property
    def _stored_private_words(self) -> dict[str, set[str]]:
        found: dict[str, set[str]] = defaultdict(set)
        for text in self.stored:
            if subject := STORED_SUBJECT.search(text):
                found[subject[1]] |= fingerprint_private_words(text)
        return found


def list_ancestors(reply: Message) -> list[str]:
    """Return the names of the mails that a reply or a forward may quote."""
    subject = read_header(reply, "Subject")
    return [name_parent(reply), *MAIL_ID.findall(read_header(reply, "References")), subject, PREFIXES.sub("", subject)]


def name_parent(reply: Message) -> str:
    """Return the id of the mail that a reply answers. From a program that gives none, its subject must do."""
    ids = MAIL_ID.findall(read_header(reply, "In-Reply-To") or read_header(reply, "References"))
    return ids[-1] if ids else REPLY.sub("", read_header(reply, "Subject"), count=1).strip()


def _read_heads(file: InputFile) -> Iterator[tuple[Message, bytes]]:
    if file.suffix == ".eml":
        mails: Iterable[bytes] = [file.read()]
    else:
        mails = split_mailbox(file) if file.suffix == ".mbox" and file.size <= limits.MAILBOX_BYTES else []
    for data in mails:
        head = BytesHeaderParser().parsebytes(trim_start(data[:HEAD_BYTES]))
        if head.get_content_type() not in ENCRYPTED:  # Its text is not imported.
            yield head, data


def _read_private_words(data: bytes) -> frozenset[str]:
    parts = message_from_bytes(trim_start(data)).walk() if MAY_BE_PRIVATE.search(data) else ()
    payloads = ((each.get_payload(decode=True), each) for each in parts if each.get_content_maintype() == "text")
    texts = (decode_declared(raw, each.get_content_charset("")) for raw, each in payloads if isinstance(raw, bytes))
    with suppress(AppError):  # Its own import reports a mail that cannot be read.
        return frozenset(word for text in texts for word in fingerprint_private_words(unescape(text)))
    return frozenset()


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
    return limits.make_storable(str(policy.default.header_factory("Subject", plain)))
