"""Anything may be refused, but only with a message, and the next call must work."""

import io
import json
import random
import zipfile
from contextlib import contextmanager, suppress
from urllib.parse import urlencode

import docx
import pytest
from django.db import transaction
from hypothesis import given, settings
from hypothesis import strategies as st

from mcpbridge.calls import call_tool
from mcpbridge.output.results import count_bytes
from mcpbridge.tools import TOOLS
from mcpbridge.transport import keys
from spaces.lib.errors import AppError
from tests.benchmarks.rig import wire_to
from tests.support import make
from tests.support.trials import short_and_long
from tests.support.world import every_url, furnish
from tests.xingxi.importing.exports import code_line, gpt_chat, lines, pdf
from tests.xingxi.importing.helpers import import_files
from xingxi.importing.formats import markdown

AWKWARD = [
    *(
        "",
        " ",
        "\0",
        "a\0b",
        "\ud83d",
        "😀" * 161,
        "x" * 2001,
        '"',
        "%s",
        "{0}",
        "../..",
        "//other.test",
        "\r\nA: b",
        "²",
    ),
    *("-1", "0", "1", "1e999", "9" * 30, "1_" + "9" * 30, "0001-01-01", "9999-12-31", "1900-01-01", "2024-02-30"),
    *("marker", "marker last week", "999 years ago", "[[marker other]]", "on"),
]
awkward = st.sampled_from(AWKWARD)
scalars = st.one_of(awkward, st.none(), st.booleans(), st.integers(), st.floats(), st.text(max_size=5))
anything = st.recursive(
    scalars, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(awkward, inner, max_size=2), max_leaves=4
)
FIELDS = """accept action as_of before body cancel client_id confirm copy day deepseek_model description
effective_at end evidence files id item key kind label language local_model local_url message name near new next
offset old other own_label path persona provider q quote revision settles source start status tags
title typed_name undo verify effective_time confirmed again unasked"""


@contextmanager
def undone():
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


def mostly(good, bad):
    """So that a call gets past its other arguments to the bad one."""
    return st.integers(0, 5).flatmap(lambda draw: good if draw < 5 else bad)


def values_for(schema, ids, name=""):
    if "enum" in schema:
        good = st.sampled_from(schema["enum"])
    elif schema["type"] == "object":
        fields = {key: values_for(part, ids, key) for key, part in schema["properties"].items() if key != "spaceId"}
        required = {key: fields.pop(key) for key in schema.get("required", [])}
        good = st.fixed_dictionaries(required, optional=fields)
    elif schema["type"] == "array":
        good = st.lists(values_for(schema["items"], ids), min_size=1, max_size=2)
    elif schema["type"] == "string":
        fitting = ids.get(name.replace("entry", "memory").replace("Id", "_id"))
        good = (
            st.just(fitting)
            if fitting
            else st.sampled_from(list(map(str, ids.values())))
            if name == "id"
            else st.just("marker") | awkward
        )
    else:
        good = st.booleans() if schema["type"] == "boolean" else st.integers(0, 3)
    return mostly(good, anything)


@pytest.mark.parametrize("name", TOOLS)
@short_and_long("examples", 15, 100)
def test_tools(space, name, examples):
    arguments = values_for(TOOLS[name].input_schema, furnish(space))

    @settings(max_examples=examples)
    @given(arguments)
    def attempt(given_arguments):
        with undone():
            with suppress(AppError):
                assert count_bytes(call_tool(name, given_arguments, space)) <= 60_000
            assert make.recalled(space, "marker") == ["marker memory"]

    attempt()


@short_and_long("examples", 4, 40)
def test_forms_and_query_strings(owner, space, examples):
    ids = furnish(space)
    # These two would reach for a network or take a backup, on good input as much as bad.
    urls = [url for url, _names in every_url(ids) if not url.endswith(("/embeddings/", "/backups/"))]
    values = st.sampled_from([*AWKWARD, *map(str, ids.values()), "concept", "change", "depends_on", "work", "local"])
    sound = {"title": "T", "body": "marker", "kind": "concept", "quote": "marker", "revision": "1", "client_id": "1"}
    sound |= {"name": "N", "label": "depends_on", "other": ids["memory_id"], "provider": "deepseek"}

    @settings(max_examples=examples)
    @given(st.dictionaries(st.sampled_from(FIELDS.split()), values, min_size=3, max_size=12))
    def attempt(fields):
        query, form = (urlencode(each, errors="surrogatepass") for each in (fields, sound | fields))
        for url in urls:
            with undone():
                assert owner.get(f"{url}?{query}").status_code < 500, url
                assert owner.post(url, form, "application/x-www-form-urlencoded").status_code < 500, url

    attempt()


