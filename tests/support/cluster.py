"""A throw-away PostgreSQL server on loopback.

usage: python -m tests.support.cluster COMMAND...   runs the command with XINGXI_TEST_DATABASE_URL set to one
"""

import os
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psycopg

# Autovacuum sees none of a test's uncommitted rows, so it would have every query planned for empty tables.
FAST = ("fsync=off", "full_page_writes=off", "autovacuum=off")
# PostgreSQL refuses to run as root.
AS_USER = {"user": "postgres", "group": "postgres", "extra_groups": []} if os.geteuid() == 0 else {}


def program(name):
    """Debian keeps the server's programs off the PATH."""
    debian = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"))
    if not (found := shutil.which(name) or (debian and debian[-1])):
        sys.exit("This needs PostgreSQL 15 or later installed.")
    return found


class Cluster:
    def __init__(self, folder, settings):
        with socket.create_server(("127.0.0.1", 0)) as listener:
            port = listener.getsockname()[1]
        self.folder, password = folder, secrets.token_hex()
        self.url = f"postgres://xingxi:{password}@127.0.0.1:{port}/postgres"
        self.settings = [f"port={port}", "listen_addresses=127.0.0.1", "unix_socket_directories=", *settings]
        (folder / "password").write_text(password)
        for path in (folder, folder / "password") if AS_USER else ():
            shutil.chown(path, AS_USER["user"])
        # A locale that orders text as a dictionary does, like that of most servers.
        locale = ["--encoding=UTF8", "--locale=C", "--locale-provider=icu", "--icu-locale=en-US"]
        account = ["--username=xingxi", "--pwfile=password", "--auth=scram-sha-256"]
        command = [program("initdb"), "data", "--no-sync", *locale, *account]
        subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL, **AS_USER)

    def start(self):
        """Tries again while the processes of a server that was killed are still going."""
        command, self.process = [program("postgres"), "-D", "data", *(f"--{each}" for each in self.settings)], None
        for _attempt in range(600):
            if not self.process or self.process.poll() is not None:
                with (self.folder / "log").open("ab") as log:
                    self.process = subprocess.Popen(command, cwd=self.folder, stdout=log, stderr=log, **AS_USER)
            with suppress(psycopg.OperationalError):
                return psycopg.connect(self.url).close()
            time.sleep(0.1)
        raise RuntimeError((self.folder / "log").read_text()[-2000:])

    def stop(self):
        self.process.send_signal(signal.SIGINT)
        self.process.wait(60)

    def kill(self):
        """Ends the server and each of its children with no warning. Linux only."""
        pid = self.process.pid
        self.process.send_signal(signal.SIGSTOP)
        for child in Path(f"/proc/{pid}/task/{pid}/children").read_text().split():
            os.kill(int(child), signal.SIGKILL)
        self.process.kill()
        self.process.wait()


@contextmanager
def running(settings=FAST):
    # The tests' own temporary folder is private, and PostgreSQL may run as another user.
    with tempfile.TemporaryDirectory(prefix="xingxi-postgres-", dir="/tmp" if AS_USER else None) as folder:
        cluster = Cluster(Path(folder), settings)
        cluster.start()
        try:
            yield cluster
        finally:
            cluster.stop()


if __name__ == "__main__":
    with running([*FAST, "max_connections=300"]) as server:
        sys.exit(subprocess.call(sys.argv[1:], env=os.environ | {"XINGXI_TEST_DATABASE_URL": server.url}))
