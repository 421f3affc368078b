import atexit
import os
import shutil
import tempfile
from uuid import uuid4

os.environ["XINGXI_DATA_DIR"] = tempfile.mkdtemp(prefix="xingxi-tests-")
atexit.register(shutil.rmtree, os.environ["XINGXI_DATA_DIR"], ignore_errors=True)
for name in ("XINGXI_MODEL_URL", "XINGXI_MODEL", "XINGXI_MODEL_CONTEXT", "XINGXI_SPACE", "XINGXI_PUBLIC_URL", "PORT"):
    os.environ.pop(name, None)
os.environ.pop("XINGXI_BACKGROUND", None)
os.environ["XINGXI_DATABASE_URL"] = os.environ.get("XINGXI_TEST_DATABASE_URL", "")

from xingxi.settings import *  # noqa: E402, F403
from xingxi.settings import DATABASES, INSTALLED_APPS, TEAM_APPS  # noqa: E402

INSTALLED_APPS = [*INSTALLED_APPS, *TEAM_APPS]  # A test can make this process a team server.
TIME_ZONE = "Asia/Shanghai"
WHITENOISE_AUTOREFRESH = True  # Otherwise each new test client lists all the static files.
if os.environ.pop("XINGXI_DATABASE_URL"):  # Each Installation names a database of its own.
    DATABASES["default"]["NAME"] = f"xingxi_test_{uuid4().hex}"
else:
    DATABASES["default"]["OPTIONS"]["init_command"] = "PRAGMA journal_mode=WAL; PRAGMA synchronous=OFF"
