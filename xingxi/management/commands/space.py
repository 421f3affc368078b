from argparse import ArgumentParser
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from spaces.lib.command import ProductCommand
from spaces.lib.new_file import new_private_file
from spaces.lib.options import add_json_option, add_user_option
from spaces.models import Space
from spaces.services import create_space, owned_space

if TYPE_CHECKING:  # These are slow to import, and `create` and `list` do without.
    from xingxi.transfer.contents import Note
    from xingxi.transfer.importer import ImportedSpace


class Command(ProductCommand):
    help = "Create, list, export or import spaces."

    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        create = actions.add_parser("create", help="create a space")
        create.add_argument("name")
        create.add_argument(
            "--kind", choices=Space.Kind.values, default=Space.Kind.WORK.value, help="work (the default) or companion"
        )
        create.add_argument("--description", default="", help="what it is for; agents see this")
        add_json_option(create)
        add_json_option(actions.add_parser("list", help="list the spaces"))
        give = actions.add_parser("export", help="write one whole space to a file, for another installation")
        give.add_argument("--space", help="a space's id or name; optional when you have only one of your own")
        give.add_argument("--to", type=Path, required=True, metavar="FILE", help="a new file")
        add_json_option(give)
        take = actions.add_parser("import", help="import such a file, or the original Xingxi's database or backup")
        take.add_argument("file", type=Path)
        take.add_argument("--name", help="what to call the space here")
        take.add_argument("--space", help="the id or name of one space in the file; by default, all of them")
        add_json_option(take)
        for action in actions.choices.values():
            add_user_option(action)

    def starts_an_installation(self, options: dict[str, Any]) -> bool:
        return options["action"] in ("create", "import")

    def handle(self, *_args: Any, **options: Any) -> None:
        if options["action"] == "create":
            space = create_space(options["name"], options["kind"], options["description"])
            self.report(options, _describe(space), [f"Created {space.name} ({space.uuid})."])
            return
        if options["action"] == "export":
            self.export_file(options)
            return
        if options["action"] == "import":
            self.import_file(options)
            return
        spaces = Space.objects.all()
        lines = [f"{space.uuid}  {space.kind:9}  {space.name}" for space in spaces]
        self.report(options, {"spaces": list(map(_describe, spaces))}, lines or ["There are no spaces yet."])

    def export_file(self, options: dict[str, Any]) -> None:
        from xingxi.transfer.spacefile import exporter

        space = owned_space(options["space"])
        path = options["to"].expanduser().absolute()
        with new_private_file(path) as file:
            exporter.write(space, file)
        self.report(options, _describe(space) | {"path": str(path)}, [f"Exported {space.name} to {path}."])

    def import_file(self, options: dict[str, Any]) -> None:
        from xingxi.transfer import formats
        from xingxi.transfer.importer import import_spaces

        file = formats.read(options["file"].expanduser().resolve())
        arrivals = import_spaces(file, only=options["space"], name=options["name"])
        spaces = [
            _describe(each.space) | {"added": each.is_new, **each.counts, "notes": list(map(asdict, each.notes))}
            for each in arrivals
        ]
        lines = [line for each in arrivals for line in _format_arrival(each)] + list(map(_format_note, file.notes))
        self.report(
            options, _describe(arrivals[0].space) | {"spaces": spaces, "notes": list(map(asdict, file.notes))}, lines
        )


def _format_arrival(arrival: "ImportedSpace") -> list[str]:
    space = f"{arrival.space.name} ({arrival.space.uuid})"
    if not arrival.is_new:
        return [f"{space} is here already, and was left as it is. With another --name, it is imported as a copy."]
    counts = [f"  {name}: {count:,}" for name, count in arrival.counts.items() if count]
    return [f"Imported {space}.", *counts, *(f"  {_format_note(note)}" for note in arrival.notes)]


def _format_note(note: "Note") -> str:
    return f"Note on {note.item}: {note.reason}"


def _describe(space: Space) -> dict[str, str]:
    return {"id": str(space.uuid), "name": space.name, "kind": space.kind}
