"""`make test-real` runs these. The programs are others', so they get no network but loopback."""

from pathlib import Path

import pytest

from spaces.lib import launch
from tests.real.scripted_model import ScriptedModel
from tests.support.clones import commit, git
from tests.support.installation import Installation


@pytest.fixture(autouse=True, scope="session")
def _loopback_only():
    addressed = {line.split()[0] for line in Path("/proc/net/route").read_text().splitlines()[1:]}
    if addressed - {"lo"}:
        pytest.exit("Run these with `make test-real`, which takes the network away.")


@pytest.fixture
def scripted():
    with ScriptedModel() as model:
        yield model


@pytest.fixture
def desk(tmp_path):
    """A person's computer, with two repositories."""
    desk = Installation(tmp_path / "data", XINGXI_BACKGROUND="")
    desk.run("space", "create", "Work")
    for name in ("shop", "blog"):
        git(tmp_path, "init", name)
        commit(tmp_path / name, {"till.py": "total = 0\n"})
    yield desk
    launch.stop(desk.folder)
