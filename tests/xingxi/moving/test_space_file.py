"""`space export` and `space import` carry a whole space, and believe nothing that a file says."""

import gzip
import re
import stat
from pathlib import Path

import pytest
from asgiref.sync import async_to_sync
from django.apps import apps
from django.conf import settings

from changes.deletion import delete_records
from spaces.lib.errors import AppError
from spaces.lib.new_file import new_private_file
from spaces.models import Record, Section, Space
from spaces.search.index import repair
from spaces.services import delete_space
from spaces.transactions import write_transaction
from tests.support import make
from tests.support.installation import Installation
from tests.xingxi.importing.helpers import import_files
from tests.xingxi.moving.lived_in import DELETED_FILE, FILES, answers, bring, export, live_in, rewrite, rows_in
from xingxi.samples import create_samples
from xingxi.transfer.spacefile import VERSION, loader
from xingxi.transfer.spacefile.tables import BY_MODEL, LEFT_BEHIND, SPACE, TABLES

FIRST_FILE = Path(__file__).with_name("version-1.xingxi")
UUID = re.compile("[0-9a-f]{8}-[0-9a-f]{4}(-[0-9a-f-]{22})?")


@pytest.fixture
def lived_in(transactional_db, space, model):
    live_in(space)
    return space


def without_ids(value):
    return UUID.sub("id", str(value))


def test_every_model_travels_or_is_said_not_to():
    configs = map(apps.get_app_config, [*settings.APPS_WITH_DATA, "xingxi"])
    models = {model for config in configs for model in config.get_models(include_auto_created=True)}
    assert models == {Space, *BY_MODEL, *LEFT_BEHIND}


def test_the_fields_that_travel_are_those_of_this_version():
    """A new field travels by itself. See that it may, raise VERSION, and add a file of that version beside the rest."""
    kept = {row["table"]: set(row) - {"table"} for row in rows_in(FIRST_FILE.with_stem(f"version-{VERSION}"))}
    assert kept == {table.name: {field.name for field in table.fields} for table in (SPACE, *TABLES)}


def test_a_file_of_each_version_can_be_imported(db):
    for number in range(1, VERSION + 1):
        space = bring(FIRST_FILE.with_stem(f"version-{number}"), name=f"Version {number}").space
        assert make.recalled(space, "book") == ["Always book the ferry."]


def test_a_space_arrives_row_for_row_and_answers_as_it_did(lived_in, tmp_path, monkeypatch):
    path = export(lived_in, tmp_path)
    assert {row["table"] for row in rows_in(path)} == {table.name for table in (SPACE, *TABLES)}
    before = answers(lived_in)
    delete_space(lived_in, lived_in.name)
    monkeypatch.setattr(loader, "BATCH_BYTES", 1_000)
    copy = bring(path).space
    assert rows_in(export(copy, tmp_path)) == rows_in(path)
    assert answers(copy) == before and repair.agrees_with_text(copy)

    assert not bring(path).is_new
    assert not import_files(copy, FILES | DELETED_FILE).adds_anything
    assert make.pending(copy, "A new one.").number == max(row.get("number", 0) for row in rows_in(path)) + 1


def test_a_copy_beside_its_original_shares_nothing_with_it(lived_in, tmp_path):
    copy = bring(export(lived_in, tmp_path), name="Copy").space
    assert without_ids(answers(copy)) == without_ids(answers(lived_in))
    turns = Section.objects.filter(version__record__space=copy).values_list("message", flat=True)
    assert copy.records.filter(uuid__in=list(turns)).count() == len(turns) == 3
    before = rows_in(export(copy, tmp_path))
    with write_transaction(lived_in):
        delete_records(lived_in.records.filter(kind=Record.Kind.MESSAGE))
    assert rows_in(export(copy, tmp_path)) == before


def test_the_samples_can_be_moved(db, tmp_path):
    create_samples()
    for sample in Space.objects.all():
        copy = bring(export(sample, tmp_path), name=f"{sample.kind} copy").space
        assert copy.records.count() == sample.records.count() > 0 and not copy.is_sample


def test_an_id_that_another_space_has_is_replaced(space, tmp_path):
    memory = make.memory(space, "The ferry is red.")
    head, *rows = rows_in(path := export(space, tmp_path))
    rewrite(path, [head | {"uuid": "0" * 32}, *rows])
    copy = bring(path).space
    assert copy.name == "Ours (2)" and copy.memories.get().record.uuid != memory.record.uuid


def first(rows, table, **having):
    return next(row for row in rows if row["table"] == table and having.items() <= row.items())


def altered(table, having=None, **values):
    return lambda rows: first(rows, table, **having or {}).update(values)


def merged_in_a_circle(rows):
    one, two = [row for row in rows if row["table"] == "memory"][:2]
    one["merged_into"], two["merged_into"] = 2, 1


