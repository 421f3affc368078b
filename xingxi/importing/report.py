from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from django.utils.translation import gettext_lazy as _

from spaces.db.schema import NewerError
from spaces.lib.errors import AppError
from spaces.transactions import SpaceDeletedError
from xingxi.importing.inputs.files import RefusedError

LABELS = {
    "sources": _("Sources"),
    "replaced": _("Of those, new versions of a file"),
    "attachments": _("Of those, chat attachments"),
    "moved": _("Files renamed or moved"),
    "gone": _("Files gone"),
    "returned": _("Files that came back"),
    "sessions": _("Conversations"),
    "messages": _("Messages"),
    "mended": _("Stored before, and now mended"),
    "erased": _("Turns erased as repeats, private or not yours"),
    "memories": _("Memories to review"),
    "relations": _("Relations to review"),
    "masked": _("Credentials masked"),
    "unchanged": _("Left as they were"),
}


@dataclass(frozen=True)
class Options:
    dry_run: bool = False
    mask_credentials: bool = True
    restore_deleted: bool = False
    encoding: str = ""


@dataclass
class Report:
    sources: int = 0
    replaced: int = 0
    attachments: int = 0
    moved: int = 0
    gone: int = 0
    returned: int = 0
    sessions: int = 0
    messages: int = 0
    mended: int = 0
    erased: int = 0
    memories: int = 0
    relations: int = 0
    masked: int = 0
    unchanged: int = 0
    skipped: list[dict[str, str]] = field(default_factory=list)
    replacing: list[str] = field(default_factory=list)
    moving: list[dict[str, str]] = field(default_factory=list)
    retiring: list[str] = field(default_factory=list)
    refused: list[str] = field(default_factory=list)
    guessed: list[dict[str, str]] = field(default_factory=list)

    def skip(self, path: str, reason: object) -> None:
        self.skipped.append({"path": path, "reason": str(reason)})

    def refuse(self, path: str, reason: object) -> None:
        """Skip something that is past a limit, or unsafe to open. This makes the command fail."""
        self.skip(path, reason)
        self.refused.append(f"{path}: {reason}")

    @contextmanager
    def skipping_on_error(self, path: str) -> Iterator[None]:
        try:
            yield
        except (NewerError, SpaceDeletedError):
            raise  # These are not about one item.
        except RefusedError as error:
            self.refuse(path, error)
        except AppError as error:
            self.skip(path, error)

    def guess(self, path: str, encoding: str) -> None:
        self.guessed.append({"path": path, "encoding": encoding})

    @property
    def counts(self) -> list[tuple[str, int]]:
        return [(str(label), count) for name, label in LABELS.items() if (count := getattr(self, name))]

    @property
    def adds_anything(self) -> bool:
        return bool(self.sources or self.messages)

    @property
    def changes_anything(self) -> bool:
        return self.adds_anything or bool(self.moved or self.gone or self.returned or self.mended or self.erased)


def paths_by(key: str, rows: Iterable[dict[str, str]]) -> dict[str, list[str]]:
    """The paths of skips by their reason, or of guesses by their encoding. The rarest come first."""
    groups = defaultdict(list)
    for row in rows:
        groups[row[key]].append(row["path"])
    return dict(sorted(groups.items(), key=lambda group: len(group[1])))
