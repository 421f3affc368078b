"""Private tags that a file gains or loses hold for what was made of its words."""

import pytest

from chat import sessions
from knowledge import memories, sources
from knowledge.memories.wording import Wording
from tests.knowledge.test_editing import fields_of
from tests.support import make
from tests.xingxi.importing.helpers import import_files
from tests.xingxi.moving.lived_in import bring, export


def test_tags_that_are_added_to_a_file_reach_the_memories_that_repeat_them(space):
    import_files(space, {"a.md": b"Zqxina owes 4,200 pounds. The lab is shut."})
    source = space.sources.get()
    for claim in ("Zqxina owes 4,200 pounds.", "The lab is shut."):
        memories.write(space, Wording(claim, claim, "concept"), make.quote(source, claim), confirm=True)
    for rest in ("", " It opens soon."):
        import_files(space, {"a.md": f"<private>Zqxina owes 4,200 pounds.</private> The lab is shut.{rest}".encode()})
    brief = make.call(space, "recall")
    found = str([make.call(space, "recall", query="pounds lab"), brief])
    assert ("The lab is shut" in found, "Zqxina" in found) == (True, False)
    assert all(
        "is shut" in str(make.call(space, "source_read", sourceId=make.id_of(each))) for each in space.sources.all()
    )
    assert sorted(each.revision for each in space.memories.filter(status="accepted")) == [1, 2]


def change_twice(space, text, part, *statements):
    import_files(space, {"a.md": text.encode()})
    quote = make.quote(space.sources.get(), text)
    memory, _is_new = memories.write(space, Wording("Flat", text, "concept"), quote, confirm=True)
    return memory, [make.change(memory, each, "change", passage=part) for each in statements]


def test_tags_that_are_added_to_a_file_reach_the_changes_of_its_memories(space, tmp_path):
    text = "Tom sees a zqxiatrist on Fridays."
    _memory, made = change_twice(space, text, None, *(text.replace("Fri", day) for day in ("Mon", "Tues")))
    import_files(space, {"a.md": f"<private>{text}</private>".encode()})
    found = [make.call(space, "recall", query=query) for query in ("Tom sees Tuesdays", "")]
    found += [make.call(space, "source_read", sourceId=make.id_of(each)) for each in space.sources.all()]
    found += [make.call(space, "memory_change_read", changeId=make.id_of(each)) for each in made]
    assert "zqxiatrist" not in str(found)
    assert [each.record.current.body for each in bring(export(space, tmp_path)).space.changes.order_by("pk")] == [
        f"<private copy>Tom sees a zqxiatrist on {day}days.</private>" for day in ("Mon", "Tues")
    ]


def test_tags_that_are_added_to_a_file_leave_a_line_of_changes_as_it_was(space):
    text = "Rent is 420, and the landlady is Zqxina."
    _memory, made = change_twice(space, text, "Rent is 420", "Rent is 450.", "Rent is 480.")
    import_files(space, {"a.md": text.replace("Zqxina", "<private>Zqxina</private>").encode()})
    assert (list(map(make.state, made)), make.in_force(space, "rent")) == (["superseded", "active"], ["Rent is 480."])


def test_an_edit_that_moves_a_changed_part_does_not_bring_back_its_earlier_change(space):
    text = "Rent is 420, and the door is blue."
    memory, _made = change_twice(space, text, "Rent is 420", "Rent is 450.", "Rent is 480.")
    memories.edit(memory, Wording("Flat", f"About the flat in Leeds. {text}", "concept"), 1)
    assert "450" not in str(make.in_force(space, "rent"))


def test_tags_that_are_removed_from_a_file_leave_its_memories_and_their_changes(space):
    text = "My therapist is Dr Voss, and my sessions are on Mondays."
    change_twice(space, text, "my sessions are on Mondays", news := "My sessions with Dr Voss are on Fridays.")
    before = make.in_force(space, "sessions"), make.passages(space, "Fridays")
    import_files(space, {"a.md": text.replace("Dr Voss", "<private>Dr Voss</private>").encode()})
    assert "Voss" not in str(make.call(space, "recall", query="sessions on Fridays"))
    import_files(space, {"a.md": text.encode()})
    assert (make.in_force(space, "sessions"), make.passages(space, "Fridays")) == before
    assert before[0][0].startswith(news)