@pytest.mark.parametrize(
    ("spoil", "fault"),
    [
        (altered("citation", version=10**6), "refers to a version that is not there"),
        (altered("citation", version=-1), "no valid citation.version"),
        (altered("record", replaced_by=10**6), "refers to a record that is not there"),
        (altered("citation", {"quote": "The ferry is red."}, quote="The ferry is bad."), "quote is not in its source"),
        (altered("section", end=10**6), "outside its text"),
        (altered("version", body="a\0b"), "NUL"),
        (altered("version", body="\ud800"), "no valid row"),
        (altered("version", title="long" * 50), "no valid version.title"),
        (altered("version", details={"lesson": {"facts": [{"type": "omen", "text": ""}]}}), "version.details"),
        (altered("version", {"title": "One", "body": "The ferry is green."}, details=None), "unknown kind"),
        (altered("memory", status="pending"), "not confirmed is in recall"),
        (altered("memory", number=2), "repeats a row"),
        (altered("memory", number=2**40), "no valid memory.number"),
        (altered("record", private_to=1), "no valid record.private_to"),
        (altered("record", at="2026-01-01T00:00:00"), "no valid record.at"),
        (altered("record", kind="memory"), "do not match"),
        (altered("record", {"kind": "message"}, thread=None), "wrong conversation"),
        (altered("record", {"kind": "message"}, position=2**31 - 1), "no valid position"),
        (altered("job", status="queued"), "waiting to run"),
        (merged_in_a_circle, "in a circle"),
        (altered("version", record=2, number=9), "has no text"),
        (lambda rows: rows.append(first(rows, "version")), "out of order"),
        (lambda rows: rows.append({"table": "agentkey"}), "no valid row"),
        (lambda rows: rows.pop(0), "does not begin with a space"),
    ],
)
def test_a_file_that_breaks_a_rule_is_refused_and_leaves_nothing(transactional_db, tmp_path, spoil, fault):
    spoil(rows := rows_in(FIRST_FILE))
    rewrite(path := tmp_path / "spoilt", rows)
    with pytest.raises(AppError, match=fault):
        bring(path)
    assert not any(table.model._base_manager.exists() for table in (SPACE, *TABLES))


def test_a_cut_flipped_foreign_or_newer_file_is_refused(db, tmp_path):
    data, path = FIRST_FILE.read_bytes(), tmp_path / "file"
    lines = gzip.decompress(data).splitlines(keepends=True)
    for content, fault in [
        (data[:-4], "cut short"),
        (data[:20], "cut short"),
        (data[:-6] + bytes([data[-6] ^ 1]) + data[-5:], "cannot be unpacked"),
        (gzip.compress(b"".join(lines[:-1])), "rows are missing"),
        (gzip.compress(b"".join(lines[:9] + lines[10:])), "rows are missing"),
        (gzip.compress(b"Notes"), "nor a file from `space export`"),
    ]:
        path.write_bytes(content)
        with pytest.raises(AppError, match=fault):
            bring(path)
    rewrite(path, [{"table": "later"}], version=VERSION + 1)
    with pytest.raises(AppError, match="newer release"):
        bring(path)
    assert not Space._base_manager.exists()


def test_a_new_file_is_whole_or_absent_and_takes_no_others_place(tmp_path):
    with pytest.raises(OSError, match="full"), new_private_file(path := tmp_path / "file") as file:
        file.write(b"half")
        raise OSError("The disk is full.")
    assert list(tmp_path.iterdir()) == []
    with pytest.raises(AppError, match="exists already"), new_private_file(path):
        path.write_text("Came meanwhile")
    assert [each.read_text() for each in tmp_path.iterdir()] == ["Came meanwhile"]


def test_the_commands_carry_a_space_to_another_installation(installation, tmp_path):
    arrived, path = installation.run("space", "import", FIRST_FILE), tmp_path / "ours.xingxi"
    assert installation.run("space", "export", "--space", "Ours", "--to", path)["path"] == str(path)
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    assert "exists already" in installation.refusal("space", "export", "--to", path)
    moved = Installation(tmp_path / "other").run("space", "import", path, "--name", "Moved")
    assert (moved["id"], moved["name"], moved["spaces"][0]["memories"]) == (arrived["id"], "Moved", 9)


@pytest.mark.filterwarnings("error:StreamingHttpResponse")
def test_the_page_gives_the_same_file(owner, space, tmp_path):
    make.memory(space, "The ferry is red.")
    assert make.url("space_download", space) in owner.get(make.url("backups", space)).text
    response = owner.get(make.url("space_download", space))

    async def as_under_asgi():
        return b"".join([block async for block in response])

    (path := tmp_path / "download").write_bytes(async_to_sync(as_under_asgi)())
    assert response["Content-Disposition"] == 'attachment; filename="Ours.xingxi"'
    assert rows_in(path) == rows_in(export(space, tmp_path))