def test_extreme_cursors_and_dates(owner, space):
    pages = [
        url
        for url, _names in every_url(furnish(space))
        if owner.get(url).get("Content-Type", "").startswith("text/html")
    ]
    for name, values in [
        ("before", ["1_" + "9" * 30, "-9" * 9]),
        ("as_of day", ["1900-01-01", "8999-12-31T23:59-23:00"]),
    ]:
        for url in pages:
            for value in values:
                assert owner.get(url, dict.fromkeys(name.split(), value)).status_code < 500, (url, value)


@pytest.mark.parametrize(
    "body", [b"", b"[]", b"\xff", b"[" * 100_000, b'{"task": "\\ud83d"}', b'{"task": NaN}'], ids=len
)
def test_routes(stranger, space, body):
    headers = {"authorization": f"Bearer {keys.create_key(space)[1]}"}
    for action in ("recall", "submit", "feedback", "graph-explore"):
        assert stranger.post(f"/memory/{action}", body, "application/json", headers=headers).json()["code"] == 400


def places_in(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places_in(value[key])


EXPORTS = [
    [gpt_chat("one", "two")],
    [
        {
            "uuid": "c",
            "name": "N",
            "chat_messages": [{"uuid": "1", "sender": "human", "text": "Hi", "created_at": "2024-01-01"}],
        }
    ],
    [{"id": "d", "mapping": {"1": {"parent": None, "message": {"fragments": [{"type": "REQUEST", "content": "Hi"}]}}}}],
    [code_line("1", None, "user", "Hi", timestamp="2024-01-01"), code_line("2", "1", "assistant", "Yes", "r")],
    [
        {"type": "entity", "name": "A", "observations": ["x"]},
        {"type": "relation", "from": "A", "to": "B", "relationType": "r"},
    ],
]


def file_of(export, sound):
    return {"a.jsonl": lines(*export)} if "type" in sound[0] else {"a.json": export}


def test_importers(space, caplog):
    for sound in EXPORTS:
        with undone():
            assert import_files(space, file_of(sound, sound)).adds_anything

    @settings(max_examples=200)
    @given(st.sampled_from(EXPORTS), st.integers(0, 99), anything, st.binary(max_size=20))
    def attempt(sound, position, value, noise):
        export = json.loads(json.dumps(sound))
        places = list(places_in(export))
        holder, key = places[position % len(places)]
        holder[key] = value
        files = file_of(export, sound)
        files[f"noise.{['md', 'html', 'pdf', 'docx', 'zip', 'json', 'jsonl'][position % 7]}"] = noise
        with undone():
            report = import_files(space, files | {"z.md": b"The last file goes in"})
            assert make.passages(space, "last file")[0] == "The last file goes in"
            json.dumps(report.skipped, ensure_ascii=False).encode()
            assert not caplog.text, "A parser crashed."

    attempt()


@pytest.mark.parametrize(
    ("name", "data", "reason"),
    [
        ("deep.json", b"[" * 100_000, "not valid JSON"),
        ("deep.jsonl", b"[" * 100_000, "not valid JSON"),
        ("deep.html", b"<div>" * 20_000, "nested too deeply"),
        ("deep.md", b"---\na: " + b"[" * 900 + b"\n---\nText", None),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_deep_nesting_in_a_file(space, caplog, name, data, reason):
    report = import_files(space, {name: data})
    assert reason in str(report.skipped) if reason else (report.sources, report.skipped) == (1, [])
    assert not caplog.text, "A parser crashed."


def test_a_fault_in_a_parser_is_logged_and_not_blamed_on_the_file(space, caplog, monkeypatch):
    monkeypatch.setattr(markdown, "document", lambda *_arguments: None + 1)
    (skipped,) = import_files(space, {"a.md": b"Text"}).skipped
    assert ("a fault of its own" in skipped["reason"], "TypeError" in caplog.text) == (True, True)


@pytest.mark.parametrize("name", ["a.pdf", "a.docx", "a.zip"])
def test_a_binary_file_with_bytes_changed_crashes_no_parser(space, caplog, name):
    if name == "a.docx":
        (written := docx.Document()).add_table(1, 1).cell(0, 0).text = "Tides turn"
        written.save(file := io.BytesIO())
    else:
        with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("a.md", "Tides turn. " * 20)
    sound, rng = pdf("Tides turn") if name == "a.pdf" else file.getvalue(), random.Random(1)
    for _attempt in range(60):
        data = bytearray(sound)
        data[rng.randrange(len(data))] = rng.randrange(256)
        with undone():
            import_files(space, {name: bytes(data)})
        assert not caplog.text, "A parser crashed."


def test_the_stdio_server_answers_what_it_cannot_parse_and_goes_on(installation):
    with wire_to(installation) as call:
        for value in ('"\\ud83d"', "[" * 500 + "]" * 500):
            params = f'{{"name": "space_list", "arguments": {{"offset": {value}}}}}'
            print(
                f'{{"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": {params}}}',
                file=call.process.stdin,
                flush=True,
            )
            answer = json.loads(call.process.stdout.readline())
            assert "error" in answer or answer["result"]["isError"]
        assert call("space_list") == {"spaces": []}
