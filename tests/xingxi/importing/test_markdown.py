import pytest

from spaces.lib import limits
from tests.xingxi.importing.exports import zipped
from tests.xingxi.importing.helpers import import_files, read_document

LINE = "iVBORw0KGg+/" * 6


@pytest.mark.parametrize(
    ("text", "title"),
    [("---\ntitle: Own\n---\nBody", "Own"), ("Films\n\n---\ntitle: Solaris\n---\nBody", "note")],
)
def test_front_matter_is_only_at_the_start(text, title):
    document = read_document("note.md", text.encode())[0]
    assert (document.title, document.body) == (title, text)


@pytest.mark.parametrize(
    "around", ["A ![map]({}) B", 'A <img src="{}"> B', "[image1]: <{}>\nB", "[image1]: {}\nWords follow"]
)
def test_a_base64_image_is_no_text(around):
    text = around.format(f"data:image/png;base64,{LINE}==")
    assert read_document("a.md", text.encode())[0].body == around.format("data:…")


def test_a_wrapped_image_goes_whole_and_counts_for_no_limit():
    text = "![](data:image/jpeg;base64," + f"{LINE}\n" * 30_000 + "AA==)\nAfter"
    assert read_document("a.md", text.encode())[0].body == "![](data:…)\nAfter"


def test_a_short_example_of_a_data_address_stays():
    text = "Write `data:text/plain;base64,SGk=` there."
    assert read_document("a.md", text.encode())[0].body == text


@pytest.mark.parametrize("name", ["a.md", "a.html"])
def test_text_past_the_limit_is_refused(space, name):
    [refusal] = import_files(space, {name: b"x" * (limits.SOURCE + 1)}).refused
    assert "2,000,000" in refusal


@pytest.mark.parametrize(
    ("name", "content", "title", "body"),
    [
        (f"Trip {'3f' * 16}.md", "Text", "Trip", "Text"),
        (
            "Pump.excalidraw.md",
            "---\nexcalidraw-plugin: parsed\n---\n==⚠  Switch views ⚠==\nPump\n"
            "%%\n## Drawing\n```compressed-json\nN4K\n```\n%%",
            "Pump",
            "---\nexcalidraw-plugin: parsed\n---\nPump",
        ),
        (
            "a.org",
            "#+TITLE: Boats\n# remark\n** Merlin\n*bold*",
            "Boats",
            "#+TITLE: Boats\n # remark\n## Merlin\n*bold*",
        ),
        (
            "Move.canvas",
            '{"nodes": [{"id": "a", "y": 9, "file": "Van.md"}, {"id": "b", "y": 1, "text": "Piano"}],'
            '"edges": [{"fromNode": "b", "toNode": "a", "label": "goes in"}]}',
            "Move",
            "Piano\n\n[[Van.md]]\n\nPiano → goes in → [[Van.md]]",
        ),
    ],
    ids=["Notion", "Excalidraw", "Org", "canvas"],
)
def test_a_note_is_stored_as_its_own_program_shows_it(name, content, title, body):
    document, _reasons = read_document(name, content.encode())
    assert (document.title, document.body) == (title, body)


def test_logseqs_old_copies_are_not_imported(space):
    files = {"graph/logseq/bak/pages/a.md": "Old", "graph/logseq/version-files/a.md": "Older", "graph/bak/a.md": "Mine"}
    import_files(space, {"a.zip": zipped(files)})
    assert space.sources.get().body == "Mine"
