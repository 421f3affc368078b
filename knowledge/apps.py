from typing import TYPE_CHECKING, Any

from django.apps import AppConfig

from changes.signals import change_confirmed

if TYPE_CHECKING:
    from changes.models import Change
    from spaces.models import Version


class KnowledgeConfig(AppConfig):
    name = "knowledge"

    def ready(self) -> None:
        from knowledge.models.source import FILE_KINDS
        from spaces.search import finders
        from spaces.text import excerpts

        change_confirmed.connect(_propose_left_out)
        excerpts.register_maker(_make_excerpt)
        finders.register("kind", "knowledge.recall.filters.find_of_kind", "|".join(FILE_KINDS))
        finders.register("folder", "knowledge.recall.filters.find_in_folder")
        finders.register("tag", "knowledge.recall.filters.find_tagged")


def _propose_left_out(change: "Change", **_more: Any) -> None:
    if change.target.record.covers.exclude(change=change).exists():  # A first change does not load the patterns.
        from knowledge.suggestions.left_out import propose_left_out

        propose_left_out(change)


def _make_excerpt(version: "Version", start: int, end: int) -> tuple["Version", int, int]:
    # Imported on use, since few commands share anything.
    from knowledge.sources.excerpts import make_excerpt
    from spaces.quotes import Quote

    excerpt = make_excerpt(Quote(version, start, end))
    return excerpt.version, excerpt.start, excerpt.end
