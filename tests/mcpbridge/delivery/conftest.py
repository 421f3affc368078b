import pytest

from tests.support.clones import commit, git


@pytest.fixture
def clone(tmp_path):
    git(tmp_path, "init", "--initial-branch=main", "shop")
    commit(tmp_path / "shop", {"ledger/export.py": "print('the ledger')\n"})
    return tmp_path / "shop"
