"""The product as its users run it: in processes of its own, on a scratch data folder."""

import asyncio
import atexit
import json
import os
import shutil
import signal
import socket
import sqlite3
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from urllib.parse import urlsplit

import mcp

from tests.support import databases

ROOT = Path(__file__).resolve().parents[2]
COMMAND = [sys.executable, str(ROOT / "manage.py")]
# These would lead `connect` to the developer's own agents.
HOST_VARIABLES = ("CLAUDE", "ANTHROPIC", "CODEX", "GEMINI", "CURSOR", "COPILOT", "OPENCODE", "QWEN", "XDG_", "APPDATA")
HOMES = tempfile.mkdtemp(prefix="xingxi-homes-")
atexit.register(shutil.rmtree, HOMES, ignore_errors=True)
# The PostgreSQL database of each data folder that has one.
URLS = {}
# The data folders in which a test may have left a background server.
FOLDERS = set()


def empty_home():
    """The variables that name a new home folder."""
    return dict.fromkeys(("HOME", "USERPROFILE"), os.path.realpath(tempfile.mkdtemp(dir=HOMES)))


def away_from_home():
    """This process's environment, with an empty home folder."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith(HOST_VARIABLES)}
    kept.pop("XINGXI_DATABASE_URL", None)
    kept.pop("PYTHONDONTWRITEBYTECODE", None)  # With it, every process would compile the source again.
    return kept | empty_home()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@dataclass
class Server:
    process: subprocess.Popen
    url: str
    sign_in_link: str


@cache
def template():
    """The name of a PostgreSQL database that is migrated already, since a copy takes far less time."""
    atexit.register(databases.drop, url := databases.create())
    Installation(Path(tempfile.mkdtemp(dir=HOMES)), XINGXI_DATABASE_URL=url).run("space", "list")
    return databases.name_of(url)


class Installation:
    """When the tests run on PostgreSQL so does this, unless its folder has an SQLite file or it is given a URL."""

    def __init__(self, folder, **env):
        self.folder, self.command = folder, COMMAND
        self.env = away_from_home() | {"XINGXI_DATA_DIR": str(folder), "XINGXI_NO_SEED": "1", "LANG": "C.UTF-8"}
        self.env |= {"XINGXI_BACKGROUND": "0", "TMPDIR": tempfile.mkdtemp(dir=HOMES), **env}
        FOLDERS.add(folder)
        self.home = Path(self.env["HOME"])
        if databases.SERVER and "XINGXI_DATABASE_URL" not in env and not (folder / "xingxi.sqlite").exists():
            is_first_start = self.env["XINGXI_NO_SEED"] != "1"
            self.use(URLS.get(folder) or databases.create(options="" if is_first_start else f"TEMPLATE {template()}"))

    def use(self, url):
        self.env["XINGXI_DATABASE_URL"] = URLS[self.folder] = url

    @contextmanager
    def holding_the_lock(self):
        with holding_the_lock(URLS.get(self.folder) or self.folder / "xingxi.sqlite"):
            yield

    def start(self, *words, **options):
        return subprocess.Popen([*self.command, *map(str, words)], env=self.env, encoding="utf-8", **options)

    def attempt(self, *words):
        command = [*self.command, *map(str, words)]
        return subprocess.run(command, env=self.env, capture_output=True, encoding="utf-8", timeout=600)

    def run(self, *words):
        done = self.attempt(*words, "--json")
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    def refusal(self, *words):
        done = self.attempt(*words)
        assert done.returncode != 0
        (line,) = done.stderr.splitlines()
        return line

    @contextmanager
    def serve(self, *options, port=None):
        """A team server listens on the port of its public address, if that is plain HTTP and no other is given."""
        public = urlsplit(self.env.get("XINGXI_PUBLIC_URL", ""))
        port = port or (public.scheme == "http" and public.port) or free_port()
        with self.start("serve", "--no-browser", "--port", port, *options, stdout=subprocess.PIPE) as process:
            try:
                link = next(line.split()[-1] for line in process.stdout if line.startswith("Sign in:"))
                wait_for_port(port)
                yield Server(process, f"http://127.0.0.1:{port}", link)
            finally:
                process.terminate()
                process.wait(10)

    def agent(self, play, *options):
        """Runs `await play(client)` against a stdio server, with the SDK's own client."""
        command, *arguments = [*self.command, "mcp", *options]
        return play_with(lambda: mcp.StdioServerParameters(command=command, args=arguments, env=self.env), play)

    def call(self, tool, **arguments):
        return self.agent(lambda client: result_of(client, tool, **arguments))


def hear_ctrl_c():
    """For `preexec_fn`: a child of a shell's background job would ignore SIGINT."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def wait_for_port(port):
    socket.create_connection(("127.0.0.1", port), timeout=10).close()


def play_with(transport, play):
    async def session():
        async with asyncio.timeout(180), mcp.Client(transport()) as client:
            return await play(client)

    # In a thread, because Playwright already runs an event loop in this one.
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(asyncio.run, session()).result()


async def result_of(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result.content[0].text
    assert json.loads(result.content[0].text) == result.structured_content
    return result.structured_content


def blank(folder, *, on_postgres=bool(databases.SERVER), **env):
    """An installation with no folder yet and, on PostgreSQL, a database with no tables: one to restore to."""
    installation = Installation(folder, XINGXI_DATABASE_URL="", **env)
    if on_postgres:
        installation.use(databases.create())
    return installation


@contextmanager
def holding_the_lock(database):
    """Holds the write lock of an SQLite file, or of the PostgreSQL database at a URL."""
    if isinstance(database, Path):
        with closing(sqlite3.connect(database)) as other:
            other.execute("BEGIN IMMEDIATE")
            yield
    else:
        from spaces.db.postgres.locking import make_lock_key

        with databases.connect(database) as other, other.transaction():
            other.execute(f"SELECT pg_advisory_xact_lock({make_lock_key('write')})")
            yield


def execute(database, statement):
    """Runs SQL on a data folder's `xingxi.sqlite`, or on the PostgreSQL database that stands in for it."""
    if url := URLS.get(database.parent):
        return databases.execute(url, statement)
    with closing(sqlite3.connect(database, timeout=20)) as connection, connection:
        return connection.execute(statement).fetchall()


def make_newer(database):
    execute(database, "INSERT INTO django_migrations (app, name, applied) VALUES ('spaces', '9999_later', '20000101')")
