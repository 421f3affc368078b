import io
import re
import zipfile

import frontmatter
import pytest

from knowledge import memories, relations
from knowledge.memories import flags
from knowledge.memories.wording import Wording
from knowledge.models import Flag
from spaces.lib.errors import AppError
from spaces.models.actor import IMPORT
from tests.support import make
from tests.xingxi.importing.helpers import import_files
from xingxi.transfer.wiki.export import write_folder
from xingxi.transfer.wiki.names import make_safe_name


def test_the_wiki_is_linked_cited_and_marks_changes(space, outsider, tmp_path):
    port, other = make.memory(space, "Port 80", "a/b: port"), make.memory(space, "See [[a/b: port]]", "A b port")
    relations.draw(port, other, "depends_on")
    make.change(port, "It is 8080")
    make.memory(outsider, "Theirs")
    make.said(space, "Private chat")
    write_folder(space, tmp_path, conversations=False)
    files = {path.stem: path.read_text("utf-8") for path in tmp_path.rglob("*.md")}
    page = frontmatter.loads(files["a b port"])
    assert (page["title"], page["kind"]) == ("a/b: port", "concept")
    assert "> It is 8080" in page.content and "[^1]: “Port 80” — [[Note]]" in page.content
    assert "See [[a b port|a/b: port]]" in files["A b port 2"]
    assert "## No longer stands\n- [[a b port|a/b: port]]\n\n" in files["index"]
    memory_links = re.findall(r"\[\[([^|\]]+)", files["index"] + files["a b port"])
    assert set(memory_links) == set(files) - {"index"}
    assert "Theirs" not in str(files) and "Private" not in str(files)
    with pytest.raises(AppError, match="not empty"):
        write_folder(space, tmp_path, conversations=False)


def test_downloads(owner, space):
    memory = make.memory(space, "Body", '潮"汐\r\n')
    make.said(space, "Private chat")
    archive = zipfile.ZipFile(io.BytesIO(owner.get(make.url("export", space), {"conversations": "on"}).getvalue()))
    assert any(b"Private chat" in archive.read(name) for name in archive.namelist())
    single = owner.get(make.url("memory_export", space, memory))
    assert single["Content-Disposition"] == "attachment; filename*=utf-8''%E6%BD%AE%20%E6%B1%90.md"


@pytest.mark.parametrize(
    ("title", "name"),
    [("CON", "_CON"), ("nul.txt", "_nul.txt"), ("../..", "untitled"), ("end. ", "end"), ("汐" * 99, "汐" * 40)],
)
def test_names_are_safe_on_windows(title, name):
    assert make_safe_name(title) == name


def exported_notes(space, folder, notes):
    import_files(space, {name: text.encode() for name, text in notes.items()})
    write_folder(space, folder, conversations=False)
    return {path.stem: path.read_text("utf-8") for path in (folder / "sources").iterdir()}


def test_a_note_has_one_block_of_front_matter_with_its_own_values(space, tmp_path):
    odd = {"b.md": "---\nkey: [unclosed\n---\nText", "c.md": "---\n{flow: style}\n---\nText"}
    files = exported_notes(space, tmp_path, {"a.md": "---\nid: 7 # mine\ntags: [sea]\n---\nText", **odd})
    page = frontmatter.loads(files["a"])
    assert (page["id"], page["tags"], page["title"], page.content) == (7, ["sea"], "a", "Text")
    assert page["xingxi_id"] == make.id_of(space.sources.get(origin="a.md")) and "# mine" in files["a"]
    assert [files["b"], files["c"]] == [f"{text}\n" for text in odd.values()]


def test_notes_keep_their_file_names_and_their_links(space, tmp_path):
    make.memory(space, "A memory", "Tides")
    import_files(space, {"v/Tides.md": b"An earlier text"})
    cited = make.quote(space.sources.get(origin="v/Tides.md"))
    memories.write(space, Wording("Old", "Keeps the earlier text in the export", "concept"), cited, confirm=True)
    links = {
        "[[tides#Spring]] `[[b/Log]]` [[Nowhere]]": "[[tides#Spring]] `[[b/Log]]` [[Nowhere]]",
        "[[Log]] [[a/Log|theirs]] ![[b/Log#^x]]": "[[Log 2|Log]] [[Log|theirs]] ![[Log 2#^x]]",
        "| [[index]] | [[index\\|home]] |": "| [[_index\\|index]] | [[_index\\|home]] |",
        "[log](<./Log.md#Day one>) [web](https://example.org/Log.md)": (
            "[log](Log%202.md#Day%20one) [web](https://example.org/Log.md)"
        ),
    }
    notes = {
        "v/Tides.md": "---\ntitle: Tide tables\n---\nHigh",
        "v/a/Log.md": "A",
        "v/b/Log.md": "B",
        "v/index.md": "I",
    }
    files = exported_notes(space, tmp_path, notes | {"v/b/Links.md": "\n".join(links)})
    bodies = {name: frontmatter.loads(text).content for name, text in files.items()}
    assert (bodies["Tides"], bodies["Log 2"], bodies["_index"]) == ("High", "B", "I")
    assert bodies["Links"].splitlines() == list(links.values())
    assert (tmp_path / "memories" / "Tides 3.md").exists()


def test_a_source_has_its_own_date_and_says_which_of_its_words_no_longer_stand(space, tmp_path):
    import_files(space, {"2020-03-04.md": b"Notes of the day."})
    memory = make.memory(space, "The office is in Leeds.")
    for town in ("York", "Hull"):
        make.change(memory, f"The office is in {town}.", "change")
    write_folder(space, tmp_path, conversations=False)
    sources = [frontmatter.load(path) for path in (tmp_path / "sources").iterdir()]
    retired = {town for each in sources for town in re.findall(r"~~The office is in (\w+)", each.content)}
    assert (retired, min(each["date"] for each in sources)) == ({"Leeds", "York"}, "2020-03-04")


def test_a_memory_that_quotes_changed_words_comes_with_the_change(space, tmp_path):
    message = make.said(space, "I fly to Oslo. I stay at the Hilton.")
    memories.write(space, Wording("Trip", "Oslo, at the Hilton", "concept"), make.quote(message), confirm=True)
    make.change(message, "I stay at the Radisson", passage="I stay at the Hilton.")
    write_folder(space, tmp_path, conversations=False)
    assert "> I stay at the Radisson" in (tmp_path / "memories/Trip.md").read_text("utf-8")


def test_a_flagged_memory_is_exported_with_its_doubt(space, tmp_path):
    flags.raise_flag(make.memory(space, "Port 80", "Port"), Flag.Reason.QUOTE_GONE, "Port 80", IMPORT)
    write_folder(space, tmp_path, conversations=False)
    assert "> [!warning] Its file has changed" in next(tmp_path.rglob("Port.md")).read_text("utf-8")
