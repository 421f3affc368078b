"""Processes that share a PostgreSQL database and nothing else."""

import json
import stat
from urllib.parse import urlsplit

import httpx
import pytest

from tests.benchmarks.rig import wire_to
from tests.support import cluster, databases, make
from tests.support.installation import Installation, make_newer

pytestmark = pytest.mark.postgres


def tables_of(url):
    return databases.execute(url, "SELECT tablename FROM pg_tables WHERE schemaname = 'public' ORDER BY 1")


@pytest.mark.parametrize("fault", ["not Xingxi's", "LATIN1", "newer release", "authentication failed"])
def test_a_database_that_cannot_be_used_is_refused_and_left_untouched(installation, fault):
    url = installation.env["XINGXI_DATABASE_URL"]
    if fault == "newer release":
        make_newer(installation.folder / "xingxi.sqlite")
    elif fault == "authentication failed":
        installation.env["XINGXI_DATABASE_URL"] = url.replace("@", "hunter2@")
    else:
        databases.drop(url)
        latin = "TEMPLATE template0 ENCODING LATIN1 LOCALE_PROVIDER libc LOCALE 'C'"
        installation.use(url := databases.create(options=latin if fault == "LATIN1" else ""))
        databases.execute(url, "CREATE TABLE theirs (x integer)")
    before, line = tables_of(url), installation.refusal("space", "list")
    assert fault in line and urlsplit(url).password not in line
    assert tables_of(url) == before


def test_a_data_folder_remembers_its_database_in_private(installation):
    installation.run("space", "create", "Work")
    del installation.env["XINGXI_DATABASE_URL"]
    assert stat.S_IMODE((installation.folder / "database-url").stat().st_mode) == 0o600
    assert [space["name"] for space in installation.run("space", "list")["spaces"]] == ["Work"]
    assert not (installation.folder / "xingxi.sqlite").exists()


def test_a_used_folder_does_not_start_afresh_on_another_database(installation):
    installation.run("space", "create", "Work")
    installation.env["XINGXI_DATABASE_URL"] = url = databases.create()
    assert "Your data is not there" in installation.refusal("backup", "create")
    assert not tables_of(url)
    databases.drop(url)


def browser_of(server):
    headers = {"Authorization": f"Bearer {server.sign_in_link.partition('=')[2]}"}
    return httpx.Client(base_url=server.url, headers=headers, trust_env=False, timeout=60)


def test_a_page_marker_from_one_machine_is_good_on_another(installation, tmp_path):
    other = Installation(tmp_path / "other", XINGXI_DATABASE_URL=installation.env["XINGXI_DATABASE_URL"])
    script = "from spaces.lib.pagination import _obfuscated; print(_obfuscated(1, 2))"
    first, second = (each.attempt("shell", "--no-imports", "-c", script).stdout for each in (installation, other))
    assert int(first) == int(second)


def test_servers_go_on_after_the_database_restarts(tmp_path):
    with cluster.running() as postgres:
        installation = Installation(tmp_path / "data", XINGXI_DATABASE_URL=postgres.url)
        space = installation.run("space", "create", "Work")["id"]
        with installation.serve() as server, browser_of(server) as browser, wire_to(installation) as call:
            call("wiki_ingest", title="Before", body="tide")
            assert browser.get(f"/s/{space}/", follow_redirects=True).is_success
            postgres.stop()
            postgres.start()
            call("wiki_ingest", title="After", body="tide")
            assert len(call("source_search", query="tide")["passages"]) == 2
            assert browser.get(f"/s/{space}/", follow_redirects=True).is_success
            waiting = "SELECT count(*) FROM spaces_record JOIN knowledge_source ON id = record_id WHERE is_note IS NULL"
            make.eventually(lambda: databases.execute(postgres.url, waiting) == [(0,)], 60)  # The workers are back.
        findings = json.loads(installation.attempt("doctor", "--json").stdout)["findings"]
        assert [each["level"] for each in findings if "fsync" in each["problem"]] == ["note"]
