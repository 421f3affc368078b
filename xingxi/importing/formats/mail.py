"""Mail, as one message or an mbox. Each is a source under its sender's name, and never a turn of chat."""

import hashlib
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from email import message_from_bytes, policy
from email.message import EmailMessage
from functools import partial
from mimetypes import guess_extension
from pathlib import PureWindowsPath

from django.utils.translation import gettext as _

from knowledge.models.gaps import Gap, GapKind
from spaces.lib import limits
from spaces.lib.errors import AppError
from spaces.lib.outline import without_headings
from spaces.lib.times import YEARS
from xingxi.importing.formats import html
from xingxi.importing.formats.items import ImportItem, Skip, document, with_skips
from xingxi.importing.formats.mail_quotes import strip_history
from xingxi.importing.inputs.files import InputFile, KnownMails, RefusedError, decode_declared, library_errors
from xingxi.importing.inputs.known_secrets import NO_SECRETS, KnownSecrets
from xingxi.importing.inputs.mailboxes import (
    ENCRYPTED,
    FORWARD,
    REPLY,
    name_parent,
    read_header,
    split_mailbox,
    trim_start,
)

# In English, as in the mail itself, since a source is known by its text.
HEADERS = ("From", "To", "Cc", "Date", "Subject")
SIGNATURES = ("application/pgp-signature", "application/pkcs7-signature", "application/x-pkcs7-signature")


def parse(file: InputFile) -> Iterator[ImportItem]:
    if file.suffix == ".eml":
        yield from _read_mail(file, file.read())
        return
    if file.size > limits.MAILBOX_BYTES:
        raise RefusedError(_("The mailbox is over the limit of 20 GB."))
    for number, data in enumerate(split_mailbox(file), 1):
        try:
            if len(data) > limits.FILE_BYTES:
                raise AppError(_("The file is over the limit of 100 MB."))
            yield from _read_mail(file, data, is_one_of_many=True)
        except AppError as error:
            yield Skip(_("mail %(number)s") % {"number": number}, str(error))


def _read_mail(file: InputFile, data: bytes, *, is_one_of_many: bool = False) -> Iterator[ImportItem]:
    with library_errors():
        mail = message_from_bytes(trim_start(data), policy=policy.default)
        headers = {name: value for name in HEADERS if (value := read_header(mail, name))}
        if not headers:
            raise AppError(_("This is not a mail: it has no sender, date or subject."))
        if mail.get_content_type() in ENCRYPTED:
            raise AppError(_("The mail is encrypted or sealed. Save it as plain text from your mail program."))
        file = replace(file, path=_choose_path(file, mail, headers, data if is_one_of_many else b""))
        texts, attached = _read_parts(file, mail)
    subject = headers.get("Subject", "")
    text = "\n\n".join(texts)
    is_reply = (REPLY.match(subject) or "In-Reply-To" in mail) and not FORWARD.match(subject)
    own = _leave_out_known(mail, text, file.mail_index) if is_reply and file.mail_index else text
    gaps = [Gap(GapKind.QUOTED)] * (own != text) + [Gap(GapKind.BYTES)] * ("\ufffd" in own)
    may_repeat = is_reply or attached or FORWARD.match(subject)
    secrets = file.mail_index.find_secrets(mail) if file.mail_index and may_repeat else NO_SECRETS
    secrets |= KnownSecrets.read(text) if attached else KnownSecrets.read_for_title(subject, text)
    lines = [*map(": ".join, headers.items()), *(f"Attachment: {name}" for name, _data in attached)]
    sender = headers.get("From", "").lstrip("<").partition("<")[0].strip('"> ')
    title = _join_title(subject, sender)
    at = _read_date(mail) or file.modified
    read = document(file, "\n".join([*lines, "", own]).strip(), title, gaps=gaps, at=at)
    yield from with_skips(secrets.protect_mail(read))
    for number, (name, content) in enumerate(attached, 1):
        # The number joins the name, or it would be taken for a version of any uploaded file that is called so.
        path = f"{file.path}/{number}-{name}"
        held = InputFile(path, len(content), partial(io.BytesIO, content), modified=at, is_attached=True)
        yield replace(held, title=_join_title(PureWindowsPath(name).stem, sender), secrets=secrets | file.secrets)


