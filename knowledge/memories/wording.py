"""What one version of a memory says."""

import hashlib
from dataclasses import dataclass, field
from typing import Any

from django.utils.translation import gettext as _

from knowledge.memories import wikilinks
from knowledge.models import Memory
from knowledge.models.lesson import Lesson
from spaces.lib import limits, repositories, validation
from spaces.lib.errors import AppError


@dataclass(frozen=True)
class Wording:
    title: str
    body: str
    kind: str
    extras: dict[str, Any] = field(default_factory=dict)

    def checked(self) -> "Wording":
        if self.kind not in Memory.Kind.values:
            raise AppError(_("The kind must be one of: %(kinds)s.") % {"kinds": ", ".join(Memory.Kind.values)})
        title = validation.check_line(self.title, _("The title"), limits.TITLE)
        body = validation.check_text(self.body, _("The memory"), limits.MEMORY_BODY).strip()
        return Wording(title, body, self.kind, self.extras)

    @property
    def details(self) -> dict[str, Any]:
        return {**self.extras, "kind": self.kind}

    @property
    def lesson(self) -> Lesson:
        return Lesson.of(self.extras)

    @property
    def reach(self) -> tuple[str, str]:
        """How a lesson binds, and where: its kind and its repository."""
        return self.kind, repositories.identify(self.lesson.scope.repository)

    @property
    def digest(self) -> str:
        return hash_wording(self.title, self.body)


def hash_wording(title: str, body: str) -> str:
    return hashlib.sha256(f"{wikilinks.make_title_key(title)}\n{' '.join(body.split())}".encode()).hexdigest()
