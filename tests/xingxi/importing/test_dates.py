import os
from datetime import UTC, date, datetime, timedelta

import pytest
from django.utils import timezone

from changes.recall import recall
from tests.xingxi.importing.helpers import import_files, read_document
from xingxi.importing.inputs.files import walk_files
from xingxi.importing.report import Options
from xingxi.importing.run import Import

SPELLINGS = ["2026-03-04", "2026/3/4", "2026年3月4日", "March 4th, 2026", "4 Mar 2026", "04.03.2026", "20260304"]


def read_day(name, text="Text"):
    at = read_document(name, text.encode())[0].at
    return at and timezone.localtime(at).date()


@pytest.mark.parametrize("spelling", [*SPELLINGS, '"[[2026-03-04]]"', "2026-03-04T23:30:00"])
@pytest.mark.parametrize("form", ["---\nDate: {}\n---\nText", "# Trip\n\nCreated: {}\n", "date:: {}\n- Text"])
def test_a_notes_own_date_comes_before_its_name(form, spelling):
    assert read_day("2020-01-01.md", form.format(spelling)) == date(2026, 3, 4)


@pytest.mark.parametrize(
    "name", ["20260304纪要.txt", "2026_03_04.md", "Call 2026-03-04.txt", "202603041530 Idea.org", "Mar 4th, 2026.md"]
)
def test_a_name_gives_a_date(name):
    assert read_day(name) == date(2026, 3, 4)


@pytest.mark.parametrize("name", ["03-04-2026.md", "2026-13-40.md", "Order 8820260304.md", "INV20260304.md", "2026.md"])
def test_what_may_be_no_date_or_another_is_none(name):
    assert read_day(name) is None


def test_importing_again_dates_a_note_by_its_file_and_touching_it_does_not(space, tmp_path):
    (note := tmp_path / "a.md").write_text("Text")
    then = datetime(2024, 5, 6, tzinfo=UTC)
    for time in (timezone.now(), then, timezone.now()):
        os.utime(note, (time.timestamp(),) * 2)
        Import(space, Options()).run(list(walk_files([tmp_path])))
    source = space.sources.get()
    assert (source.record.at, space.events.get().at) == (then, then)
    assert timezone.now() - source.created_at < timedelta(minutes=1)


def test_a_question_about_a_time_finds_the_notes_of_that_time(space):
    days = {back: timezone.localdate() - timedelta(back) for back in (1, 40)}
    import_files(space, {f"{days[40]}.md": b"Painted the shed.", f"{days[1]}.md": b"Swept the shed, and the yard."})
    for question in ("What did I do yesterday?", "昨天做了什么", "What happened to the shed yesterday?"):
        assert recall(space, "source", question, 5).hits[0].text.startswith("Swept")
