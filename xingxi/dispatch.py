"""Runs a command: sets Django up, prepares the data, and words a failure in one line."""

import gc
import io
import os
import sys
from typing import Any

import django
from django.core.exceptions import ImproperlyConfigured
from django.core.management import CommandError, execute_from_command_line, get_commands, load_command_class
from django.db import DatabaseError

from spaces.db.faults import storage_error
from spaces.db.sqlite import wal
from spaces.lib import installation, quoting, shell
from spaces.lib.acting import Person, acting_as
from spaces.lib.command import CONTROL_CHARACTERS, ProductCommand
from spaces.lib.errors import AppError
from spaces.lib.folder import data_folder


def run() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "xingxi.settings"
    # At the default of 700, collecting cycles takes much of a start-up and of an import.
    gc.set_threshold(50_000)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # A legacy console cannot show every character.
    try:
        _dispatch(sys.argv)
    except (AppError, ImproperlyConfigured, OSError) as error:
        sys.exit(" ".join(str(error).split()).translate(CONTROL_CHARACTERS))
    except DatabaseError as error:
        sys.exit(str(storage_error(error)))
    except KeyboardInterrupt:
        sys.exit(130)
    finally:
        wal.checkpoint_at_exit()


def _dispatch(argv: list[str]) -> None:
    name = argv[1] if len(argv) > 1 else "help"
    if installation.IS_CHECKOUT and name in ("makemigrations", "makemessages", "shell", "check", "sqlmigrate"):
        execute_from_command_line(argv)
        return
    django.setup()
    if name in ("help", "-h", "--help"):
        print(_usage(quoting.join(*shell.program())))
    elif name == "--version":
        print(installation.VERSION)
    elif name in product_commands():
        _run_command(load(name), argv)
    else:
        raise AppError(f"There is no command {name!r}. The commands are: {', '.join(product_commands())}.")


def _run_command(command: ProductCommand, argv: list[str]) -> None:
    parser = command.create_parser(argv[0], argv[1])
    try:
        options = vars(parser.parse_args(argv[2:]))
    except CommandError as error:
        raise AppError(f"{error}. See `{shell.command(argv[1], '--help')}`.") from error
    if command.needs_data(options):
        _open_data(command, options)
    gc.freeze()  # What is loaded by now stays, and need not be scanned again.
    with acting_as(_choose_person(command, options)):
        command.execute(**options)


def _open_data(command: ProductCommand, options: dict[str, Any]) -> None:
    from xingxi.ops import laptop, startup  # Models can be imported only after django.setup().

    if not command.starts_an_installation(options):
        laptop.refuse_to_start_by_accident(data_folder())
    if file := startup.find_unused_database(data_folder()):
        print("Warning:", startup.TWO_DATABASES.format(file=file), startup.CHOOSE_A_DATABASE, file=sys.stderr)
    if not (startup.is_migration_due() and command.defers(startup.prepare, options)):
        startup.prepare()


def _choose_person(command: ProductCommand, options: dict[str, Any]) -> Person | None:
    from spaces import people

    return people.for_command(options.get("user")) if command.acts_as_a_person else None


def product_commands() -> list[str]:
    return sorted(name for name, app in get_commands().items() if app in ("xingxi", "mcpbridge"))


def load(name: str) -> ProductCommand:
    command = load_command_class(get_commands()[name], name)
    assert isinstance(command, ProductCommand)
    return command


def _usage(program: str) -> str:
    rows = [f"  {name:10}{load(name).help}" for name in product_commands()]
    return "\n".join([f"usage: {program} COMMAND [--help]", "", *rows])
