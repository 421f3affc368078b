import re

import pytest

from spaces import preferences
from spaces.lib.folder import data_folder
from spaces.llm import model_settings
from spaces.llm.endpoint import DEEPSEEK_URL
from tests.support import make
from tests.support.model_server import model_server
from tests.support.traces import stored_secrets

LOCAL_KEY, DEEPSEEK_KEY = "lm-made-up", "sk-made-up-for-this-test"


@pytest.fixture
def local():
    with model_server() as server:
        yield server
    data_folder().secrets_file.unlink(missing_ok=True)


@pytest.fixture
def save(owner, space, local):
    def post(**fields):
        usual = {"provider": "local", "local_url": local.url, "local_model": "scripted"}
        return owner.post(make.url("model_settings", space), usual | fields, follow=True).text

    return post


def headers():
    return model_settings.get_endpoint(model_settings.require_job_options()).headers


def test_a_local_key_is_sent_kept_and_never_shown_or_put_in_the_database(local, save):
    local.key = LOCAL_KEY
    assert "needs a valid key" in save(test="1")
    page = save(test="1", local_key=LOCAL_KEY)
    assert ("Connected. The model" in page, LOCAL_KEY in page) == (True, False)
    assert "Connected. The model" in save(test="1", local_url=f"{local.url}/")
    assert LOCAL_KEY not in f"{preferences.get('model')} {model_settings.require_job_options()}"


def test_each_key_goes_to_its_own_provider_alone(save):
    save(key=DEEPSEEK_KEY)
    assert headers() == {}
    assert "never sent to a local server" in save(local_key=DEEPSEEK_KEY)
    save(local_key=LOCAL_KEY)
    assert headers() == {"Authorization": f"Bearer {LOCAL_KEY}"}
    save(provider="deepseek")
    assert (model_settings.require_job_options()["url"], headers()) == (
        DEEPSEEK_URL,
        {"Authorization": f"Bearer {DEEPSEEK_KEY}"},
    )


def test_a_local_key_does_not_follow_a_changed_address(save, monkeypatch):
    save(local_key=LOCAL_KEY)
    with model_server() as other:
        with monkeypatch.context() as patch:
            patch.setenv("XINGXI_MODEL_URL", other.url)
            assert headers() == {}
        assert "key for the old one was deleted" in save(local_url=other.url)
    assert (headers(), LOCAL_KEY in stored_secrets()) == ({}, False)


@pytest.mark.parametrize("size", ["0", "2047", "-4096", "8k", "9" * 30])
def test_a_bad_context_size_is_refused_on_the_page_and_in_the_variable(save, monkeypatch, size):
    save(local_context="8192")
    assert re.search("context size must be|tokens: Enter a whole number", save(local_context=size))
    assert model_settings.get_chosen_window().size == 8192
    monkeypatch.setenv("XINGXI_MODEL_CONTEXT", size)
    assert model_settings.find_fault().startswith("XINGXI_MODEL_CONTEXT")


@pytest.mark.parametrize(("name", "is_cloud"), [("big:120b-cloud", True), ("big:cloud", True), ("cloudy:3b", False)])
def test_a_cloud_model_is_said_to_leave_the_computer(save, name, is_cloud):
    assert ("leaves this computer" in save(local_model=name)) == is_cloud
