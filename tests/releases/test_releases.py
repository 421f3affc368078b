"""What any earlier release stored must open whole, and what it accepted must still be accepted."""

import gzip
import json
import re
import shutil
import sqlite3
import tomllib
from contextlib import closing
from importlib import import_module

import pytest
from django.urls import resolve
from django.utils.text import slugify
from filelock import FileLock

from spaces.db import schema
from spaces.lib.folder import DataFolder
from spaces.lib.installation import VERSION
from tests.benchmarks.rig import wire_to
from tests.releases import interface
from tests.releases.answers import assert_includes
from tests.support.installation import COMMAND, ROOT, Installation, blank, execute
from tests.support.make import eventually
from tests.support.team import team_installation
from xingxi.ops import backups

each_release = pytest.mark.parametrize(
    "release", sorted((ROOT / "tests/releases").glob("[0-9]*")), ids=lambda p: p.name
)
each_with_a_team = pytest.mark.parametrize(
    "release", sorted(path.parent for path in (ROOT / "tests/releases").glob("*/team.sql")), ids=lambda p: p.name
)


def assert_reads(call, readings):
    """Each item is read as it was, or is still refused."""
    for ref, reading in readings.items():
        result = call.ask("tools/call", name="read", arguments={"ref": ref, "spaceId": "Team"})
        assert bool(result.get("isError")) == (reading is None), ref
        assert_includes(result.get("structuredContent"), reading)


def assert_accepts(now, then):
    assert now["type"] == then["type"]
    assert set(now.get("required", ())) <= set(then.get("required", ()))
    assert "enum" not in now or set(now["enum"]) >= set(then["enum"])
    assert all(now[bound] >= then[bound] for bound in ("maximum", "maxItems") if bound in now)
    assert all(now[bound] <= then[bound] for bound in ("minimum", "minItems") if bound in now)
    for name, part in then.get("properties", {}).items():
        assert_accepts(now["properties"][name], part)
    if "items" in then:
        assert_accepts(now["items"], then["items"])


def stored_by(release, parent, name="data.sql"):
    (folder := DataFolder(parent / "old")).path.mkdir()
    with closing(sqlite3.connect(folder.database)) as database:
        database.executescript((release / name).read_text("utf-8"))
    return folder


@each_release
def test_its_data_opens_whole_by_way_of_a_backup(release, tmp_path):
    backups.pack(stored_by(release, tmp_path).database, path := tmp_path / "backup.zip")
    installation = blank(tmp_path / "new", TZ="UTC")
    installation.run("backup", "restore", path, "--to", installation.folder)
    assert installation.run("doctor")["ok"]
    assert {item["kind"] for item in installation.run("review", "list")["items"]} == {"memory", "flag", "relation"}
    assert execute(installation.folder / "xingxi.sqlite", "SELECT reason FROM knowledge_flagreport") == [("outdated",)]
    with wire_to(installation) as call:
        for tool, arguments, answer in json.loads((release / "answers.json").read_bytes()):
            assert_includes(call(tool, **arguments), answer)
    installation.run("space", "export", "--to", tmp_path / "space")
    assert installation.run("space", "import", tmp_path / "space", "--name", "Copy")["spaces"][0]["memories"]


@each_with_a_team
def test_its_members_read_what_they_could_and_no_more(release, tmp_path):
    backups.pack(stored_by(release, tmp_path, "team.sql").database, path := tmp_path / "backup.zip")
    installation = blank(tmp_path / "new", TZ="UTC")
    installation.run("backup", "restore", path, "--to", installation.folder)
    assert installation.run("doctor")["ok"]
    for user, readings in json.loads((release / "team.json").read_bytes()).items():
        with wire_to(installation, (*COMMAND, "mcp", "--user", user)) as call:
            assert_reads(call, readings)


@each_with_a_team
def test_its_space_file_is_imported_whole(release, tmp_path):
    (path := tmp_path / "team.xingxi").write_bytes(gzip.compress((release / "space.jsonl").read_bytes()))
    installation = team_installation(tmp_path / "new", TZ="UTC")
    installation.run("user", "add", "lead", "--admin")
    installation.run("space", "import", path)
    with wire_to(installation) as call:
        assert_reads(call, json.loads((release / "team.json").read_bytes())["lead"])


@each_release
@pytest.mark.sqlite
def test_its_folder_is_backed_up_as_it_was_and_then_really_migrated(release, tmp_path):
    folder = stored_by(release, tmp_path)
    before = schema.list_applied_migrations(folder.database)
    assert Installation(folder.path).run("search", "tides")["passages"][0]["page"] == 1
    assert schema.list_applied_migrations(folder.database) >= schema.list_known_migrations()
    assert execute(folder.database, "SELECT * FROM django_session") == []
    numbers = "SELECT position, row_number() OVER (PARTITION BY thread_id ORDER BY id) FROM spaces_record"
    positions, by_key = zip(*execute(folder.database, f"{numbers} WHERE thread_id IS NOT NULL"), strict=True)
    assert positions == by_key
    saved = backups.list_backups(folder)
    assert len(saved) == (not before >= schema.list_known_migrations())
    for backup in saved:
        with backups.unpacked(backup.path) as database:
            assert schema.list_applied_migrations(database) == before


