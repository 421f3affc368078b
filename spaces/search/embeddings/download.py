"""Fetches a model from Hugging Face, and tells its progress or why it failed."""

import io
from collections.abc import Callable
from pathlib import Path
from typing import Any

from django.utils.translation import gettext as _
from huggingface_hub import errors, hf_hub_download, snapshot_download
from huggingface_hub.utils.tqdm import disable_progress_bars
from tqdm import tqdm

from spaces.lib.errors import AppError
from spaces.lib.limits import shorten

SETTINGS_FILES = ["config.json", "tokenizer.json", "tokenizer_config.json", "special_tokens_map.json"]


def fetch(repository: str, weights: list[str], cache: Path, report: Callable[[int, int], None]) -> None:
    """Put a model in the cache, reporting the bytes done and in all of each file of weights."""

    class Bar(tqdm):  # type: ignore[misc]
        def __init__(self, *_args: Any, total: int | None = None, initial: int = 0, **_options: Any) -> None:
            super().__init__(total=total, initial=initial, file=io.StringIO(), disable=False)

        def display(self, *_args: Any, **_options: Any) -> None:
            report(int(self.n), int(self.total or 0))

    disable_progress_bars()
    try:
        snapshot = Path(snapshot_download(repository, allow_patterns=SETTINGS_FILES, cache_dir=cache))
        for file in weights:
            hf_hub_download(repository, file, revision=snapshot.name, cache_dir=cache, tqdm_class=Bar)
    except Exception as error:  # The hub, its HTTP client and the disk each raise their own.
        message = _("The embedding model could not be downloaded. %(reason)s You can also use a folder that holds it.")
        raise AppError(message % {"reason": _explain_failure(error)}) from error


def _explain_failure(error: BaseException) -> str:
    match error:
        case errors.GatedRepoError():
            return _("Hugging Face gives it only to those who have accepted its terms.")
        case errors.RepositoryNotFoundError() | errors.HFValidationError():
            return _("Hugging Face has no public model of that name.")
        case errors.RemoteEntryNotFoundError():
            return _("It has no build on Hugging Face that Xingxi can run.")
        case errors.HfHubHTTPError():
            return _("Hugging Face answered with HTTP %(status)s.") % {"status": error.response.status_code}
        case errors.LocalEntryNotFoundError(__cause__=errors.HfHubHTTPError() as cause):
            return _explain_failure(cause)
        case errors.LocalEntryNotFoundError():
            return _("Hugging Face could not be reached: check the connection, or set HF_ENDPOINT to a mirror.")
    return _("It stopped with this error: %(error)s.") % {"error": shorten(" ".join(str(error).split()), 200)}