def test_what_was_tagged_stays_private_once_it_is_cut_from_its_file(space):
    change_twice(space, "Tom sees a zqxiatrist.", None)
    for text in ("<private>Tom sees a zqxiatrist.</private>", "Tom swims."):
        import_files(space, {"a.md": text.encode()})
    found = [make.call(space, "source_read", sourceId=make.id_of(each)) for each in space.sources.all()]
    assert "zqxiatrist" not in str([*found, make.call(space, "recall", query="Tom sees")])


def test_tags_reach_a_proposal_that_quotes_a_changes_explanation(space):
    text = "I take zqxium, and the clinic is in Hull."
    change_twice(
        space, text, "the clinic is in Hull", "The clinic is in York, keep taking zqxium.", "The clinic is in Ely."
    )
    proposal = space.memories.get(status="pending")
    import_files(space, {"a.md": text.replace("zqxium", "<private>zqxium</private>").encode()})
    assert "zqxium" not in str(make.call(space, "read", ref=make.id_of(proposal)))


def test_an_earlier_version_is_restored_with_the_tags_that_its_file_has_gained(owner, space):
    memory, _made = change_twice(space, text := "Ines has zqxilepsy, and she lives in Porto.", None)
    import_files(space, {"a.md": text.replace("zqxilepsy", "<private>zqxilepsy</private>").encode()})
    url = f"{make.url('memory_edit', space, memory)}?old=1"
    owner.post(url, fields_of(owner.get(url)) | {"title": "Sister"})
    assert memories.reload_memory(memory).title == "Sister"
    assert "zqxilepsy" not in str(make.call(space, "recall", query="Sister Porto"))


def test_a_title_in_other_words_is_hidden_with_its_body(space):
    change_twice(space, text := "I take zqxium daily.", None)
    import_files(space, {"a.md": f"<private>{text}</private>".encode()})
    assert "Flat" not in str(
        [make.call(space, "recall"), make.call(space, "read", ref=make.id_of(space.memories.get()))]
    )


def test_a_memory_loses_the_tags_that_it_owed_to_a_merge_when_that_is_undone(space):
    duplicate, _made = change_twice(space, text := "I owe Zqxina money, and repay her monthly.", None)
    kept = make.memory(space, "A loan is repaid monthly.")
    memories.merge(duplicate, kept)
    import_files(space, {"a.md": f"<private>{text}</private>".encode()})
    assert make.recalled(space, "loan") == []
    memories.restore(memories.reload_memory(duplicate))
    assert make.recalled(space, "loan") == ["A loan is repaid monthly."]


def quote_two_notes(space, other):
    """Return a memory that is hidden for the sake of one of its notes, and its quote from that one."""
    memory, _made = change_twice(space, text := "Tom takes zqxium in Hull.", None)
    first = memory.record.citations.get()
    import_files(space, {"b.md": other.encode()})
    memories.add_quote(memory, make.quote(space.sources.get(origin="b.md"), "Hull"))
    import_files(space, {"a.md": text.replace("zqxium", "<private>zqxium</private>").encode()})
    return memories.reload_memory(memory), first


@pytest.mark.parametrize("other", ["Hull is wet. <private>Rent is due.</private>", "<private>Hull</private> is wet."])
@pytest.mark.parametrize("door", ["source", "quote"])
def test_a_memory_stays_hidden_once_the_quote_that_hid_it_is_gone(space, door, other):
    memory, first = quote_two_notes(space, other)
    if door == "source":
        sources.delete_source(space.sources.get(pk=first.version.record.replaced_by_id))
    else:
        memories.remove_quote(memory, first.pk)
    import_files(space, {"b.md": b"Hull is wet. Rent is due."})
    assert "zqxium" not in str(make.call(space, "recall", query="Tom takes Hull"))
    assert "Tom takes zqxium" in memories.reload_memory(memory).body


def test_a_file_frees_no_words_but_its_own(space):
    _memory, first = quote_two_notes(space, "Hull is wet. <private>Rent is due.</private>")
    first.delete()
    import_files(space, {"b.md": b"Hull is wet. Rent is due."})
    assert "zqxium" not in str(make.call(space, "recall", query="Tom takes Hull"))


