"""The real path, with the default model and a small ONNX one. Each is kept in Hugging Face's own cache."""

import json
import os
import shutil
from itertools import islice
from pathlib import Path

import numpy as np
import pytest
from huggingface_hub import snapshot_download

from chat import sessions
from spaces.lib import server_link
from spaces.models import Embedding, Space
from spaces.search.embeddings import background, indexer, loading, queries, state
from tests.support import make
from tests.support.hub import hub_of
from tests.support.installation import result_of

MODEL = "Xenova/all-MiniLM-L6-v2"


def download(name, weights):
    try:
        return snapshot_download(name, allow_patterns=["*.json", weights])
    except Exception as error:
        if os.environ.get("CI"):
            raise
        pytest.skip(f"The embedding model is not to be had: {error}")


@pytest.fixture(scope="module")
def model_folder():
    pytest.importorskip("fastembed")
    return download(MODEL, "onnx/model.onnx")


@pytest.fixture(scope="module")
def default_folder():
    return download(state.DEFAULT_MODEL, "model.safetensors")


def fill():
    return sum(indexer.embed_all())


def test_meaning_is_found_and_every_promise_holds(space, outsider, model_folder):
    memory, message = make.memory(space, "My puppy is a beagle"), make.said(space, "I adopted a puppy")
    make.memory(space, "Taxes are due in April")
    make.pending(space, "The puppy might be a poodle")
    make.said(space, "Get a puppy", role="assistant")
    make.said(outsider, "Their puppy")
    assert make.recalled(space, "dog") == []
    indexer.enable(folder=model_folder)
    assert fill() == state.get_status()["passages"] == state.get_status()["embedded"]
    assert (make.recalled(space, "dog"), make.quotes(space, "dog")) == ([memory.body], [message.body])
    assert make.recalled(space, "quantum chromodynamics") == []
    make.change(memory, "It went to live on a farm")
    sessions.delete_session(message.session)
    assert (make.recalled(space, "dog"), make.quotes(space, "dog")) == ([], [])
    indexer.disable()
    assert not Embedding.objects.exists()


def test_it_seeds_experience_and_similar_memories(owner, space, model_folder):
    rule = make.memory(space, "Physicians must wash before surgery", kind="rule")
    make.pending(space, task := "Doctors need clean hands ahead of operations")

    def found():
        similar = owner.get(make.url("review", space)).context["similar"]
        return [item["id"] for item in make.call(space, "memory_recall", task=task)["items"]], len(similar)

    assert found() == ([], 0)
    indexer.enable(folder=model_folder)
    fill()
    assert found() == ([make.id_of(rule)], 1)


def test_a_space_whose_deletion_was_cut_off_holds_up_no_other(space, outsider, model_folder):
    for number in range(indexer.BATCH):
        make.source(outsider, f"Theirs {number}")
    Space.objects.filter(pk=outsider.pk).update(is_deleted=True)
    outsider.partitions.all().delete()
    make.source(space, "I adopted a puppy")
    indexer.enable(folder=model_folder)
    assert sum(islice(indexer.embed_all(), 3)) == 1
    assert make.passages(space, "dog") == ["I adopted a puppy"]


@pytest.mark.django_db(transaction=True)
def test_without_its_model_recall_falls_back_and_says_so(space, model_folder, tmp_path):
    (link := tmp_path / "model").mkdir()
    for name in os.scandir(model_folder):
        (link / name.name).symlink_to(name.path)
    make.memory(space, "My puppy is a beagle")
    indexer.enable(folder=str(link))
    (link / "onnx").unlink()
    loading.loaded.clear()
    queries.embed_query.cache_clear()
    result = make.call(space, "context_get", query="beagle")
    assert (len(result["entries"]), result["ranking"], "could not be loaded" in result["rankingNote"]) == (
        1,
        "keywords",
        True,
    )


def test_a_model_is_fetched_by_name_and_new_text_is_embedded_in_the_background(installation, model_folder):
    installation.run("space", "create", "Home")
    assert installation.run("semantic", "enable", "--model", MODEL)["enabled"]

    async def play(client):
        await result_of(client, "wiki_ingest", title="Pets", body="I adopted a puppy")
        while not (found := await result_of(client, "source_search", query="dog"))["passages"]:
            assert "rankingNote" not in found
        return found["ranking"]

    assert installation.agent(play) == "keywords and embeddings"


TAXES = "税款在四月到期。" * 120  # A token a character, so more than the model reads at once.
PUPPY = " I adopted a puppy. The puppy is a beagle, and barks at the postman."


@pytest.fixture
def short_sighted(model_folder, tmp_path):
    """The model, with a limit of 32 tokens."""
    folder = tmp_path / "short-sighted"
    shutil.copytree(model_folder, folder, copy_function=os.symlink)
    settings = json.loads((file := folder / "tokenizer_config.json").read_text())
    file.unlink()
    file.write_text(json.dumps(settings | {"model_max_length": 32}))
    return str(folder)


@pytest.mark.parametrize(
    "text",
    [
        "".join(chr(0x4E00 + number) for number in range(1_200)),
        " ".join(f"un{number}believably🌊" for number in range(150)),
        "\n\n".join(f"{number}.  Tromsø" for number in range(99)),
    ],
    ids=["chinese", "long words", "lines"],
)
def test_windows_cover_a_text_and_each_is_read_whole(db, short_sighted, text):
    indexer.enable(folder=short_sighted)
    model, reached = loading.load(state.get_choice()), 0
    assert model.split("A short text") == ["A short text"]
    for window in model.split(text):
        assert not model.tokenizer.encode(window).overflowing
        start = text.index(window)
        assert start <= reached
        reached = start + len(window)
    assert reached == len(text)


