"""What is wrong with XINGXI_DATABASE_URL is said in one line. These need no server."""

import pytest

from spaces.db.postgres import address, server
from spaces.lib.errors import AppError
from tests.support.installation import Installation, free_port


@pytest.mark.parametrize(
    "url",
    [
        "mysql://ada:hunter2@127.0.0.1/xingxi",
        "hunter2",
        "postgres://ada:hunter2@127.0.0.1",
        "postgres://ada:hunter2@127.0.0.1:port/xingxi",
        "postgres://ada:12/hunter2@127.0.0.1/xingxi",
        "postgres://ada:12/a?hunter2@127.0.0.1/xingxi",
        "postgres://ada:hunter2@[::1/xingxi",
        "postgres://ada:hunter2@127.0.0.1/xingxi?pool_size=many",
    ],
)
def test_a_bad_url_is_refused_and_not_repeated(url):
    with pytest.raises(AppError, match="XINGXI_DATABASE_URL") as refusal:
        address.database_settings(url)
    assert "hunter2" not in str(refusal.value)


def test_a_socket_and_options_can_be_named():
    found = address.database_settings("postgresql:///xingxi?pool_size=4&sslmode=require")
    assert (found["NAME"], found["HOST"], found["OPTIONS"]["pool"]["max_size"]) == ("xingxi", "", 4)
    assert found["OPTIONS"]["sslmode"] == "require"


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setattr(address, "find_spec", lambda _name: None)
    with pytest.raises(AppError, match=r"xingxi\[postgres\]"):
        address.database_settings("postgres:///xingxi")


def test_an_old_server_is_refused():
    with pytest.raises(AppError, match="runs PostgreSQL 14"):
        server.check(14, "UTF8")


@pytest.mark.parametrize(("path", "words"), [("", "must look like"), ("/xingxi", "Cannot connect")])
def test_a_command_says_it_in_one_line(tmp_path, path, words):
    url = f"postgres://ada:hunter2@127.0.0.1:{free_port()}{path}"
    line = Installation(tmp_path, XINGXI_DATABASE_URL=url).refusal("space", "list")
    assert words in line and "hunter2" not in line
