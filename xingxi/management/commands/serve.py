import errno
import socket
import threading
import warnings
import webbrowser
from argparse import ArgumentParser
from functools import partial
from typing import Any

from django.conf import settings

from spaces.lib.command import ProductCommand
from spaces.lib.errors import AppError
from spaces.lib.folder import data_folder
from spaces.lib.shell import command
from spaces.services import purge_deleted_spaces
from xingxi.accounts import adoption, services
from xingxi.importing import uploads
from xingxi.importing.sync import supervisor
from xingxi.ops import address, background


class Command(ProductCommand):
    help = "Serve the pages on 127.0.0.1, and open them."
    acts_as_a_person = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        address.add_port_option(parser)
        parser.add_argument("--no-browser", action="store_true", help="do not open the sign-in link")
        parser.add_argument(
            "--host", metavar="ADDRESS", type=address.parse_host, help="on a team server, listen on this address"
        )

    def starts_an_installation(self, options: dict[str, Any]) -> bool:
        return True

    def handle(self, *_args: Any, host: str | None, port: int, no_browser: bool, **_options: Any) -> None:
        if host and not settings.PUBLIC_URL:
            raise AppError("--host is for a team server, which has accounts. Set XINGXI_PUBLIC_URL first.")
        host = host or address.HOST

        # Importing daphne installs Twisted's reactor, which no other command should pay for.
        from daphne.endpoints import build_endpoint_description_strings
        from daphne.server import Server

        from xingxi.asgi import application

        _check_free(host, port)
        purge_deleted_spaces()
        adoption.adopt_remaining()
        uploads.discard_abandoned()
        str(settings.SECRET_KEY)  # It may be in the database, which the event loop cannot read.
        background.start_threads()
        background.stop_at_signals()
        supervisor.start()
        # WhiteNoise serves small files with a synchronous iterator, which Django remarks on each time.
        warnings.filterwarnings("ignore", "StreamingHttpResponse must consume synchronous iterators")
        endpoints = build_endpoint_description_strings(host, port)
        notes = [f"Listening on {host}, port {port}.", *services.list_first_steps()] if settings.PUBLIC_URL else []
        announce = partial(self.announce, port, notes, no_browser or bool(settings.PUBLIC_URL))
        Server(application, endpoints, signal_handlers=False, verbosity=0, ready_callable=announce).run()

    def announce(self, port: int, notes: list[str], no_browser: bool) -> None:
        address.remember_port(port)
        link = address.build_sign_in_link(port)
        self.stdout.write("\n".join([f"Data folder: {data_folder().path}", f"Sign in: {link}", *notes]))
        self.stdout.write(f"Other commands: {command('--help')}\nPress Ctrl+C to stop.")
        self.stdout.flush()
        if not no_browser:
            threading.Thread(target=webbrowser.open, args=[link], daemon=True).start()


def _check_free(host: str, port: int) -> None:
    try:
        socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except OSError as error:
        if error.errno in (errno.EADDRNOTAVAIL, errno.EAFNOSUPPORT):
            raise AppError(f"{host} is not an address of this machine. Choose another --host.") from error
        raise AppError(
            f"Port {port} is in use or not allowed. If Xingxi is running, use `{command('open')}`; "
            "else choose a --port."
        ) from error
