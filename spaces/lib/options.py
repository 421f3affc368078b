"""The options that many commands share."""

from argparse import ArgumentParser


def add_json_option(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print the result as JSON")


def add_space_option(parser: ArgumentParser) -> None:
    parser.add_argument("--space", help="a space's id or name; optional when you have only one of your own")
    add_user_option(parser)


def add_user_option(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--user", metavar="NAME", help="on a team server, act as this person, not the first administrator"
    )
