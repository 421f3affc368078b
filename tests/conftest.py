import pytest
from django.test import Client
from hypothesis import HealthCheck, settings

from spaces.services import create_space
from tests.installation import Installation
from xingxi.lib.folder import data_folder

settings.register_profile(
    "quick", derandomize=True, database=None, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")


@pytest.fixture
def space(db):
    return create_space("Ours")


@pytest.fixture
def outsider(db):
    """A second space, which must see nothing of the first."""
    return create_space("Theirs")


@pytest.fixture
def stranger(db):
    return Client(headers={"host": "127.0.0.1:4180"}, enforce_csrf_checks=True)


@pytest.fixture
def owner(db):
    client = Client(headers={"host": "127.0.0.1:4180"})
    client.get("/", {"token": data_folder().access_token()})
    return client


@pytest.fixture
def installation(tmp_path):
    return Installation(tmp_path / "data")
