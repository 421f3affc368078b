"""What a hook has chosen to give an agent unasked, and what that agent has been given already."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

from changes.state.states import ChangeState, find_covered_passages, select_changes_touching
from knowledge.recall.holding import Holding, get_version_id, with_siblings
from knowledge.recall.items import RecallItem
from spaces.models import Addition, Space, Thread

Reason = Addition.Reason

SENTENCE_END = re.compile(r"[\n.:!?(。：！？]")
LIST_MARK = re.compile(r"^\s*(?:[-*+]|\d+[.)]) ", re.MULTILINE)


@dataclass
class Recipient:
    """One agent's context, since it was last emptied."""

    space: Space
    repository: str
    thread: Thread | None = None
    given: list[Addition] = field(default_factory=list)
    own_rules: str = ""  # what its host has given it from rules files

    @cached_property
    def _known(self) -> set[int]:
        return {each.version_id for each in self.given if each.reason != Reason.TITLE}

    def knows(self, holding: Holding) -> bool:
        """Whether it has been told something. A memory that the user has since spoken against is news again."""
        later = holding.later
        is_told = get_version_id(holding) in self._known or self.has_in_own_rules(holding)
        return is_told and (not later or later.record.current_id in self._known)

    def has_in_own_rules(self, holding: Holding) -> bool:
        """An imported rule has its file's heading before it."""
        if not (self.own_rules and isinstance(holding, RecallItem)) or holding.warning:
            return False
        heading, _colon, rest = holding.hit.text.partition(":")
        ways = [[holding.hit.text], [heading, rest]]
        return any(all(_reduce(part) in self._own_wording for part in way) for way in ways)

    @cached_property
    def _own_wording(self) -> str:
        return _reduce(self.own_rules)

    def find_news(self) -> list[ChangeState]:
        """Return the changes that have retired what it was told. It would otherwise go on believing that."""
        covered = (
            find_covered_passages(self.space, {each.version.record_id for each in self.given}) if self.given else {}
        )
        spans = ((each.version.record_id, (each.start, each.end)) for each in self.given)
        return [change for key, span in spans for change in select_changes_touching(covered, key, span)]


@dataclass(frozen=True)
class Delivery:
    query: str  # what it was chosen for
    entries: list[tuple[Reason, Holding]]

    @classmethod
    def of_news(cls, recipient: Recipient, query: str, found: Iterable[tuple[Reason, Holding]]) -> "Delivery":
        """Keep what the recipient does not know yet, once each."""
        entries = [(reason, each) for reason, holding in found for each in with_siblings(holding)]
        distinct = {get_version_id(holding): (reason, holding) for reason, holding in entries}
        return cls(query, [each for each in distinct.values() if not recipient.knows(each[1])])


def _reduce(text: str) -> str:
    """Return a text's sentences between bars, so that "use pip" is not found inside "never use pip"."""
    sentences = SENTENCE_END.split(LIST_MARK.sub("", text).casefold())
    return "|".join(["", *filter(None, ("".join(filter(str.isalnum, each)) for each in sentences)), ""])