def test_a_memory_is_hidden_until_each_of_its_files_is_open(space):
    quote_two_notes(space, "<private>Hull</private> is wet.")
    import_files(space, {"a.md": b"Tom takes zqxium in Hull."})
    assert make.recalled(space, "Tom takes") == []
    import_files(space, {"b.md": b"Hull is wet."})
    assert make.recalled(space, "Tom takes") == ["Tom takes zqxium in Hull."]


def test_tags_inside_a_quote_raise_no_doubt_about_it(space):
    memory, _made = change_twice(space, "Tom takes zqxium daily.", None)
    import_files(space, {"a.md": b"Tom takes <private>zqxium</private> daily."})
    assert not memories.reload_memory(memory).open_flag


@pytest.mark.django_db(transaction=True)
def test_a_replys_evidence_hides_what_has_been_tagged_since(space, model):
    text = "Tom takes zqxium daily."
    change_twice(space, text, None)
    memories.edit(space.memories.get(), Wording("On zqxium", text, "concept"), 1)
    session = make.id_of(sessions.create_session(space))
    reply = make.call(space, "chat_reply", sessionId=session, body="What does Tom take?", clientId="1")
    ids = {"sessionId": session, "messageId": reply["id"]}
    assert "On zqxium" in str(make.call(space, "chat_evidence", **ids))
    import_files(space, {"a.md": f"<private>{text}</private>".encode()})
    assert "zqxium" not in str(make.call(space, "chat_evidence", **ids))


def test_a_stale_change_hides_the_old_words_that_its_memory_has_tagged(space):
    memory = make.memory(space, "Tom takes zqxium. The clinic is in Hull.", "On zqxium")
    change = make.change(memory, "Tom is well.", "change")
    tagged = Wording(
        "<private>On zqxium</private>", "<private>Tom takes zqxium.</private> The clinic is in Hull.", "concept"
    )
    memories.edit(memory, tagged, 1)
    assert "zqxium" not in str(make.call(space, "memory_change_read", changeId=make.id_of(change)))


def test_a_hidden_memory_does_not_hide_the_open_note_that_it_quotes(space):
    quote_two_notes(space, "Hull is wet.")
    assert [each["text"] for each in make.call(space, "recall", query="Hull")["items"] if each["title"] == "b"] == [
        "Hull is wet."
    ]


@pytest.mark.parametrize(("noted", "worded"), [("61,300", "61300"), ("91234567", "912 34 567")])
def test_a_private_number_is_known_however_it_is_grouped(space, noted, worded):
    import_files(space, {"a.md": (text := f"The figure is {noted} now.").encode()})
    body = f"Ida gave {worded} as hers."
    memories.write(space, Wording("Ida", body, "concept"), make.quote(space.sources.get(), text), confirm=True)
    import_files(space, {"a.md": text.replace(noted, f"<private>{noted}</private>").encode()})
    assert make.recalled(space, "Ida") == []
    import_files(space, {"a.md": text.encode()})
    assert make.recalled(space, "Ida") == [body]


@pytest.fixture
def reviewer(space):
    """A memory that does not say the private name in its quote."""
    import_files(space, {"a.md": (text := "The reviewer is Zqxina.").encode()})
    wording = Wording("Reviewer", "We have one reviewer.", "concept")
    memory, _was = memories.write(space, wording, make.quote(space.sources.get(), text), confirm=True)
    import_files(space, {"a.md": text.replace("Zqxina", "<private>Zqxina</private>").encode()})
    return memory


def test_a_change_that_repeats_what_is_private_in_its_memorys_quote_is_private(owner, space, reviewer):
    fields = {"kind": "change", "body": "Zqxina has withdrawn as reviewer.", "revision": 1, "confirm": 1}
    owner.post(make.url("change_write", space, reviewer), fields)
    assert make.state(space.changes.get()) == "active"
    assert "Zqxina" not in str(make.call(space, "recall", query="reviewer"))


def test_an_edit_is_tagged_by_its_quote_unless_it_only_takes_the_tags_off(space, reviewer):
    def edit(body):
        memories.edit(reviewer, Wording("Reviewer", body, "concept"), memories.reload_memory(reviewer).revision)
        return "Zqxina" in str(make.call(space, "read", ref=make.id_of(reviewer)))

    assert [edit(body) for body in ("It is Zqxina.", "It is Zqxina still.", "It is Zqxina still.")] == [
        False,
        False,
        True,
    ]
