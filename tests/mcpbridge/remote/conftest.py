from unittest import mock

import pytest

from mcpbridge.hooks.client import team
from tests.mcpbridge.connect.conftest import _no_connections_afterwards  # noqa: F401
from tests.mcpbridge.remote.stand_in import stand_in


@pytest.fixture
def server(monkeypatch):
    for name in ("SSL_CERT_FILE", "SSL_CERT_DIR"):
        monkeypatch.delenv(name, raising=False)
    # No test is to depend on how fast this machine is.
    with mock.patch.multiple(team, ANSWER_SECONDS=60, BACKLOG_SECONDS=60), stand_in() as running:
        yield running
