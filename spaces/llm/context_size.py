"""Fits a job to the context size that its model's server states, as llama.cpp does."""

from contextlib import suppress
from functools import wraps

from spaces.jobs.runner import Handler, Run
from spaces.llm import model_settings
from spaces.llm.endpoint import ContextExceededError, ModelError

ASK_SECONDS = 3


def fit_to_server(handler: Handler) -> Handler:
    """Run a job within its server's context. If the server refuses a prompt as too long, run it once more."""

    @wraps(handler)
    def run(attempt: Run) -> None:
        if stated := _ask_server(attempt):
            _resize(attempt, model_settings.limit_context(stated))
        try:
            handler(attempt)
        except ContextExceededError as refusal:
            _resize(attempt, min(refusal.fitting_size, model_settings.get_window(attempt.job.options).size))
            handler(attempt)

    return run


def _ask_server(attempt: Run) -> int | None:
    from spaces.llm.client import list_models  # httpx would slow every start.

    endpoint = model_settings.get_endpoint(attempt.job.options)
    with suppress(ModelError):  # The call itself will say what is wrong.
        models = [] if endpoint.is_deepseek else list_models(endpoint, ASK_SECONDS)
        # A server of one model answers to any name.
        return next((each.context for each in models if each.id == endpoint.model or len(models) == 1), None)
    return None


def _resize(attempt: Run, size: int) -> None:
    attempt.save(options=attempt.job.options | {"context": size})
