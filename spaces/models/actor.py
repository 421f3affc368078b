"""By what means something is done: by hand, or by an agent, the model or an import."""

from dataclasses import dataclass, replace

from django.db.models import TextChoices

from spaces.lib import limits

# Marks a person's name that came in a space's file. No account's name can hold a colon.
IMPORTED_PREFIX = "imported:"


@dataclass(frozen=True)
class Actor:
    class Kind(TextChoices):
        OWNER = "owner"  # a person's own hand, whatever their role
        AGENT = "agent"
        MODEL = "model"
        IMPORT = "import"
        XINGXI = "xingxi"

    kind: str
    name: str = ""  # what an agent calls itself, or the model's name
    key_name: str = ""  # of the agent key that let it in
    user_name: str = ""  # Read back with a stored row, which takes it from the acting person.

    @property
    def imported_name(self) -> str:
        """The person's name, if only a file vouches for it."""
        return self.user_name.removeprefix(IMPORTED_PREFIX) if self.user_name.startswith(IMPORTED_PREFIX) else ""

    def named(self, name: str) -> "Actor":
        """This actor under the name that its client gives. A bad name is tidied, not refused."""
        return replace(self, name=limits.make_storable(limits.shorten(name, limits.LABEL)) or self.name)

    @property
    def fields(self) -> dict[str, str]:
        """The columns of a model that is `Attributed`."""
        return {"actor_kind": self.kind, "actor_name": self.name, "key_name": self.key_name}


OWNER = Actor(Actor.Kind.OWNER)
AGENT = Actor(Actor.Kind.AGENT)
IMPORT = Actor(Actor.Kind.IMPORT)
