"""Which model the owner has chosen."""

import os
import re
from typing import Any

from django.utils.translation import gettext as _

from spaces import preferences
from spaces.db import vault
from spaces.lib import limits, validation
from spaces.lib.errors import AppError
from spaces.llm.endpoint import DEEPSEEK_MODELS, DEEPSEEK_URL, Endpoint, check_loopback
from spaces.llm.tokens import LARGEST_CONTEXT, SMALLEST_CONTEXT, Prompt, Window, of_prompt

KEY_NAME = "deepseek_key"
# Ollama's own default. Too small a size only shortens prompts, while too large a one loses text unseen.
DEFAULT_CONTEXT = 4_096
DEFAULTS = {
    "provider": "deepseek",
    "deepseek_model": DEEPSEEK_MODELS[0],
    "local_url": "",
    "local_model": "",
    "local_context": DEFAULT_CONTEXT,
}
VARIABLES = ("XINGXI_MODEL_URL", "XINGXI_MODEL", "XINGXI_MODEL_CONTEXT")


def read_settings() -> dict[str, Any]:
    return DEFAULTS | preferences.get("model")


def save(
    *,
    provider: str,
    deepseek_model: str,
    local_url: str,
    local_model: str,
    local_context: int | None = None,
    key: str = "",
    local_key: str = "",
) -> None:
    """Save the choice of model. An empty key keeps the one that is stored, unless its address has changed."""
    if provider == "local" or local_url or local_key:
        check_loopback(validation.check_line(local_url, _("The address"), limits.REFERENCE))
    if (key and not re.fullmatch(r"[!-~]{8,300}", key)) or not re.fullmatch(r"[!-~]{0,300}", local_key):
        raise AppError(_("That does not look like a key. Paste it again, with no spaces."))
    if local_key and local_key in (key, read_key()):
        raise AppError(_("That is your DeepSeek key, which is never sent to a local server."))
    before = read_settings()
    choice = preferences.get("model") | {
        "provider": provider,
        "deepseek_model": validation.check_line(deepseek_model or DEEPSEEK_MODELS[0], _("The model"), limits.TITLE),
        "local_url": local_url,
        "local_model": validation.check_line(local_model, _("The model"), limits.TITLE, required=provider == "local"),
    }
    if local_context is not None:
        choice["local_context"] = _check_context(str(local_context))
    if _local_key_name(local_url) != _local_key_name(before["local_url"]) and read_local_key(before["local_url"]):
        clear_local_key()
    preferences.put("model", choice)
    if key:
        vault.put(KEY_NAME, key)
    if local_key:
        vault.put(_local_key_name(local_url), local_key)


def _check_context(size: str) -> int:
    if not (re.fullmatch(r"[0-9]{1,9}", size) and SMALLEST_CONTEXT <= int(size) <= LARGEST_CONTEXT):
        raise AppError(
            _("The context size must be a number of tokens from %(least)s to %(most)s.")
            % {"least": SMALLEST_CONTEXT, "most": LARGEST_CONTEXT}
        )
    return int(size)


def read_key() -> str:
    return vault.get(KEY_NAME)


def clear_key() -> None:
    vault.put(KEY_NAME, "")


def _local_key_name(url: str) -> str:
    """A local key is stored under its address, so that no other address can be given it."""
    return f"local_key {url.rstrip('/')}"


def read_local_key(url: str) -> str:
    return vault.get(_local_key_name(url))


def clear_local_key() -> None:
    vault.put(_local_key_name(read_settings()["local_url"]), "")


def is_overridden() -> bool:
    return any(map(os.environ.get, VARIABLES))


def get_chosen_model() -> dict[str, str] | None:
    """The chosen model's address and name. A job stores them, so that it uses that model whichever process runs it."""
    choice = read_settings()
    name = os.environ.get("XINGXI_MODEL")
    if url := os.environ.get("XINGXI_MODEL_URL") or (choice["provider"] == "local" and choice["local_url"]):
        return {"url": url, "model": name or choice["local_model"] or "default"}
    return {"url": DEEPSEEK_URL, "model": name or choice["deepseek_model"]} if read_key() else None


def is_cloud(model: dict[str, str]) -> bool:
    """Whether a model is named like those that Ollama forwards to its own servers."""
    return model["model"].lower().endswith((":cloud", "-cloud"))


def require_job_options() -> dict[str, Any]:
    """The options of a job that calls the chosen model."""
    if not (model := get_chosen_model()):
        raise AppError(_("No model is set. Choose one in Xingxi, under Workshop, Model."))
    if model["url"] == DEEPSEEK_URL and not os.environ.get("XINGXI_MODEL_URL"):
        return model
    for name, check in (("XINGXI_MODEL_URL", check_loopback), ("XINGXI_MODEL_CONTEXT", _check_context)):
        try:
            if value := os.environ.get(name):
                check(value)
        except AppError as error:
            raise AppError(f"{name}: {error}") from error
    return {**model, "context": int(os.environ.get("XINGXI_MODEL_CONTEXT") or read_settings()["local_context"])}


def require_options_for_prompt(prompt: Prompt) -> dict[str, Any]:
    """The options of a job that must send this prompt whole. Only a size that the owner has stated refuses it."""
    options = require_job_options()
    is_stated = os.environ.get("XINGXI_MODEL_CONTEXT") or "local_context" in preferences.get("model")
    if "context" in options and not is_stated and of_prompt(prompt) > get_window(options).prompt_room * 0.9:
        return options | {"context": LARGEST_CONTEXT}
    return options


def limit_context(stated_by_server: int) -> int:
    """The size to use where the server states one. A smaller one that the owner has chosen holds."""
    saved = read_settings()["local_context"]
    chosen = os.environ.get("XINGXI_MODEL_CONTEXT") or (LARGEST_CONTEXT if saved == DEFAULT_CONTEXT else saved)
    return min(stated_by_server, int(chosen))


def get_window(options: dict[str, Any]) -> Window:
    """The context of a job's model. Only Xingxi's own limits bound a prompt for DeepSeek."""
    return Window(LARGEST_CONTEXT if options["url"] == DEEPSEEK_URL else options.get("context", DEFAULT_CONTEXT))


def get_chosen_window() -> Window:
    """The context of the chosen model, for the pages that tell how much will be sent."""
    return get_window(require_job_options()) if is_ready() else Window(LARGEST_CONTEXT)


def find_fault() -> str:
    """Why the chosen model cannot be used, if one is chosen and cannot."""
    try:
        if get_chosen_model():
            require_job_options()
    except AppError as error:
        return str(error)
    return ""


def is_ready() -> bool:
    return not find_fault() and bool(get_chosen_model())


def get_endpoint(model: dict[str, Any]) -> Endpoint:
    if model["url"] != DEEPSEEK_URL:
        return Endpoint(model["url"], model["model"], read_local_key(model["url"]), get_window(model))
    if read_settings()["provider"] != "deepseek":
        raise AppError(_("The model was changed while this waited. Try again, to use the new one."))
    if not (key := read_key()):
        raise AppError(_("No model is set. Choose one in Xingxi, under Workshop, Model."))
    return Endpoint(DEEPSEEK_URL, model["model"], key)
