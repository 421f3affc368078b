from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from rich.console import Console
from rich.progress import DownloadColumn, Progress, ProgressColumn

from spaces.lib import launch
from spaces.lib.acting import unrestricted
from spaces.lib.command import ProductCommand
from spaces.lib.folder import data_folder
from spaces.lib.options import add_json_option
from spaces.search.embeddings import indexer, queries, state
from xingxi.ops.server.status import START_SECONDS


class Command(ProductCommand):
    help = "Switch local embeddings on or off, or show their progress."
    acts_as_a_person = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        enable = actions.add_parser("enable", help="get the model, and embed what is stored")
        source = enable.add_mutually_exclusive_group()
        source.add_argument("--model", default="", help=f"a name on Hugging Face (default: {state.DEFAULT_MODEL})")
        source.add_argument(
            "--folder", default="", help="a folder with the default model, or with model.onnx and its tokenizer"
        )
        enable.add_argument("--no-wait", action="store_true", help="leave the embedding to the server")
        actions.add_parser("disable", help="switch them off, and delete the vectors")
        actions.add_parser("status", help="show the model and the progress")
        for action in actions.choices.values():
            add_json_option(action)

    @unrestricted()
    def handle(self, *_args: Any, **options: Any) -> None:
        if options["action"] == "disable":
            indexer.disable()
        elif options["action"] == "enable":
            self.enable(options["model"], options["folder"])
            if not options["no_wait"]:
                self.fill()
            _hand_to_server()
        status = state.get_status()
        progress = "On, with {model}: {embedded:,} of {passages:,} passages embedded.".format_map(status)
        if status["previous"]:
            progress += " Until all are, recall uses the earlier vectors, of {previous}.".format_map(status)
        lines = [progress, status["error"] or ""] if status["enabled"] else ["Off: recall uses keywords alone."]
        self.report(options, status, list(filter(None, lines)))

    def enable(self, model: str, folder: str) -> None:
        with _progress_bar(DownloadColumn()) as bar:
            task = bar.add_task("Getting the model", total=None)
            indexer.enable(
                model, folder, report=lambda done, total: bar.update(task, completed=done, total=total or None)
            )

    def fill(self) -> None:
        status = state.get_status()
        with _progress_bar() as bar:
            task = bar.add_task("Embedding", total=status["passages"], completed=status["embedded"])
            for count in indexer.embed_all():
                bar.advance(task, count)


def _progress_bar(*more: ProgressColumn) -> Progress:
    console = Console(stderr=True)
    columns = (*Progress.get_default_columns(), *more)
    return Progress(*columns, console=console, transient=True, disable=not console.is_terminal)


def _hand_to_server() -> None:
    """Have the server load the model, so that the next hook uses it."""
    if launch.is_allowed() and not settings.PUBLIC_URL:
        launch.start(data_folder().path, START_SECONDS)
    queries.load_in_server()
