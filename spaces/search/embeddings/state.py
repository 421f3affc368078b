"""Whether embeddings are on, and how far they have got. It imports nothing heavy."""

from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any

from django.db.models import Max, QuerySet, Sum
from django.utils.translation import gettext as _

from spaces import preferences
from spaces.lib.shell import install_embeddings
from spaces.models import Partition, Vector

# Small, permissively licensed, and trained so that a sentence and its translation land together.
DEFAULT_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
# The cosine from which an embedding alone makes a match.
SIMILAR = 0.35


@dataclass(frozen=True)
class Choice:
    model: str  # a name on Hugging Face, or a folder
    is_folder: bool
    generation: str  # new at each switching on, so that every process drops what it has cached


def get_choice() -> Choice | None:
    return Choice(**stored) if (stored := preferences.get("semantic")) else None


def missing_extra() -> str:
    if find_spec("fastembed"):
        return ""
    return _("Embeddings need an extra package. Run `%(command)s`, then restart.") % {"command": install_embeddings()}


def get_fault() -> str:
    return missing_extra() or str(preferences.get("semantic_fault").get("message", ""))


def note_fault(message: str) -> None:
    """Record why the model failed. This holds until embeddings are switched on again, so that no recall retries it."""
    preferences.put("semantic_fault", {"message": message})


def embedded_up_to() -> int:
    """The key of the last embedded passage.

    Passages are embedded in the order of their keys, and none is passed over, so one number marks the place.
    """
    return int(Vector.objects.aggregate(last=Max("pk", default=0))["last"])


def unchecked() -> "QuerySet[Vector, int]":
    """The keys of the vectors that an earlier release stored, in the order in which they are checked."""
    return Vector.objects.filter(windows=None).order_by("pk").values_list("pk", flat=True)


def get_status() -> dict[str, Any]:
    choice = get_choice()
    return {
        "enabled": bool(choice),
        "model": choice and choice.model,
        "embedded": Vector.objects.count(),
        "unchecked": unchecked().count(),
        "passages": Partition.objects.aggregate(total=Sum("passage_count", default=0))["total"],
        "error": (choice and get_fault()) or None,
    }