def test_the_end_of_a_passage_and_of_a_query_counts(space, short_sighted):
    long, short = make.said(space, TAXES + PUPPY * 2), make.memory(space, "Physicians must wash before surgery")
    make.memory(space, "Volcanoes erupt")
    indexer.enable(folder=short_sighted)
    fill()
    assert [hit["id"] for hit in make.call(space, "conversation_recall", query="dog")["messages"]] == [make.id_of(long)]
    assert make.recalled(space, TAXES + " Doctors need clean hands ahead of operations." * 5) == [short.body]


def test_a_space_moves_to_another_model_and_is_recalled_by_meaning_all_the_while(
    space, model_folder, default_folder, monkeypatch
):
    old, rule, new = (
        make.source(space, "I adopted a puppy"),
        make.memory(space, "Volcanoes erupt"),
        make.said(space, "Hi"),
    )
    indexer.enable(folder=model_folder)
    fill()
    indexer.enable(folder=default_folder)
    monkeypatch.setattr(indexer, "BATCH", 1)
    for _count in indexer.embed_all():
        assert make.passages(space, "dog") == ["I adopted a puppy"]
        assert state.get_choice().model in (model_folder, default_folder)
    order = list(Embedding.objects.order_by("pk").values_list("passage__record", flat=True))
    assert (order[0], order[1], order[-1]) == (rule.pk, new.pk, old.pk)
    assert (len(order), state.get_status()["previous"]) == (state.get_status()["passages"], None)
    assert make.passages(space, "我养了一只小狗") == ["I adopted a puppy"]
    assert make.recalled(space, "quarterly tax return") == []


def test_the_default_model_gives_a_text_one_vector_whatever_it_is_batched_with(default_folder):
    model = loading.load(state.Choice(default_folder, True, "1"))
    texts = [
        "潮水在中午最高",
        "The tide is highest at noon. " * 40,
        "The tide is highest at noon.",
        "Rebase the branch",
    ]
    together = np.concatenate(model.embed(texts))
    assert together == pytest.approx(np.concatenate([model.embed([text])[0] for text in texts]), abs=1e-4)
    assert together[0] @ together[2] > 0.85 > 0.8 > together[0] @ together[3]


def test_the_default_model_is_downloaded_when_asked_for_and_the_server_holds_it_for_all(installation, default_folder):
    installation.env["XINGXI_BACKGROUND"] = ""
    installation.run("space", "create", "Home")
    installation.call("wiki_ingest", title="Pets", body="I adopted a puppy")
    assert not (installation.folder / "models").exists()
    assert installation.run("semantic", "enable")["embedded"] == 1
    assert server_link.is_running(installation.folder)
    shutil.rmtree(installation.folder / "models")  # Only the server can answer now.
    found = installation.call("source_search", query="小狗")
    assert (found["ranking"], len(found["passages"])) == ("keywords and embeddings", 1)


@pytest.mark.parametrize(
    ("status", "env", "reason"),
    [
        (404, {}, "no public model of that name"),
        (403, {}, "answered with HTTP 403"),
        (200, {}, "no build on Hugging Face"),
        (200, {"HF_HUB_OFFLINE": "1"}, "could not be reached"),
    ],
)
def test_a_failed_download_is_one_plain_line(installation, status, env, reason):
    with hub_of({"config.json": b"{}"}, status) as hub:
        installation.env |= {"HF_ENDPOINT": hub.url, **env}
        assert reason in installation.refusal("semantic", "enable")


@pytest.mark.django_db(transaction=True)
def test_the_page_follows_a_download_and_says_why_one_failed(owner, space, model_folder, monkeypatch):
    files = [*Path(model_folder).glob("*.json"), Path(model_folder, "onnx/model.onnx")]
    url = make.url("semantic_settings", space)
    monkeypatch.setattr(background, "latest", None)
    with hub_of({file.relative_to(model_folder).as_posix(): file.read_bytes() for file in files}, 403) as hub:
        monkeypatch.setattr("huggingface_hub.constants.ENDPOINT", hub.url)
        template = hub.url + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr("huggingface_hub.constants.HUGGINGFACE_CO_URL_TEMPLATE", template)
        owner.post(url, {"model": "harbour/small"})
        background.latest.join()
        assert "answered with HTTP 403" in owner.get(url).text
        assert state.get_choice() is None

        hub.status = 200
        hub.may_finish.clear()
        owner.post(url, {"model": "harbour/small"})
        while background.latest.is_alive() and not background.latest.total:
            background.latest.join(0.05)
        assert f'downloaded<progress max="{files[-1].stat().st_size}" value="0">' in owner.get(url).text
        assert "Wait for it to finish" in owner.post(url, {"model": "harbour/other"}, follow=True).text
        hub.may_finish.set()
        background.latest.join()
    assert background.latest.done == background.latest.total
    assert "passages embedded" in owner.get(url).text
    indexer.disable()
    indexer.enable("harbour/small")  # The hub has gone, and is not needed.
    assert state.get_choice().model == "harbour/small"
