import shutil

import pytest
from django.conf import settings

from mcpbridge.connect import record


@pytest.fixture(autouse=True)
def _no_connections_afterwards():
    folder, file = settings.DATA_DIR, record.locate_file()
    yield
    file.unlink(missing_ok=True)
    shutil.rmtree(folder / "host-files", ignore_errors=True)
