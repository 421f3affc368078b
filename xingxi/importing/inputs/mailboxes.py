"""The mails in a mailbox, and which of them answers which."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from email import policy
from email.message import Message
from email.parser import BytesHeaderParser
from functools import cached_property

from spaces.lib import limits
from spaces.lib.errors import AppError
from xingxi.importing.inputs.files import InputFile, decode_declared, library_errors

# What begins each mail of an mbox. Not every program escapes a "From " in a mail's text.
ENVELOPE = re.compile(rb"From \S+ .*\d\d:\d\d.*|From -?\s*")
ESCAPED = re.compile(rb"^>(?=>*From )", re.MULTILINE)
REPLY = re.compile(r"\s*(?:re|aw|sv|回复|答复|回覆)\s*[:：]", re.IGNORECASE)
MAIL_ID = re.compile(r"<[^<>\s]+>")
ENCRYPTED = ("multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime")
HEAD_BYTES = 100_000


class MailIndex:
    """The mails of some files, by the names that a reply knows them by. They are read when the first reply asks."""

    def __init__(self, files: Iterable[InputFile]) -> None:
        self.files = files

    def __contains__(self, name: object) -> bool:
        return name in self.names

    @cached_property
    def names(self) -> set[str]:
        names: set[str] = set()
        for file in self.files:
            with suppress(AppError, OSError), library_errors():  # The file's own import reports it.
                for mail in _read_heads(file):
                    names.update([*MAIL_ID.findall(read_header(mail, "Message-ID")), read_header(mail, "Subject")])
        return names - {""}


def name_parent(reply: Message) -> str:
    """Return the id of the mail that a reply answers. From a program that gives none, its subject must do."""
    ids = MAIL_ID.findall(read_header(reply, "In-Reply-To") or read_header(reply, "References"))
    return ids[-1] if ids else REPLY.sub("", read_header(reply, "Subject"), count=1).strip()


def _read_heads(file: InputFile) -> Iterator[Message]:
    if file.suffix == ".eml":
        mails: Iterable[bytes] = [file.read()]
    else:
        mails = split_mailbox(file) if file.suffix == ".mbox" and file.size <= limits.MAILBOX_BYTES else []
    for data in mails:
        head = BytesHeaderParser().parsebytes(trim_start(data[:HEAD_BYTES]))
        if head.get_content_type() not in ENCRYPTED:  # Its text is not imported.
            yield head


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
