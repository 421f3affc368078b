"""Where a model is, and the rules for where it may be."""

from dataclasses import dataclass, field
from urllib.parse import urlsplit

from django.utils.translation import gettext as _

from spaces.lib.errors import AppError
from spaces.lib.loopback import is_loopback
from spaces.llm.tokens import LARGEST_CONTEXT, Window

DEEPSEEK_URL = "https://api.deepseek.com"
DEEPSEEK_MODELS = ["deepseek-flash", "deepseek-v4-pro"]


class ModelError(AppError):
    status = 502


class UnusableAnswerError(ModelError):
    """The server works, but gave nothing of use for this prompt."""


class ContextExceededError(ModelError):
    """The server has refused a prompt, and said what it has room for."""

    def __init__(self, context: int, fitting_size: int) -> None:
        super().__init__(str(build_too_long_error(context)))
        self.fitting_size = fitting_size  # of a window in which, by our own count, the prompt would have fitted


def build_too_long_error(context: int) -> ModelError:
    return UnusableAnswerError(
        _(
            "This does not fit in the model's context of %(size)s tokens. "
            "Send less, or raise the context size in the model's server and under Workshop, Model."
        )
        % {"size": f"{context:,}"}
    )


@dataclass(frozen=True)
class Endpoint:
    url: str
    model: str
    key: str = field(default="", repr=False)
    window: Window = field(default=Window(LARGEST_CONTEXT))

    def __post_init__(self) -> None:
        if not self.is_deepseek:
            check_loopback(self.url)

    @property
    def is_deepseek(self) -> bool:
        return self.url == DEEPSEEK_URL

    @property
    def headers(self) -> dict[str, str]:
        return {"Authorization": f"Bearer {self.key}"} if self.key else {}


def check_loopback(url: str) -> None:
    try:
        parts = urlsplit(url)
        is_plain = url.isascii() and url.isprintable() and not set(url) & set("@?#\\ ") and parts.port != 0
        allowed = is_loopback(url) and is_plain and parts.scheme in ("http", "https")
    except ValueError:
        allowed = False
    if not allowed:
        raise AppError(_("A local model's address must be on this computer, such as http://127.0.0.1:11434/v1."))