@each_release
def test_its_tools_commands_and_routes_are_still_accepted(release):
    then = json.loads((release / "interface.json").read_bytes())
    for name, accepted in then["tools"].items():
        assert_accepts(interface.tool_schemas()[name], accepted)
    now = interface.commands()
    for name, arguments in then["commands"].items():
        assert now[name].keys() >= arguments.keys()
        assert all(arguments.get(word) for word, is_required in now[name].items() if is_required)
    assert all(map(resolve, then["routes"]))


def test_the_modules_that_the_manual_lists_declare_the_names_that_it_shows():
    section = (ROOT / "docs/architecture.md").read_text("utf-8").partition("## What programs may import")[2]
    rows = re.findall(r"^\| `([\w.]+)` \| (.*) \|$", section.partition("\n## ")[0], re.MULTILINE)
    assert len(rows) > 10
    for module, names in rows:
        assert set(re.findall(r"`(\w+)`", names)) <= set(import_module(module).__all__), module


def test_the_reference_page_is_current():
    assert (ROOT / "docs/reference.md").read_text("utf-8") == interface.reference_page(), "Run `make reference`."


def test_each_link_in_the_manual_leads_to_a_heading():
    for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
        for name, anchor in re.findall(r"]\(([\w./-]*)#([^)]+)\)", page.read_text("utf-8")):
            headings = re.findall(r"(?m)^#+ (.*)", (page.parent / name if name else page).read_text("utf-8"))
            assert anchor in {slugify(each, allow_unicode=True) for each in headings}, page.name


def test_every_variable_is_documented():
    packages = ("xingxi", "spaces", "changes", "knowledge", "chat", "mcpbridge")
    code = "".join(path.read_text("utf-8") for package in packages for path in (ROOT / package).rglob("*.py"))
    manual = "".join(path.read_text("utf-8") for path in (ROOT / "docs").glob("*.md"))
    assert {name for name in re.findall(r"XINGXI_[A-Z_]+", code) if f"`{name}`" not in manual} == set()


@pytest.mark.sqlite
def test_stored_duplicates_are_resolved_before_they_are_forbidden(tmp_path):
    installation = Installation(stored_by(ROOT / "tests/releases/0.1.0", tmp_path).path)
    database = installation.folder / "xingxi.sqlite"
    execute(database, "UPDATE spaces_job SET status = 'queued' WHERE kind = 'reply'")
    repeated = ["knowledge_feedback", "knowledge_memoryfile", "knowledge_servedmemory", "chat_reference"]
    execute(
        database, "INSERT INTO knowledge_memoryfile (memory_id, path) SELECT max(record_id), 'a' FROM knowledge_memory"
    )
    before = [len(execute(database, f"SELECT * FROM {table}")) for table in repeated]
    for table in [*repeated, "spaces_space", "spaces_job"]:
        columns = [f'"{row[1]}"' for row in execute(database, f"PRAGMA table_info({table})") if row[1] != "id"]
        values = ", ".join(columns).replace('"uuid"', "lower(hex(randomblob(16)))")
        execute(database, f"INSERT INTO {table} ({', '.join(columns)}) SELECT {values} FROM {table}")

    assert [space["name"] for space in installation.run("space", "list")["spaces"]] == ["Kept", "Kept (2)"]
    assert all(before)
    assert [len(execute(database, f"SELECT * FROM {table}")) for table in repeated] == [*before[:3], 2 * before[3]]
    statuses = execute(database, "SELECT status FROM spaces_job WHERE kind = 'reply' ORDER BY id")
    assert statuses == [("queued",), ("cancelled",)]


@pytest.mark.sqlite
def test_a_stored_change_to_a_first_message_covers_all_of_it_and_renames_its_conversation(tmp_path):
    installation = Installation(stored_by(ROOT / "tests/releases/0.1.0", tmp_path).path)
    database = installation.folder / "xingxi.sqlite"
    ((record, version),) = execute(database, "SELECT record_id, id FROM spaces_version WHERE body = '潮汐 said'")
    ((thread,),) = execute(database, f"SELECT thread_id FROM spaces_record WHERE id = {record}")
    execute(database, f"UPDATE changes_change SET target_id = {version}")
    execute(database, f"UPDATE changes_cover SET record_id = {record}")
    execute(database, f"UPDATE spaces_thread SET title = '潮汐 said' WHERE id = {thread}")
    with wire_to(installation) as call:
        assert "潮汐 said" not in json.dumps([call("session_list"), call("conversation_recall")], ensure_ascii=False)
        assert call("memory_change_recall")["changes"][0]["state"] == "active"


