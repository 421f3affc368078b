"""How two wordings of a memory differ, and how two edits of one wording combine."""

import re
from dataclasses import replace

from django.utils.safestring import SafeString
from django.utils.translation import gettext as _

from knowledge.memories.wording import Wording
from knowledge.models import Memory
from knowledge.models.lesson import Fact, Lesson, Scope
from spaces.lib.markup import diff
from spaces.lib.three_way import combine_lists, pick

CLAUSE_END = re.compile(r"(?=[\n，；]|[,;] )|(?<=[.!?])(?= )|(?<=[。！？])")


def list_differences(old: Wording, new: Wording) -> list[tuple[str, SafeString]]:
    """Each part that differs, by its label."""
    before = _split_wording(old)
    after = _split_wording(new)
    return [(label, diff(text, after[label])) for label, text in before.items() if text != after[label]]


def _split_wording(wording: Wording) -> dict[str, str]:
    lesson = wording.lesson
    return {
        _("Title"): wording.title,
        _("Kind"): str(Memory.Kind(wording.kind).label),
        _("Text"): "\n".join(f"{fact.label}: {fact.text}" for fact in lesson.facts) or wording.body,
        _("Repository"): lesson.scope.repository,
        _("Project"): lesson.scope.project,
        _("Module"): lesson.scope.module,
        _("Files"): "\n".join(lesson.references),
        _("Tags"): ", ".join(lesson.tags),
    }


def combine(base: Wording, mine: Wording, theirs: Wording) -> Wording:
    """Combine two edits of `base`. Mine is taken only where both changed the same clause or field."""
    sides = (base, mine, theirs)
    lessons = [side.lesson for side in sides]
    scopes = [lesson.scope for lesson in lessons]
    scope = Scope(
        pick(*(each.repository for each in scopes)),
        pick(*(each.project for each in scopes)),
        pick(*(each.module for each in scopes)),
        combine_lists(*(each.files for each in scopes)),
    )
    body, facts = _combine_text(sides)
    tags = combine_lists(*(each.tags for each in lessons))
    lesson = replace(theirs.lesson, facts=facts, tags=tags, scope=scope)
    title = pick(*(side.title for side in sides))
    kind = pick(*(side.kind for side in sides))
    return Wording(title, body, kind, lesson.extras)


def _combine_text(sides: tuple[Wording, Wording, Wording]) -> tuple[str, list[Fact]]:
    """Return the combined body and facts. Where an edit turned one into the other, they have no lines in common."""
    facts = [side.lesson.facts for side in sides]
    if all(facts):
        lesson = Lesson(combine_lists(*facts))
        return lesson.body, lesson.facts
    if not any(facts):
        return "".join(combine_lists(*(_cut_into_clauses(side.body) for side in sides))).removeprefix("\n"), []
    return pick(*((side.body, side.lesson.facts) for side in sides))


def _cut_into_clauses(body: str) -> list[str]:
    """Each piece begins with the comma, space or line break before it, so that any order of them reads rightly."""
    return [piece for piece in CLAUSE_END.split(f"\n{body}") if piece]
