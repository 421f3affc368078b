"""Finds the files under the paths that the owner gave, and inside zips."""

import codecs
import hashlib
import io
import ntpath
import os
import re
import time
import zipfile
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from email.message import Message
from functools import cached_property, partial
from itertools import pairwise
from pathlib import Path, PurePath, PurePosixPath, PureWindowsPath
from typing import IO, Protocol

import chardet
import webencodings
from django.utils import timezone
from django.utils.text import normalize_newlines
from django.utils.translation import gettext as _

from spaces.lib import limits, validation
from spaces.lib.errors import AppError
from xingxi.importing.inputs.known_secrets import NO_SECRETS, KnownSecrets
from xingxi.importing.inputs.zip_names import read_names

ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "gb18030", "big5", "cp1252"]
ASCII_WORD = re.compile(rb"(?<!\S)(?>(?:[!-~]++(?!\S)\s*+)+)")
SPACE_FILE_SUFFIX = ".xingxi"
WEB_PAGE = "web page"  # in the place of a suffix
# Logseq's own copies of a graph's pages.
OLD_COPIES = {("logseq", "bak"), ("logseq", "version-files")}
# A zip, or a tool that sets no time, gives one of 1980 or before.
EARLIEST_YEAR = 1981
ENCRYPTED_FLAG = 0x1
PIPED = "stdin/"
SEPARATORS = re.compile(r"[/\\:]")


class RefusedError(AppError):
    """An archive that must not be opened, or a file past a limit."""


class DamagedFileError(AppError):
    def __init__(self, cause: Exception) -> None:
        message = _("The file is damaged, locked, or not what its name says (%(error)s).")
        super().__init__(message % {"error": type(cause).__name__})


@contextmanager
def library_errors() -> Iterator[None]:
    """Wrap a call to a parsing library, and nothing of ours: they raise all manner of errors for a damaged file."""
    try:
        yield
    except (AppError, OSError):
        raise
    except Exception as error:
        raise DamagedFileError(error) from error


class KnownMails(Container[str], Protocol):
    def find_secrets(self, reply: Message) -> KnownSecrets: ...

    def is_stored_as(self, reply: Message, at: datetime | None, text: str) -> bool: ...

    def tell_new_words(self, reply: Message, at: datetime | None) -> Callable[[str], bool]: ...


@dataclass(frozen=True)
class InputFile:
    path: str
    size: int
    open: Callable[[], IO[bytes]]
    # Only for a file read where it lies. The path of an upload is the sender's text, and names nothing here.
    location: Path | None = None
    stamp: str = ""
    modified: datetime | None = None
    stated_suffix: str = ""  # of a file whose path does not tell its kind
    is_named: bool = False  # by the owner, and not merely found in a folder or a zip
    is_attached: bool = False  # to a chat or a mail, so that any text is read as it stands, and never as an export
    title: str = ""  # that the owner or its mail gives it
    encoding: str = ""  # that the owner named
    on_guess: Callable[[str], None] = lambda _encoding: None
    mail_index: KnownMails | None = None  # the mails that are imported with it
    secrets: KnownSecrets = NO_SECRETS  # of the mail that holds it

    @cached_property
    def name(self) -> PurePosixPath:
        return PurePosixPath(ntpath.basename(self.path))  # It takes either separator.

    @property
    def suffix(self) -> str:
        return self.stated_suffix or get_suffix(self.name)

    def read(self) -> bytes:
        if self.size > limits.FILE_BYTES:
            raise RefusedError(_("The file is over the limit of 100 MB."))
        with self.open() as stream:
            return stream.read()

    def text(self) -> str:
        return limits.make_storable(normalize_newlines(_decode(self.read(), self.encoding, self.on_guess)))


def get_suffix(path: PurePath) -> str:
    """Apple Mail and Thunderbird give a mailbox none."""
    return ".mbox" if path.name.lower() in ("mbox", "inbox", "sent") else path.suffix.lower()


def _decode(data: bytes, named: str = "", on_guess: Callable[[str], None] = lambda _encoding: None) -> str:
    """Turn bytes into text. A named encoding takes the place of a guess, so that a folder may also hold UTF-8.

    It uses chardet, because charset-normalizer misreads some valid UTF-8 and short Chinese. Words in ASCII are
    kept from it: they read the same in each encoding, and would outvote the few Chinese ones of an English note.
    """
    other_words = ASCII_WORD.sub(b"", data)
    found = chardet.detect(other_words, max_bytes=len(data) + 1, include_encodings=ENCODINGS)["encoding"] or ""
    is_unicode = found.lower().startswith("utf")
    encoding = named if named and (data.isascii() or not is_unicode) else found or "utf-8"
    try:
        text = data.decode(encoding)
    except UnicodeError as error:
        if encoding == named:
            raise AppError(_("The file is not text in %(encoding)s.") % {"encoding": named}) from error
        raise AppError(_("The file is not text in a known encoding. Save it as UTF-8.")) from error
    if found and not (named or is_unicode or data.isascii()):
        on_guess(found)
    return text


