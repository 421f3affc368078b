from datetime import datetime

import pytest
from django.utils import timezone

from knowledge import sources
from knowledge.models import Source
from knowledge.sources import documents
from spaces.lib.errors import AppError
from tests.support import make


def all_titles(space, **arguments):
    """As an agent pages that sends back every marker it is given."""
    titles, markers = [], {}
    while True:
        result = make.call(space, "source_search", **arguments, **markers)
        titles += [passage["title"] for passage in result["passages"]]
        if not result["nextBefore"]:
            return titles
        markers = {"before": result["nextBefore"], "offset": result.get("nextOffset")}


def test_an_empty_query_pages_through_each_current_source_once(space, outsider):
    for number in range(7):
        make.source(space, "Long. " * 500, f"Note {number}")
    for body in ("Old", "New"):
        documents.save(space, documents.Document("file.md", body, body))
    sources.add_source(space, "Lesson", "A submission", Source.Channel.SUBMISSION)
    make.source(outsider, "Theirs")
    space.records.update(at=timezone.now())
    assert all_titles(space, limit=3) == ["New", *(f"Note {number}" for number in reversed(range(7)))]


def test_a_page_that_is_cut_to_fit_skips_nothing(space):
    for number in range(60):
        make.source(space, "潮" * 800, str(number))
    first = make.call(space, "source_search", limit=50)
    second = make.call(space, "source_search", limit=50, offset=first["nextOffset"])
    assert second["passages"][0]["title"] == str(59 - len(first["passages"]))
    assert all_titles(space, limit=50) == [str(number) for number in reversed(range(60))]


def test_a_cursor_outlasts_additions_and_deletions(space):
    _oldest, middle = make.source(space, "One"), make.source(space, "Two")
    before = make.call(space, "source_search", limit=1)["nextBefore"]
    sources.delete_source(middle)
    make.source(space, "Three")
    assert make.passages(space, "", before=before) == ["One"]


def test_a_passage_has_its_path_and_date(space):
    note = documents.save(space, documents.Document("trips/ferry.md", "Ferry", "It leaves at nine."))
    for query in ("", "ferry"):
        (passage,) = make.call(space, "source_search", query=query)["passages"]
        assert passage["path"] == "trips/ferry.md"
        assert abs(datetime.fromisoformat(passage["at"]) - note.created_at).total_seconds() < 1


@pytest.mark.parametrize(("query", "refusal"), [("", "not valid"), ("ferry", "either it or the query")])
def test_a_cursor_that_cannot_be_followed_is_refused(space, query, refusal):
    with pytest.raises(AppError, match=refusal):
        make.call(space, "source_search", query=query, before="soon")
