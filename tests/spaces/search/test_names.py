"""A conversation is found by its title, and a source by its file's name."""

import json
from importlib import import_module

import pytest
from django.apps import apps
from django.core.management import call_command

from chat import sessions
from spaces import preferences
from spaces.db import files
from spaces.models import Passage, Record, Thread
from spaces.search.index import rebuilding, repair
from tests.support import make


def conversation(space, title, *bodies):
    session = sessions.create_session(space, title)
    return [make.said(space, body, session=session) for body in bodies]


def bring(space, path, *flags):
    call_command("import", str(path), "--space", str(space.uuid), *flags)


def bring_chat(space, folder, title, *turns):
    mapping, parent = {}, None
    for key, role, text in turns:
        message = {"author": {"role": role}, "create_time": 1.7e9, "content": {"content_type": "text", "parts": [text]}}
        mapping[key], parent = {"parent": parent, "message": message}, key
    file = folder / "conversations.json"
    file.write_text(json.dumps([{"id": "c", "title": title, "mapping": mapping, "current_node": parent}]))
    bring(space, file)


def upgrade(space):
    """Take the names out, as earlier releases stored things, and do what an upgrade does."""
    Record.objects.exclude(kind=Record.Kind.CHANGE).update(aliases="")
    repair.rebuild(space)
    import_module("chat.migrations.0007_titles_as_aliases").alias_titles(apps, None)
    import_module("knowledge.migrations.0015_file_names_as_aliases").alias_file_names(apps, None)
    assert preferences.get(files.REINDEX) == {"due": True}
    list(rebuilding.finish())


def test_a_title_finds_the_first_message_and_follows_a_rename(space):
    first, _second = conversation(space, "Garden budget", "Roses cost too much", "Tulips are cheap")
    assert make.quotes(space, "garden budget") == ["Roses cost too much"]
    assert make.found(space, "garden budget") == [("said", "Roses cost too much")]
    sessions.update_session(first.session, title="花园预算", recall_enabled=True)
    assert make.quotes(space, "garden budget") == []
    assert make.quotes(space, "花园") == ["Roses cost too much"]
    assert repair.agrees_with_text(space)


@pytest.mark.parametrize("title", ["#12", "New chat", "Untitled", "新对话 3", "2025-01-02", "Roses cost", ""])
def test_a_title_that_adds_nothing_is_not_indexed(space, title):
    conversation(space, title, "Roses cost too much")
    assert Passage.objects.get().heading == ""


def test_an_import_gives_the_title_to_the_first_message_whenever_that_comes(space, tmp_path):
    greeting, roses, tulips = ("a", "assistant", "Hello"), ("b", "user", "Roses"), ("c", "user", "Tulips")
    bring_chat(space, tmp_path, "Garden budget", greeting)
    bring_chat(space, tmp_path, "Garden budget", greeting, tulips)
    assert make.quotes(space, "garden") == ["Tulips"]
    bring_chat(space, tmp_path, "Garden budget", greeting, roses, tulips)
    assert make.quotes(space, "garden") == ["Roses"]
    assert repair.agrees_with_text(space)


def test_the_title_passes_over_a_corrected_message(space):
    first, _second = conversation(space, "Garden budget", "Roses cost ten", "Tulips are cheap")
    make.change(first, "Roses cost twenty")
    assert make.quotes(space, "garden budget") == ["Tulips are cheap"]


def test_a_title_that_says_a_corrected_statement_finds_nothing(space):
    _first, second = conversation(space, "Living in Bergen", "Hello there", "I am living in Bergen")
    make.change(second, "I moved to Oslo")
    assert make.quotes(space, "Bergen") == []


def test_a_partly_corrected_message_is_found_by_title_but_not_by_its_corrected_words(space):
    [message] = conversation(space, "Garden roses", "Roses cost ten. Tulips are cheap.")
    make.change(message, "They cost twenty", passage="Roses cost ten.")
    assert make.quotes(space, "garden") == ["Tulips are cheap."]
    assert make.quotes(space, "roses") == []


def test_a_file_name_finds_only_the_start_of_a_long_source_and_follows_a_move(space, tmp_path):
    (folder := tmp_path / "papers").mkdir()
    file = folder / "heat_pump.md"
    file.write_text("---\ntitle: Scan\n---\nFitted in spring.\n\n" + "Keep the filter clean.\n\n" * 200)
    bring(space, folder, "--sync")
    [found] = make.passages(space, "heat pump")
    assert "Fitted in spring." in found
    lengths = dict(Passage.objects.values_list("start", "length"))
    file.rename(folder / "cellar.md")
    bring(space, folder, "--sync")
    assert make.passages(space, "heat pump") == []
    assert make.passages(space, "cellar.md") == [found]
    assert dict(Passage.objects.values_list("start", "length")) == lengths
    assert repair.agrees_with_text(space)


def test_the_migrations_give_stored_records_the_same_names(space, tmp_path):
    for title in ("Garden budget", "#12", "Roses cost", ""):
        conversation(space, title, "Roses cost too much", "Tulips are cheap")
    (tmp_path / "heat pump.html").write_text("<title>Scan</title><p>Fitted in spring.</p>")
    (tmp_path / "plain.txt").write_text("Nothing much.")
    for name in ("heat pump.html", "plain.txt"):
        bring(space, tmp_path / name)
    named = Record.objects.exclude(aliases="").values_list("pk", "aliases")
    before = dict(named.all())
    assert sorted(before.values()) == ["Garden budget", "heat pump.html"]
    upgrade(space)
    assert dict(named.all()) == before
    assert make.quotes(space, "garden") == ["Roses cost too much"]
    assert make.passages(space, "heat pump") == ["Fitted in spring."]


def test_an_upgrade_indexes_the_title_of_a_corrected_conversation_unless_it_says_the_old_thing(space):
    roses, _tulips = conversation(space, "Garden budget", "Roses cost ten", "Tulips are cheap")
    make.change(roses, "Roses cost twenty")
    _hello, home = conversation(space, "Home", "Hello there", "I am living in Bergen")
    make.change(home, "I moved to Oslo")
    Thread.objects.filter(title="Home").update(title="Living in Bergen")  # As an earlier release left it.
    upgrade(space)
    assert make.quotes(space, "garden") == ["Tulips are cheap"]
    assert make.quotes(space, "Bergen") == []


def test_a_deleted_or_hidden_conversation_is_not_found_by_its_title(space):
    [hidden] = conversation(space, "Garden budget", "Roses cost too much")
    [deleted] = conversation(space, "Garden quince", "Tulips are cheap")
    sessions.update_session(hidden.session, title="Garden budget", recall_enabled=False)
    sessions.delete_session(deleted.session)
    assert make.found(space, "garden budget quince") == []
    assert not Record.objects.filter(aliases__contains="quince").exists()
    assert repair.agrees_with_text(space)


def test_a_one_word_title_that_a_change_covers_finds_nothing(space):
    _first, second = conversation(space, "Bergen", "Hello there", "I am living in Bergen")
    make.change(second, "I moved to Oslo")
    assert make.quotes(space, "Bergen") == []
