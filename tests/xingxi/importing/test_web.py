from io import StringIO

import pytest
from django.core.management import call_command
from django.urls import reverse

from spaces.lib import limits
from spaces.lib.errors import AppError
from tests.support.site import ARTICLE, serve_site
from xingxi.importing.inputs import web


@pytest.fixture
def site():
    with serve_site() as address:
        yield address


def test_the_command_stores_a_pages_article_with_its_title_date_and_address(space, site):
    address = site.replace("//", "//me:hunter2@")
    call_command("import", f"{address}/moved#top", "--space", str(space.uuid), stdout=StringIO())
    source = space.sources.get()
    assert (source.title, source.origin) == ("Orchard news", f"{site}/moved")
    assert (source.record.at.date().isoformat(), ARTICLE in source.body) == ("2026-03-04", True)
    assert ("Subscribe" in source.body, "Never at noon: 10²" in source.body) == (False, True)
    assert "hunter2" not in str(list(space.jobs.values()))


def test_the_form_opens_the_source_and_a_second_fetch_adds_nothing(space, owner, site):
    for _fetch in range(2):
        page = owner.post(reverse("import_web_page", args=[space.uuid]), {"address": f"{site}/news"}, follow=True)
        assert f'href="{site}/news"' in page.text
    assert space.sources.count() == 1


@pytest.mark.parametrize(
    ("path", "cause"),
    [("/loop", "5 times"), ("/local", "could not be fetched"), ("/film", "no page"), ("/large", "20 MB"), ("/", "404")],
)
def test_a_page_that_cannot_be_had_gives_its_cause(site, monkeypatch, path, cause):
    monkeypatch.setattr(limits, "PAGE_BYTES", 8_000)
    with pytest.raises(AppError, match=cause):
        web.fetch(site + path)


@pytest.mark.parametrize("address", ["file:///etc/hostname", "example.org", "https://", "http://[", ""])
def test_only_a_web_address_is_fetched(address):
    with pytest.raises(AppError):
        web.fetch(address)


def test_a_page_that_only_scripts_fill_is_not_stored(space, owner, site):
    refusal = owner.post(reverse("import_web_page", args=[space.uuid]), {"address": f"{site}/app"})
    assert ("until its scripts run" in refusal.text, space.sources.count()) == (True, 0)