@pytest.mark.sqlite
def test_stored_answers_are_indexed_by_the_worker_and_stored_replies_are_not(tmp_path):
    installation = Installation(stored_by(ROOT / "tests/releases/0.1.0", tmp_path).path)
    database = installation.folder / "xingxi.sqlite"
    ((reply,),) = execute(database, "SELECT answer_id FROM chat_reply")
    indexed = f"SELECT * FROM spaces_passage WHERE record_id = {reply}"
    shutil.copytree(installation.folder, (kept := Installation(tmp_path / "kept")).folder)
    execute(database, "UPDATE chat_reply SET answer_id = NULL")  # As if an agent had appended it.
    installation.folder.chmod(0o700)
    assert installation.run("doctor")["ok"]
    assert execute(database, indexed) == []
    with wire_to(installation) as call:
        eventually(lambda: execute(database, indexed))
        ((body,),) = execute(database, f"SELECT body FROM spaces_version WHERE record_id = {reply}")
        assert [item["text"] for item in call("recall", query=body, kinds=["answer"])["items"]] == [body]
    kept.run("reindex")
    assert execute(kept.folder / "xingxi.sqlite", indexed) == []


@pytest.mark.sqlite
def test_what_the_first_release_compiled_counts_as_done(tmp_path):
    folder = stored_by(ROOT / "tests/releases/0.1.0", tmp_path)
    (whole, whole_length), (begun, _length), *_ = execute(
        folder.database, "SELECT record_id, length FROM knowledge_source ORDER BY 1"
    )
    first_part = "First part.\n" * 2_000 + "\n"
    execute(
        folder.database, f"UPDATE spaces_version SET body = '{first_part + 'More. ' * 2_000}' WHERE record_id = {begun}"
    )
    for record, status in ((whole, "done"), (begun, "failed")):
        execute(
            folder.database,
            "INSERT INTO spaces_job (uuid, kind, status, options, language, done, total, result, error, attempt,"
            f" created_at, record_id, space_id) VALUES ('{record:032}', 'compile', '{status}', '{{}}', 'en', 1, 2,"
            f" '{{}}', '', 1, '2026-01-01', {record}, 1)",
        )
    Installation(folder.path).run("space", "list")
    ranges = execute(folder.database, 'SELECT record_id, "end", is_whole FROM knowledge_compiledrange ORDER BY 1')
    assert ranges == [(whole, whole_length, True), (begun, len(first_part), False)]


@pytest.mark.parametrize("finisher", ["worker", "reindex"])
@pytest.mark.sqlite
def test_an_old_index_is_rebuilt_after_the_start_and_is_no_fault_meanwhile(tmp_path, finisher):
    installation = Installation(stored_by(ROOT / "tests/releases/0.1.0", tmp_path).path)
    database = installation.folder / "xingxi.sqlite"
    ((source,),) = execute(database, "SELECT record_id FROM spaces_version WHERE body = 'New text'")
    body = "Too long for the start to finish. " * 8_000 + "Tromsø"
    execute(database, f"UPDATE spaces_version SET body = '{body}' WHERE record_id = {source}")

    def levels():
        return [each["level"] for each in installation.run("doctor")["findings"] if each["check"] == "index"]

    installation.folder.chmod(0o700)
    assert levels() == ["note"]
    if finisher == "reindex":
        installation.run("reindex")
    with wire_to(installation) as call:
        assert call("source_search", query="tides")["passages"]
        eventually(lambda: execute(database, "SELECT * FROM spaces_preference WHERE name = 'reindex' AND value = '{}'"))
        assert call("source_search", query="Tromso")["passages"]
    assert levels() == []


@pytest.mark.sqlite
def test_an_mcp_client_is_answered_before_the_upgrade_and_its_calls_after(tmp_path):
    folder = stored_by(ROOT / "tests/releases/0.1.0", tmp_path)
    with (
        FileLock(folder.path / "start.lock") as upgrade,
        wire_to(Installation(folder.path), (*COMMAND, "mcp", "--space", "Kept")) as call,
    ):
        assert call.ask("tools/list")["tools"]
        assert schema.list_known_migrations() - schema.list_applied_migrations(folder.database)
        upgrade.release()
        assert call("source_search", query="tides")["passages"]


def test_the_package_and_the_code_state_one_version():
    assert tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["version"] == VERSION


@pytest.mark.sqlite
def test_stored_vectors_are_kept_and_serve_while_those_that_were_cut_short_are_made_anew(tmp_path):
    installation = Installation(stored_by(ROOT / "tests/releases/0.2.0", tmp_path).path)
    database = installation.folder / "xingxi.sqlite"
    choice = {"model": "harbour/small", "is_folder": False, "generation": "old"}
    execute(database, f"INSERT INTO spaces_preference (name, value) VALUES ('semantic', '{json.dumps(choice)}')")
    execute(
        database,
        """INSERT INTO spaces_vector (passage_id, shelf_id, vector, windows)
           SELECT min(id), (SELECT min(id) FROM spaces_shelf), x'0102', NULL FROM spaces_passage""",
    )
    status = installation.run("semantic", "status")
    assert (status["model"], status["previous"]) == ("harbour/small", "harbour/small")
    assert execute(database, "SELECT generation, vector, windows FROM spaces_embedding") == [("old", b"\1\2", 1)]
