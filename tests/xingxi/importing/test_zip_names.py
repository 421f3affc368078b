import io
import struct
import zipfile
import zlib

import pytest

from tests.xingxi.importing.helpers import import_files


def zip_with_name(name, extra=b""):
    """A zip with a name of these very bytes, and no flag for UTF-8. zipfile writes none such."""
    member = zipfile.ZipInfo("?" * len(name))
    member.extra = extra
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        archive.writestr(member, "Tides turn.")
    return data.getvalue().replace(b"?" * len(name), name)


def unicode_path(stored, name):
    data = struct.pack("<BL", 1, zlib.crc32(stored)) + name.encode()
    return struct.pack("<HH", 0x7075, len(data)) + data


def title_in(space, data, **options):
    assert import_files(space, {"notes.zip": data}, **options).skipped == []
    return space.sources.get().title


@pytest.mark.parametrize(
    ("title", "encoding"),
    [
        *((title, "gbk") for title in ("学习", "目录", "小说", "会议记录", "2024年总结", "朱镕基讲话记录")),
        *((title, "utf-8") for title in ("学习", "café", "Größe", "два", "Ελλάδα", "նամակ", "メモ")),
        ("會議記錄與工作計畫", "big5"),
        ("会議のメモ", "cp932"),
        ("Café résumé", "cp437"),
    ],
)
def test_a_name_is_read_in_its_encoding(space, title, encoding):
    assert title_in(space, zip_with_name(f"{title}.txt".encode(encoding))) == title


def test_the_named_encoding_settles_a_doubt(space):
    assert title_in(space, zip_with_name("회의.txt".encode("cp949")), encoding="cp949") == "회의"


def test_a_unicode_path_field_gives_the_name(space):
    assert title_in(space, zip_with_name(b"____.txt", unicode_path(b"____.txt", "学习.txt"))) == "学习"


def test_a_unicode_path_field_of_an_earlier_name_is_ignored(space):
    assert title_in(space, zip_with_name(b"tides.txt", unicode_path(b"____.txt", "学习.txt"))) == "tides"


def test_a_unicode_path_field_may_not_lead_outside(space):
    assert import_files(space, {"a.zip": zip_with_name(b"tides.txt", unicode_path(b"tides.txt", "../a.txt"))}).refused
