from dataclasses import replace
from io import StringIO

import pytest
from django.core.management import call_command
from django.urls import reverse

from spaces.lib import limits
from spaces.lib.errors import AppError
from tests.support.site import ARTICLE, serve_site
from xingxi.importing.formats import article, html
from xingxi.importing.inputs import web
from xingxi.importing.inputs.files import on_disk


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


STORY = "<p>" + "The orchard closes in spring, while the trees are sprayed and the paths are cleared. " * 3 + "</p>"
OTHERS = '<ul><li><h1><a href="/a">Pears are in</a></h1><time datetime="2026-01-02">then</time></li></ul>'


def read_page(tmp_path, head, body):
    (path := tmp_path / "page").write_text(f"<html><head>{head}</head><body>{body}</body></html>")
    return next(article.parse(replace(on_disk(path), modified=None)))


@pytest.mark.parametrize(
    ("head", "headline", "title"),
    [
        ("<title>Orchard news | The Gazette</title>", "<h2>Orchard news</h2>", "Orchard news"),
        ("<title>果园春季关闭_新闻网</title>", "<div>果园春季关闭<br></div>", "果园春季关闭"),
        (
            '<title>市政府</title><meta name="ArticleTitle" content="果园春季关闭">',
            "<b>果园春季关闭</b>",
            "果园春季关闭",
        ),
    ],
)
def test_a_page_has_its_own_headline_and_the_date_under_that(tmp_path, head, headline, title):
    page = read_page(tmp_path, head, f"{OTHERS}<div>{headline}<span>时间：2026年3月4日 23:00</span>{STORY}</div>")
    assert (page.title, page.at.date().isoformat()) == (title, "2026-03-04")


def test_a_date_in_a_story_or_a_footnote_is_not_the_pages(tmp_path):
    body = f'<h1>Orchard</h1>{STORY}<p>It opened on 2001-05-06.</p><span class="date">Retrieved 2010-01-25</span>'
    assert read_page(tmp_path, "<title>Orchard</title>", body).at is None


def test_headings_that_the_extractor_would_drop_are_kept(tmp_path):
    section = '<div class="sect1"><div class="titlepage"><div><h2 class="title">{0}</h2></div></div>'
    section += f"<p>{{0}}. {STORY[3:]}</div>"
    body = f"<div>{''.join(map(section.format, ['Pruning', 'Spraying']))}</div>"
    assert "## Spraying" in read_page(tmp_path, "<title>Guide</title>", body).body


def test_a_table_that_only_lays_out_the_page_does_not_run_its_paragraphs_together():
    inner = "<table><tr><td><p>First law.</p><p>Second law.</p></td></tr></table>"
    assert html.convert(f"<table><tr><td>Menu</td><td>{inner}</td></tr></table>").text.split("\n\n") == [
        "Menu",
        "First law.",
        "Second law.",
    ]


@pytest.mark.parametrize("opening", ["<p>发布时间：2026-03-04</p>", "<p>March 4, 2026 -- The gates will be shut.</p>"])
def test_a_page_with_no_headline_has_the_date_that_opens_its_article(tmp_path, opening):
    page = read_page(tmp_path, "<title>The Gazette</title>", f"<article>{opening}{STORY}</article>")
    assert page.at.date().isoformat() == "2026-03-04"


def test_a_table_of_data_inside_a_newsletters_stays_a_table():
    fees = "<table><tr><th>City</th><th>Fee</th></tr><tr><td>Xiamen</td><td>$120</td></tr></table>"
    text = html.convert(f"<table><tr><td><h2>Cranes</h2>{STORY}</td><td>{fees}</td></tr></table>").text
    assert text.startswith("## Cranes\n") and "\n| Xiamen | $120 |" in text


def test_a_lead_that_stands_apart_from_its_article_is_kept(tmp_path):
    lead = "Visitors are asked to stay away until the blossom has set."
    body = f'<div class="promo"><h1>Orchard</h1><h2>{lead}</h2></div><article>{STORY}</article>'
    assert read_page(tmp_path, "<title>Orchard</title>", body).body.count(lead) == 1


def test_an_article_after_a_stray_end_of_the_page_is_read(tmp_path):
    page = read_page(tmp_path, "<title>Orchard</title>", f"<div>Home | Sign in</div></body></html><div>{STORY}</div>")
    assert "trees are sprayed" in page.body


def test_neither_a_licence_number_nor_the_day_that_a_page_was_built_is_its_date(tmp_path):
    head = '<title>Orchard</title><meta name="others" content="built 2023-10-23">'
    assert read_page(tmp_path, head, f"<h1>Orchard</h1><p>ICP B2-20181004</p>{STORY}").at is None


def test_a_sites_banner_is_not_the_title_though_it_is_the_longer_name(tmp_path):
    body = f"<h1>The orchard keeper's handbook</h1><article><h1>Pruning in winter</h1>{STORY}</article>"
    page = read_page(tmp_path, "<title>Pruning in winter — The orchard keeper's handbook</title>", body)
    assert page.title == "Pruning in winter"


def test_a_readers_comment_is_not_taken_for_the_lead(tmp_path):
    text = "<div>The trees are sprayed at dawn, when the bees are still in their hives.</div>" * 80
    comment = '<div class="comments"><p>I have never found that the hour of the day matters at all.</p></div>'
    page = read_page(tmp_path, "<title>Orchard</title>", f"<h1>Orchard</h1><article>{text}</article>{comment}")
    assert "never found" not in page.body


def test_a_small_later_part_of_the_name_is_not_taken_for_the_headline(tmp_path):
    body = f"<h1>The orchard handbook</h1><div>{STORY}</div>"
    assert read_page(tmp_path, "<title>Pears - The orchard handbook</title>", body).title.startswith("Pears")


def test_the_day_that_is_shown_goes_before_the_same_time_in_another_zone(tmp_path):
    head = '<title>Orchard</title><meta property="article:published_time" content="2026-03-05T03:00:00Z">'
    page = read_page(tmp_path, head, f"<h1>Orchard</h1><p>March 4, 2026</p>{STORY}")
    assert page.at.date().isoformat() == "2026-03-04"


def test_sentences_with_code_in_them_stay_whole_and_in_order(tmp_path):
    opening = '<div class="para">Run <code>prune</code> with <code>--winter</code> once the leaves are down.</div>'
    body = f'<div class="section">{opening}<div class="section"><h3>Spraying</h3>{STORY}</div></div>'
    text = read_page(tmp_path, "<title>Guide</title>", body).body
    assert text.startswith("Run `prune` with `--winter` once the leaves are down.\n\n### Spraying")


def test_what_stands_between_a_headline_and_its_article_is_kept(tmp_path):
    head = "<div id=header><h1>prune(1) Manual Page</h1><h2>Name</h2><p>prune - cut back</p></div>"
    body = f"{head}<div><pre>prune</pre>{STORY}{STORY.replace('spring', 'winter')}</div><div id=footer>Ours</div>"
    page = read_page(tmp_path, '<title>prune(1)</title><meta name="DisplayDate" content="2026-03-04">', body)
    assert (page.title, page.at.date().isoformat()) == ("prune(1) Manual Page", "2026-03-04")
    assert page.body.startswith("# prune(1) Manual Page\n\n## Name\n\nprune - cut back\n")
