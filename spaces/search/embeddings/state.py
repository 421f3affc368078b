"""Whether embeddings are on, and how far they have got. It imports nothing heavy."""

from dataclasses import asdict, dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from django.db.models import Sum
from django.utils.translation import gettext as _

from spaces import preferences
from spaces.lib.shell import install_extra
from spaces.models import Embedding, Partition

# Small, permissively licensed, and trained on Chinese, English and code.
DEFAULT_MODEL = "ibm-granite/granite-embedding-97m-multilingual-r2"
# The cosine, above its model's baseline, from which an embedding alone makes a match.
SIMILAR = 0.35


@dataclass(frozen=True)
class Choice:
    model: str  # a name on Hugging Face, or a folder
    is_folder: bool
    generation: str  # new at each switching on, and stored with each vector
    # These two are its `Model`'s, kept here for a process that does not load it.
    baseline: float = 0.0
    scale: int = 254

    @property
    def is_onnx(self) -> bool:
        if not self.is_folder:
            return self.model != DEFAULT_MODEL
        has_onnx = any(Path(self.model, name).exists() for name in ("model.onnx", "onnx/model.onnx"))
        return has_onnx or not Path(self.model, "model.safetensors").exists()


def list_choices() -> list[Choice]:
    """Return the chosen model and then, until all is embedded with that, the one before it."""
    stored = preferences.get("semantic")
    previous = stored.pop("previous", None)
    return [Choice(**each) for each in (stored, previous) if each]


def save_choices(chosen: Choice, previous: Choice | None = None) -> None:
    preferences.put("semantic", asdict(chosen) | ({"previous": asdict(previous)} if previous else {}))


def get_choice() -> Choice | None:
    """Return the model that searches use."""
    return choices[-1] if (choices := list_choices()) else None


def explain_missing_extra(choice: Choice) -> str:
    if not choice.is_onnx or find_spec("fastembed"):
        return ""
    message = _("An ONNX model needs an extra package. Use the default model, or run `%(command)s` and restart.")
    return message % {"command": install_extra("semantic")}


def get_fault() -> str:
    return str(preferences.get("semantic_fault").get("message", ""))


def note_fault(message: str) -> None:
    """Record why the model failed. This holds until embeddings are switched on again, so that no recall retries it."""
    preferences.put("semantic_fault", {"message": message})


def get_status() -> dict[str, Any]:
    chosen, previous, *_none = [*list_choices(), None, None]
    embedded = Embedding.objects.filter(generation=chosen.generation).count() if chosen else 0
    passages = Partition.objects.aggregate(total=Sum("passage_count", default=0))["total"]
    return {
        "enabled": bool(chosen),
        "model": chosen and chosen.model,
        "previous": previous and previous.model,
        "embedded": embedded,
        "unchecked": max(passages - embedded, 0) if previous else 0,
        "passages": passages,
        "error": (chosen and (explain_missing_extra(chosen) or get_fault())) or None,
    }
