"""The edits that connect or disconnect a host, all worked out before any file is written."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from django.utils.translation import gettext as _

from mcpbridge.connect import files, record
from mcpbridge.connect.entries import AnyEntry
from mcpbridge.connect.files import Document, Write, blame_file, resolve_path
from mcpbridge.connect.record import Connection


@dataclass(frozen=True)
class FileChange:
    write: Write
    entries: list[str]


class Plan:
    def __init__(self, folder: Path) -> None:
        self.folder = folder  # for the copies of files
        self.record = record.load()
        self.documents: dict[Path, Document] = {}
        self.edited: dict[Path, list[str]] = defaultdict(list)
        self.warnings: list[str] = []

    def document(self, entry: AnyEntry) -> Document:
        if resolve_path(entry.file) not in self.documents:
            self.documents[resolve_path(entry.file)] = entry.read()
        return self.documents[resolve_path(entry.file)]

    def drop(self, connection: Connection) -> None:
        """Its entries stay until `settle`, so that a connection in its place can take them over."""
        self.record.connections.remove(connection)
        for entry in self.record.entries:
            entry.owners.discard(connection.id)

    def add(self, connection: Connection, entries: list[AnyEntry]) -> None:
        self.record.connections = sorted([*self.record.connections, connection], key=lambda each: each.id)
        for entry in entries:
            earlier = next((each for each in self.record.entries if each.place == entry.place), None)
            data = self.document(entry).data
            with blame_file(entry.file):
                found = entry.get(data)
                if not entry.put(data, earlier):
                    continue
            if not entry.is_intact(found):
                self.note_edit(entry)
                if found is not None and entry.label and entry.displaced == found:
                    self.warn(_("In %(file)s, %(entry)s replaces your own, which comes back on removal."), entry)
            entry.owners = {connection.id, *(earlier.owners if earlier else ())}
            kept = [each for each in self.record.entries if each is not earlier]
            self.record.entries = sorted([*kept, entry], key=lambda each: each.place)

    def settle(self) -> list[FileChange]:
        """Take out what no connection needs any more, and say how each file changes."""
        # From the inside out, and frames before a version, since each goes only once the rest has.
        for entry in sorted(self.record.entries, key=lambda each: (-len(each.place[1]), each.kind)):
            if not entry.owners:
                self.take_out(entry)
        self.record.entries = [entry for entry in self.record.entries if entry.owners]
        in_use = {resolve_path(entry.file) for entry in self.record.entries}
        writes = {
            path: self.kept(path, document) if path in in_use else self.released(path, document)
            for path, document in self.documents.items()
        }
        return [FileChange(write, self.edited[path]) for path, write in writes.items() if write.after != write.before]

    def take_out(self, entry: AnyEntry) -> None:
        data = self.document(entry).data
        with blame_file(entry.file):
            found = entry.get(data)
            if not entry.take_out(data) and entry.label:
                self.warn(_("In %(file)s, %(entry)s stays, since you have edited it."), entry)
            elif entry.get(data) != found:
                self.note_edit(entry)

    def kept(self, path: Path, document: Document) -> Write:
        write = Write(document.path, document.before, document.after(), copy_to=self.folder)
        if write.after != write.before:
            self.record.originals[path] = write.copy and self.record.originals.get(path, write.copy)
            self.record.folders.update(files.find_missing_folders(path))
        return write

    def released(self, path: Path, document: Document) -> Write:
        """A file that was made goes, unless something has been added. Any other gets its own layout back."""
        after = document.after()
        if path in self.record.originals:
            copy = self.record.originals.pop(path)
            original = files.read_content(copy) if copy else None
            if not copy and (after or b"").strip() in (b"", b"{}"):
                after = None
            elif original is not None and document.is_back_to(original):
                after = original
        return Write(document.path, document.before, after, copy_to=self.folder)

    def note_edit(self, entry: AnyEntry) -> None:
        if entry.label:
            self.edited[resolve_path(entry.file)].append(entry.label)

    def warn(self, message: str, entry: AnyEntry) -> None:
        self.warnings.append(message % {"file": entry.file, "entry": entry.label})

    def carry_out(self, changes: list[FileChange]) -> None:
        in_use = {folder for entry in self.record.entries for folder in resolve_path(entry.file).parents}
        spare = self.record.folders - in_use
        self.record.folders -= spare
        writes = [change.write for change in changes]
        for file, part in self.record.parts().items():
            if part.model_dump() != record.read(file).model_dump():
                writes.append(Write(file, files.read_content(file), part.content()))
        files.write_all(writes)
        for folder in sorted(spare, reverse=True):
            files.remove_if_empty(folder)