def find_legacy_encoding(data: bytes, declared: str) -> str | None:
    """Return a declared encoding as browsers read it. What was saved again as Unicode keeps its old declaration."""
    found = webencodings.lookup(declared)
    if not found or found.name.startswith(("utf-", "x-user", "replacement")) or _is_unicode(data):
        return None
    return "gb18030" if found.name == "gbk" else str(found.codec_info.name)


def decode_declared(data: bytes, declared: str) -> str:
    """Turn bytes into text by the encoding that a mail or a server declares for them."""
    encoding = find_legacy_encoding(data, declared) if declared != "us-ascii" else None
    is_utf8 = declared.lower() == "utf-8"
    return normalize_newlines(data.decode(encoding or "utf-8", "replace") if encoding or is_utf8 else _decode(data))


def _is_unicode(data: bytes) -> bool:
    try:
        return not data.decode().isascii()
    except UnicodeError:
        return data.startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))


def check_encoding(name: str) -> str:
    try:
        b"text".decode(name or "utf-8", "ignore")
    except (LookupError, ValueError) as error:
        message = _("There is no encoding “%(name)s”. Common ones are gb18030, big5, shift_jis, cp1251 and cp1252.")
        raise AppError(message % {"name": name}) from error
    return name


def from_stream(stream: IO[bytes], title: str) -> InputFile:
    """Piped text. Its path comes from its content, so that a later text with the same title does not replace it."""
    title = validation.check_line(title, _("The title"), limits.TITLE)
    data = stream.read(limits.FILE_BYTES + 1)
    path = f"{PIPED}{hashlib.sha256(title.encode() + data).hexdigest()[:12]}/{SEPARATORS.sub(' ', title)}.md"
    return InputFile(path, len(data), lambda: io.BytesIO(data), title=title)


def on_disk(path: Path, shown_as: str | None = None) -> InputFile:
    status = path.stat()
    location = None if shown_as else path
    name = limits.make_storable(shown_as or str(path))
    return InputFile(
        name, status.st_size, lambda: path.open("rb"), location, make_stamp(status), to_time(status.st_mtime)
    )


def to_time(seconds: float) -> datetime | None:
    """Return a file's time, if it can be true."""
    with suppress(ValueError, OverflowError, OSError):
        at = datetime.fromtimestamp(seconds, UTC)
        return at if at.year >= EARLIEST_YEAR and at <= timezone.now() else None
    return None


def make_stamp(status: os.stat_result) -> str:
    """What differs whenever a file may read differently. A copy can keep the old mtime, but not the ctime."""
    return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"


def is_hidden(parts: Sequence[str]) -> bool:
    """Whether a path leads to what a program keeps for itself. Office marks an open file by one that begins "~$"."""
    is_own = any(part.startswith((".", "~$")) or part in ("__MACOSX", "node_modules") for part in parts)
    return is_own or is_old_copy(parts)


def is_old_copy(parts: Sequence[str]) -> bool:
    return not OLD_COPIES.isdisjoint(pairwise(parts))


def resolved(roots: Iterable[Path]) -> list[Path]:
    """The full paths of the files and folders that the owner named, which must exist."""
    paths = [root.expanduser().resolve() for root in roots]
    if missing := [path for path in paths if not path.exists()]:
        raise AppError(f"There is no file or folder {missing[0]}.")
    return paths


def walk_paths(roots: Iterable[Path]) -> Iterator[Path]:
    for root in roots:
        if is_file(root):
            yield root
        for folder, subfolders, names in os.walk(root):
            subfolders[:] = sorted(
                name for name in subfolders if not is_hidden([name]) and (Path(folder).name, name) not in OLD_COPIES
            )
            yield from filter(is_file, (Path(folder, name) for name in sorted(names) if not is_hidden([name])))


def is_file(path: Path) -> bool:
    try:
        return path.is_file()
    except OSError:  # Its folder may be listed but not entered.
        return False


def walk_files(roots: Iterable[Path]) -> Iterator[InputFile]:
    for path in walk_paths(roots):
        with suppress(FileNotFoundError):  # It went after its folder was listed.
            yield on_disk(path)


def list_members(archive: zipfile.ZipFile, path: str, encoding: str = "") -> Iterator[InputFile]:
    names = read_names(archive.infolist(), encoding)
    if any(name.anchor or ".." in name.parts for name in map(PureWindowsPath, names.values())):
        raise RefusedError(_("The zip names a path outside itself, so none of it was read."))
    for member, name in names.items():
        if not name.endswith("/") and not is_hidden(PureWindowsPath(name).parts):
            modified = to_time(time.mktime((*member.date_time, 0, 0, -1)))
            yield InputFile(
                f"{path}/{name}", member.file_size, partial(open_member, archive, member), modified=modified
            )


@library_errors()
def open_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> IO[bytes]:
    if member.flag_bits & ENCRYPTED_FLAG:
        raise AppError(_("The zip has a password. Unpack it, and import its files."))
    return archive.open(member)


@library_errors()
def open_zip(stream: IO[bytes]) -> zipfile.ZipFile:
    return zipfile.ZipFile(stream)
