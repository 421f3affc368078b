import threading
import warnings
import webbrowser
from argparse import SUPPRESS, ArgumentParser
from collections.abc import Callable
from functools import partial
from typing import Any

from django.conf import settings

from spaces.db.loss import has_held_data
from spaces.jobs import worker
from spaces.lib import web_address
from spaces.lib.command import ProductCommand
from spaces.lib.errors import AppError
from spaces.lib.folder import data_folder
from spaces.lib.shell import command
from spaces.services import purge_deleted_spaces
from xingxi.accounts import adoption, services
from xingxi.importing import uploads
from xingxi.importing.sync import supervisor
from xingxi.ops import workers
from xingxi.ops.server import address
from xingxi.ops.server.lifetime import Lifetime
from xingxi.ops.server.residence import Residence

CLAIM_SECONDS = 5


class Command(ProductCommand):
    help = "Serve the pages on 127.0.0.1, and open them. It takes the place of the background server."
    acts_as_a_person = False
    upgrade: Callable[[], None] | None = None

    def add_arguments(self, parser: ArgumentParser) -> None:
        address.add_port_option(parser)
        parser.add_argument("--no-browser", action="store_true", help="do not open the sign-in link")
        parser.add_argument(
            "--host", metavar="ADDRESS", type=address.parse_host, help="on a team server, listen on this address"
        )
        parser.add_argument("--background", action="store_true", help=SUPPRESS)

    def starts_an_installation(self, options: dict[str, Any]) -> bool:
        return True

    def defers(self, upgrade: Callable[[], None], options: dict[str, Any]) -> bool:
        """It becomes the folder's server first, so that hooks know to leave their turns in the spool."""
        self.upgrade = upgrade if has_held_data(data_folder()) else None
        return bool(self.upgrade)

    def handle(self, *_args: Any, host: str | None, port: int | None, background: bool, **options: Any) -> None:
        if host and not settings.PUBLIC_URL:
            raise AppError("--host is for a team server, which has accounts. Set XINGXI_PUBLIC_URL first.")
        residence = Residence(is_background=background)
        residence.is_upgrading = bool(self.upgrade)
        workers.stop_at_signals()
        if not residence.claim():
            if background:
                return
            worker.start_thread("claim", residence.claim, CLAIM_SECONDS)  # It serves beside another, until that ends.
        if background:
            Lifetime(residence).start()
        if self.upgrade:
            self.upgrade()
        residence.is_upgrading = False
        host = host or web_address.HOST
        port = address.find_free_port(port) if background else port or web_address.DEFAULT_PORT
        address.check_free(host, port)
        web_address.remember_port(port)  # The first hook may already give a link.
        residence.is_ready.set()
        purge_deleted_spaces()
        adoption.adopt_remaining()
        uploads.discard_abandoned()
        str(settings.SECRET_KEY)  # It may be in the database, which the event loop cannot read.
        workers.start_threads(is_server=True)
        supervisor.start()
        notes = [f"Listening on {host}, port {port}.", *services.list_first_steps()] if settings.PUBLIC_URL else []
        _serve_pages(host, port, partial(self.announce, residence, port, notes, options["no_browser"]))

    def announce(self, residence: Residence, port: int, notes: list[str], no_browser: bool) -> None:
        residence.url = web_address.get_url(port)
        if residence.is_background:  # Its output is a log, which must not hold the sign-in link.
            return
        link = address.build_sign_in_link(residence.url)
        self.stdout.write("\n".join([f"Data folder: {data_folder().path}", f"Sign in: {link}", *notes]))
        self.stdout.write(f"Other commands: {command('--help')}\nPress Ctrl+C to stop.")
        self.stdout.flush()
        if not (no_browser or settings.PUBLIC_URL):
            threading.Thread(target=webbrowser.open, args=[link], daemon=True).start()


def _serve_pages(host: str, port: int, on_ready: Callable[[], None]) -> None:
    # Importing daphne installs Twisted's reactor, which no other command should pay for.
    from daphne.endpoints import build_endpoint_description_strings
    from daphne.server import Server

    from xingxi.asgi import application

    class Pages(Server):  # type: ignore[misc]
        def listen_success(self, listening: Any) -> None:
            super().listen_success(listening)
            on_ready()

    # WhiteNoise serves small files with a synchronous iterator, which Django remarks on each time.
    warnings.filterwarnings("ignore", "StreamingHttpResponse must consume synchronous iterators")
    Pages(application, build_endpoint_description_strings(host, port), signal_handlers=False, verbosity=0).run()