def _leave_out_known(reply: EmailMessage, text: str, mails: KnownMails) -> str:
    """What a reply quotes may be the only copy, so it stays unless its parent is imported too, or all is stored."""
    at = _read_date(reply)
    if mails.is_stored_as(reply, at, text):  # With another text, it would be another source.
        return text
    own = strip_history(text, mails.tell_new_words(reply, at))
    return own if name_parent(reply) in mails or own == strip_history(text, lambda _line: False) else text


def _choose_path(file: InputFile, mail: EmailMessage, headers: dict[str, str], in_mailbox: bytes) -> str:
    """A mail has a key in its path if it is one of a mailbox, or an upload: those are named after their subjects."""
    own_id = read_header(mail, "Message-ID")
    if in_mailbox:
        identity = f"{own_id}{headers}".encode() if own_id else in_mailbox.strip()  # Some senders reuse one id.
    elif file.location or file.is_attached:
        return file.path
    else:
        identity = f"{own_id}{headers.get('From')}{headers.get('Date')}".encode()  # These outlast an edit.
    return f"{file.path}#mail-{hashlib.sha256(identity).hexdigest()[:16]}"


def _read_date(mail: EmailMessage) -> datetime | None:
    with suppress(AttributeError, ValueError, OverflowError):
        at: datetime = mail["Date"].datetime
        return at.replace(tzinfo=at.tzinfo or UTC) if at.year in YEARS else None
    return None


def _read_parts(file: InputFile, mail: EmailMessage) -> tuple[list[str], list[tuple[str, bytes]]]:
    """Return a mail's texts, and the name and content of each attachment."""
    texts = []
    attached = []
    for part in _list_shown(mail):
        kind = part.get_content_type()
        name = PureWindowsPath(limits.make_storable(part.get_filename() or "")).name
        if kind == "message/rfc822":
            attached.append((f"{name.removesuffix('.eml') or 'mail'}.eml", part.get_content().as_bytes()))
        elif not isinstance(data := part.get_payload(decode=True), bytes):
            continue
        elif kind in ("text/plain", "text/html") and not (name or part.is_attachment()):
            text = decode_declared(data, file.encoding or part.get_content_charset(""))
            texts.append(
                html.convert(text).text if kind == "text/html" else without_headings(_unfold(part, text).strip())
            )
        elif kind not in SIGNATURES and not (
            kind.startswith("image/") and part["Content-ID"] and not part.is_attachment()
        ):
            attached.append((name or f"attachment{guess_extension(kind) or ''}", data))
    return list(filter(None, texts)), attached


def _list_shown(part: EmailMessage) -> Iterator[EmailMessage]:
    """Yield the parts that a mail program shows. Of several forms of one text, that is the last, and the richest."""
    if part.get_content_maintype() == "multipart" and not part.is_multipart():  # Its boundary is missing.
        part.set_type("text/plain")
    if part.get_content_maintype() != "multipart":
        yield part
        return
    children = [each for each in part.iter_parts() if isinstance(each, EmailMessage)]
    if part.get_content_subtype() == "alternative":
        children = [each for each in children if each.get_content_type() != "text/calendar"][-1:]
    for child in children:
        yield from _list_shown(child)


def _unfold(part: EmailMessage, text: str) -> str:
    """Join the lines that `format=flowed` has wrapped."""
    if str(part.get_param("format", "")).lower() != "flowed":
        return text
    joint = "" if str(part.get_param("delsp", "")).lower() == "yes" else " "
    return re.sub(r"(?m)^(?!>|-- $)(.*) \n(?!>)", lambda line: line[1] + joint, text)


def _join_title(subject: str, sender: str) -> str:
    return " — ".join(filter(None, [limits.shorten(subject, limits.SESSION_TITLE), sender]))
