"""The mails in a mailbox, and which of them answers which."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from email import message_from_bytes, policy
from email.message import Message
from email.parser import BytesHeaderParser
from html import unescape

from spaces.lib import limits
from spaces.lib.errors import AppError
from spaces.lib.private_text import find_private
from xingxi.importing.inputs.files import InputFile, decode_declared, library_errors

# What begins each mail of an mbox. Not every program escapes a "From " in a mail's text.
ENVELOPE = re.compile(rb"From \S+ .*\d\d:\d\d.*|From -?\s*")
ESCAPED = re.compile(rb"^>(?=>*From )", re.MULTILINE)
REPLY = re.compile(r"\s*(?:re|aw|sv|回复|答复|回覆)\s*[:：]", re.IGNORECASE)
MAIL_ID = re.compile(r"<[^<>\s]+>")
ENCRYPTED = ("multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime")
MAY_BE_PRIVATE = re.compile(rb"private|base64", re.IGNORECASE)
HEAD_BYTES = 100_000


def index_mails(files: Iterable[InputFile]) -> dict[str, bool]:
    """Return whether each mail of some files has a private part, by the names that a reply knows it by."""
    index: dict[str, bool] = {}
    for file in files:
        with suppress(AppError, OSError), library_errors():  # The file's own import reports it.
            for head, data in _read_heads(file):
                names = [*MAIL_ID.findall(read_header(head, "Message-ID")), read_header(head, "Subject")]
                has_private_part = _has_private_part(data)
                index.update({name: has_private_part or index.get(name, False) for name in names if name})
    return index


def list_ancestors(reply: Message) -> list[str]:
    return [name_parent(reply), *MAIL_ID.findall(read_header(reply, "References"))]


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


def _has_private_part(data: bytes) -> bool:
    parts = message_from_bytes(trim_start(data)).walk() if MAY_BE_PRIVATE.search(data) else ()
    payloads = ((each.get_payload(decode=True), each) for each in parts if each.get_content_maintype() == "text")
    texts = (decode_declared(raw, each.get_content_charset("")) for raw, each in payloads if isinstance(raw, bytes))
    with suppress(AppError):  # Its own import reports a mail that cannot be read.
        return any(find_private(unescape(text)) for text in texts)
    return False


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
