import gc
import os
import tempfile
import threading
from contextlib import nullcontext
from pathlib import Path
from unittest import mock

import pytest
from django.db import connection, connections
from django.test import Client
from hypothesis import HealthCheck, settings

from knowledge.experience import recall_log
from spaces.db import files
from spaces.lib import launch
from spaces.lib.folder import data_folder
from spaces.llm import client
from spaces.services import create_space
from tests.support import databases
from tests.support.installation import FOLDERS, HOMES, URLS, Installation, away_from_home, empty_home
from tests.support.model_server import model_server
from tests.support.team import as_team_server, make_team
from xingxi.ops import database

settings.register_profile(
    "quick", derandomize=True, database=None, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")


# As the product's commands do. At the default of 700, collecting cycles takes much of the time.
gc.set_threshold(50_000)

# A test that has a folder may start an installation in it.
DATABASE_FIXTURES = {"db", "transactional_db", "django_db_setup", "tmp_path", "tmp_path_factory"}


def pytest_collection_modifyitems(config, items):
    for item in items:
        if {"installation", "first_start"} & set(item.fixturenames):
            item.add_marker("processes")
    config.hook.pytest_deselected(items=[item for item in items if not is_wanted(item)])
    items[:] = filter(is_wanted, items)


def pytest_collection_finish():
    gc.freeze()


def is_wanted(item):
    """A long trial runs only when asked for. On PostgreSQL, so as not to repeat the rest, only what may use it runs."""
    markers = {marker.name for marker in item.iter_markers()}
    if "soak" in markers and "soak" not in item.config.option.markexpr:
        return False
    if not databases.SERVER:
        return "postgres" not in markers
    may_use_it = markers & {"postgres", "django_db"} or DATABASE_FIXTURES.intersection(item.fixturenames)
    return bool(may_use_it) and "sqlite" not in markers


@pytest.fixture(scope="session", autouse=True)
def _flush_by_deleting():
    """PostgreSQL's TRUNCATE is slow, and Django's leaves out the tables that have no model."""

    def sql_flush(*_args, **_options):
        tables = set(connection.introspection.table_names()) - {"django_migrations"}
        return ["; ".join(f"DELETE FROM {table}" for table in tables)]

    with mock.patch.object(type(connection.ops), "sql_flush", sql_flush) if databases.SERVER else nullcontext():
        yield


@pytest.fixture(scope="session")
def django_db_setup(django_db_blocker):
    """Make each worker's database as a first start does, which is far quicker than replaying the migrations."""
    name = connection.settings_dict["NAME"]
    if databases.SERVER:
        url = databases.create(name=name)
    else:
        files.create(name)
    with django_db_blocker.unblock():
        database.migrate(seed=False)
    yield
    if databases.SERVER:
        connections.close_all()
        connection.close_pool()
        databases.drop(url)


@pytest.fixture(autouse=True)
def _tidy_installations():
    older = set(URLS)
    yield
    while FOLDERS:
        launch.stop_background(FOLDERS.pop())
    for folder in set(URLS) - older:
        databases.drop(URLS.pop(folder))


@pytest.fixture(scope="session", autouse=True)
def _away_from_home():
    """For the fixtures that outlive a test, and so come before its `home`."""
    with mock.patch.dict(os.environ, away_from_home(), clear=True):
        yield


@pytest.fixture(autouse=True)
def home():
    """No test may read or write the home folder of whoever runs it."""
    with pytest.MonkeyPatch.context() as patch:
        for name, folder in empty_home().items():
            patch.setenv(name, folder)
        patch.setenv("TMPDIR", temporary := tempfile.mkdtemp(dir=HOMES))  # Hooks keep marks there.
        patch.setattr(tempfile, "tempdir", temporary)
        yield Path.home()


@pytest.fixture
def space(db):
    return create_space("Ours")


@pytest.fixture
def outsider(db):
    """A second space, which must see nothing of the first."""
    return create_space("Theirs")


@pytest.fixture
def team(db):
    return make_team()


@pytest.fixture
def team_server(db):
    """A team server's settings. `signed_in(user)` and `visitor()` are then its clients."""
    with as_team_server():
        yield


@pytest.fixture
def stranger(db):
    return Client(headers={"host": "127.0.0.1:4180"}, enforce_csrf_checks=True)


@pytest.fixture
def owner(db):
    browser = Client(headers={"host": "127.0.0.1:4180"})
    browser.get("/", {"token": data_folder().access_token()})
    return browser


@pytest.fixture
def installation(tmp_path):
    return Installation(tmp_path / "data")


@pytest.fixture
def first_start(tmp_path):
    """An installation that has never been started, and will make its samples."""
    return Installation(tmp_path / "first", XINGXI_NO_SEED="")


@pytest.fixture
def model(monkeypatch):
    """Set for this process, and for any `installation` that is asked for after it."""
    monkeypatch.setattr(client, "RETRY_PAUSES", (0, 0))
    with model_server() as server:
        monkeypatch.setenv("XINGXI_MODEL_URL", server.url)
        monkeypatch.setenv("XINGXI_MODEL", "scripted")
        monkeypatch.setenv("XINGXI_MODEL_CONTEXT", "262144")
        yield server
        for thread in threading.enumerate():
            if thread.name == "job-reply":
                thread.join(10)


@pytest.fixture(autouse=True)
def no_recalls_left_over():
    """With no worker to save them, one test's recalls would be logged in the next one's space."""
    recall_log.unsaved.clear()
