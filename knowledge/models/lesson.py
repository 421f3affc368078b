"""What an experience holds beside its title: typed facts, tags, a scope and artifacts."""

from dataclasses import asdict, dataclass, field
from typing import Any

from django.db.models import TextChoices
from django.utils.translation import gettext_lazy as _

from spaces.lib import limits, validation

KINDS = ("experience", "rule", "workflow", "decision")
BINDING_KINDS = KINDS[1:]


class FactType(TextChoices):
    OBSERVATION = "observation", _("Observation")
    DECISION = "decision", _("Decision")
    CONSTRAINT = "constraint", _("Constraint")
    RULE = "rule", _("Rule")
    EVIDENCE = "evidence", _("Evidence")
    ACTION = "action", _("Action")
    OUTCOME = "outcome", _("Outcome")


@dataclass(frozen=True)
class Fact:
    type: str
    text: str

    @property
    def label(self) -> str:
        return str(FactType(self.type).label)


@dataclass(frozen=True)
class Scope:
    repository: str = ""
    project: str = ""
    module: str = ""
    files: list[str] = field(default_factory=list)

    def checked(self) -> "Scope":
        names = (self.repository, self.project, self.module)
        repository, project, module = (
            validation.check_line(n, _("The scope"), limits.TITLE, required=False) for n in names
        )
        paths = [path.replace("\\", "/").removeprefix("./") for path in self.files]
        return Scope(repository, project, module, validation.check_lines(paths, _("The files"), limits.REFERENCE))

    @property
    def names(self) -> list[str]:
        return [name for name in (self.repository, self.project, self.module) if name]


@dataclass(frozen=True)
class Lesson:
    facts: list[Fact] = field(default_factory=list)
    tags: list[str] = field(default_factory=list)
    scope: Scope = field(default_factory=Scope)
    artifacts: list[dict[str, str]] = field(default_factory=list)

    @classmethod
    def of(cls, details: dict[str, Any]) -> "Lesson":
        stored = details.get("lesson", {})
        facts = [Fact(**fact) for fact in stored.get("facts", [])]
        return cls(facts, stored.get("tags", []), Scope(**stored.get("scope", {})), stored.get("artifacts", []))

    def checked(self) -> "Lesson":
        facts = [Fact(fact.type, fact.text.strip()) for fact in self.facts if fact.text.strip()]
        validation.check_count(facts, _("The facts"))
        for artifact in validation.check_count(self.artifacts, _("The artifacts")):
            validation.check_lines(list(artifact.values()), _("The artifacts"), limits.REFERENCE)
        tags = validation.check_lines(self.tags, _("The tags"), limits.LABEL)
        return Lesson(facts, tags, self.scope.checked(), self.artifacts)

    @property
    def extras(self) -> dict[str, Any]:
        return {} if self == Lesson() else {"lesson": asdict(self)}

    @property
    def body(self) -> str:
        return "\n\n".join(fact.text for fact in self.facts)

    @property
    def keywords(self) -> str:
        return "\n".join(self.tags)

    @property
    def references(self) -> list[str]:
        return list(dict.fromkeys([*self.scope.files, *(artifact["contentRef"] for artifact in self.artifacts)]))
