"""Reads the names in a zip, which need not say what encoding they are in."""

import re
import struct
import unicodedata
import zlib
from collections.abc import Iterator, Sequence
from zipfile import ZipInfo

import chardet

UTF8_FLAG = 0x800
UNICODE_PATH_FIELD = 0x7075
# The format's own encoding. It has a character for every byte.
DEFAULT_ENCODING = "cp437"
LEGACY_ENCODINGS = ["gb18030", "big5", "cp932", "cp850", "cp1252"]
ALPHABETS = [f"cp{number}" for number in range(1250, 1259)]
NON_ASCII = re.compile(r"[^\x00-\x7f]+")
SHORTEST_WORD = 4


def read_names(members: Sequence[ZipInfo], named_encoding: str = "") -> dict[ZipInfo, str]:
    """Return each member's name. One encoding is guessed for all that declare none, since each is too short to tell."""
    declared = {member: _read_declared_name(member) for member in members}
    undeclared = b"\n".join(_read_raw_name(member) for member, name in declared.items() if not name)
    encoding = _guess_encoding(undeclared, named_encoding)
    names = {member: name or _read_raw_name(member).decode(encoding) for member, name in declared.items()}
    return {member: name.partition("\0")[0] for member, name in names.items()}


def _read_raw_name(member: ZipInfo) -> bytes:
    """Return a name as it is stored. From Python 3.12, `filename` may come from another field instead."""
    return member.orig_filename.encode("utf-8" if member.flag_bits & UTF8_FLAG else DEFAULT_ENCODING)


def _read_declared_name(member: ZipInfo) -> str:
    if member.flag_bits & UTF8_FLAG:
        return member.orig_filename
    # A version, and a checksum by which to notice a rename that left the field behind.
    header = struct.pack("<BL", 1, zlib.crc32(_read_raw_name(member)))
    for kind, data in _read_extra_fields(member.extra):
        if kind == UNICODE_PATH_FIELD and data.startswith(header):
            return data.removeprefix(header).decode("utf-8", "replace")
    return ""


def _read_extra_fields(extra: bytes) -> Iterator[tuple[int, bytes]]:
    while len(extra) >= 4:
        kind, size = struct.unpack_from("<HH", extra)
        yield kind, extra[4 : 4 + size]
        extra = extra[4 + size :]


def _guess_encoding(names: bytes, named_encoding: str) -> str:
    is_common_chinese = _can_decode(names, "gb2312")
    # Some GBK is valid UTF-8 too: 学习 reads as "ѧϰ".
    if _can_decode(names, "utf-8") and (not is_common_chinese or _reads_as_words(names.decode())):
        return "utf-8"
    guess = "gb18030" if is_common_chinese else chardet.detect(names, include_encodings=LEGACY_ENCODINGS)["encoding"]
    fitting = (encoding for encoding in (named_encoding, guess) if encoding and _can_decode(names, encoding))
    return next(fitting, DEFAULT_ENCODING)


def _can_decode(data: bytes, encoding: str) -> bool:
    try:
        data.decode(encoding)
    except UnicodeError:
        return False
    return True


def _reads_as_words(text: str) -> bool:
    return all(map(_is_in_one_alphabet, NON_ASCII.findall(unicodedata.normalize("NFC", text))))


def _is_in_one_alphabet(letters: str) -> bool:
    if max(letters) >= "\u0800":  # Common Chinese in GBK is misread only as characters of two bytes.
        return True
    scripts = {unicodedata.name(letter, "").partition(" ")[0] for letter in letters}
    if len(letters) >= SHORTEST_WORD and len(scripts) == 1:
        return True
    return any(len(letters.encode(alphabet, "ignore")) == len(letters) for alphabet in ALPHABETS)
