import re
from itertools import combinations

import pytest
from playwright.sync_api import expect

from knowledge.models import Star
from knowledge.starmap import chart
from tests.benchmarks import filler
from tests.browser.samples import add_sample
from tests.browser.sky import (
    SKY,
    at_rest,
    click_star,
    expect_count,
    is_in_view,
    label_place,
    labels,
    open_sky,
    place,
    scale,
)
from tests.browser.steps import agree, click, go, loading, type_into
from tests.support import make

# Notes each text on a canvas that a line is then drawn through.
NOTE_STRUCK = """{
  const pen = CanvasRenderingContext2D.prototype, { fillText, fillRect } = pen;
  let last;
  window.struck = new Set();
  pen.fillText = function (text, x, y) { last = { text, x, y }; fillText.call(this, text, x, y); };
  pen.fillRect = function (x, y, ...size) {
    if (x === last?.x && Math.abs(y - last.y) < 1) struck.add(last.text);
    fillRect.call(this, x, y, ...size);
  };
}"""


@pytest.fixture
def sky(open_page, space):
    return open_sky(open_page(reduced_motion="reduce"), add_sample(space))


@pytest.fixture
def panel(sky):
    return sky.locator("#star-panel")


def test_it_turns_zooms_and_rests(sky):
    start = place(sky, "Spring tide")
    boxes = labels(sky)
    assert len(boxes) > 20
    for a, b in combinations(boxes, 2):
        assert a["right"] <= b["left"] or b["right"] <= a["left"] or a["bottom"] <= b["top"] or b["bottom"] <= a["top"]
    sky.mouse.move(700, 450)
    sky.mouse.down()
    sky.mouse.move(820, 480, steps=4)
    sky.mouse.up()
    turned = place(sky, "Spring tide")
    sky.keyboard.press("+")
    assert start != turned != place(sky, "Spring tide")
    sky.reload()
    expect_count(sky, 39)
    assert place(sky, "Spring tide") == start
    assert at_rest(sky, f"[{SKY}.nextFrame, {SKY}.flight]") == [None, None]


def test_the_pages_keys_still_work_after_a_click(sky, panel):
    click_star(sky, "Storm surges")
    expect(panel).to_contain_text("Evidence")
    for key, dialog in (("/", "#search-box"), ("?", "#shortcuts")):
        sky.keyboard.press(key)
        expect(sky.locator(dialog)).to_be_visible()
        sky.keyboard.press("Escape")
    sky.keyboard.press("Tab")
    expect(sky.get_by_label("Filter by words")).to_be_focused()
    for key in ("Tab", "Tab", "Tab", "Tab", "Enter"):
        sky.keyboard.press(key)
    expect(sky.get_by_text("Suggested relation")).to_be_visible()
    sky.keyboard.press("Escape")
    expect(panel).to_be_visible()
    sky.keyboard.press("Escape")
    expect(panel).to_be_hidden()


def test_stars_are_opened_by_keys_alone(sky, panel):
    sky.keyboard.press("p")
    last = sky.locator("[data-announce]").text_content()
    for key in ("n", "p", "Enter"):
        sky.keyboard.press(key)
    expect(panel.locator(".claim")).to_have_text(last)
    assert last == sky.evaluate(f"{SKY}.scene.constellations.at(-1).members.at(-1).title")


def test_a_filter_zooms_to_its_matches_and_survives_a_reload(sky):
    whole = scale(sky)
    sky.get_by_role("button", name="Workflow").click()
    expect_count(sky, 3)
    assert scale(sky) > whole
    sky.keyboard.press("f")
    sky.keyboard.type("crashes")
    expect_count(sky, 1)
    sky.reload()
    expect_count(sky, 1)
    type_into(sky.get_by_label("Filter by words"), "no such -0+ words")
    expect(sky.get_by_text("Nothing matches.")).to_be_visible()
    sky.get_by_role("button", name="Whole sky").click()
    expect_count(sky, 39)
    assert scale(sky) == pytest.approx(whole)


def test_names_can_be_clicked(sky, panel):
    whole = scale(sky)
    sky.locator("canvas").click(position=label_place(sky, "✦ Chart datum"))
    assert scale(sky) > 1.5 * whole
    sky.locator("canvas").click(position=label_place(sky, "Spring tide"))
    expect(panel.locator(".claim")).to_have_text("Spring tide")


def test_a_hovered_star_is_named_however_crowded_the_sky(open_page, space):
    filler.add_relations(filler.add_memories(space, 120), 240)
    page = open_sky(open_page(reduced_motion="reduce"), space)
    for _step in range(4):
        page.keyboard.press("-")
    titles = set(space.memories.values_list("record__current__title", flat=True))
    for title in sorted(titles - {label["name"] for label in labels(page)})[:8]:
        page.locator("canvas").hover(position=place(page, title))
        assert title in [label["name"] for label in labels(page)]


def test_a_large_sky_is_drawn_in_outline_before_its_chart_comes(open_page, space):
    filler.add_memories(space, count := chart.OUTLINE + 10)
    chart.ensure_placed(space)
    page = open_sky(open_page(reduced_motion="reduce"), space)
    held = []
    page.route("**/map/data/", lambda route: held.append(route))
    with page.expect_request("**/map/data/"):
        page.reload()
    assert (at_rest(page, f"{SKY}.scene.shown.length"), labels(page)) == (chart.OUTLINE, [])
    held[0].continue_()
    expect(page.get_by_text(f"{count} of {count} stars")).to_be_visible()


def test_the_panel_leaves_its_star_in_view(sky, panel):
    title = at_rest(sky, f"{SKY}.scene.stars.toSorted((a, b) => b.x - a.x)[0].title")
    click_star(sky, title)
    expect(panel.locator(".claim")).to_have_text(title)
    assert is_in_view(sky, title)
    sky.reload()
    expect(panel.locator(".claim")).to_have_text(title)
    assert is_in_view(sky, title)


def test_a_neighbourhood_is_shown_kept_in_the_address_and_dismissed(sky, panel):
    click_star(sky, "Storm surges")
    panel.get_by_role("button", name="Show only its neighbourhood").click()
    panel.get_by_role("button", name="Close").click()
    sky.reload()
    expect_count(sky, 4)
    sky.get_by_role("button", name="Only near “Storm surges”").click()
    expect_count(sky, 39)
    assert "near" not in sky.url


@pytest.mark.presses("memory_relate", "relation_remove")
def test_drawing_and_removing_a_relation_leaves_the_history_alone(sky, panel, space):
    click_star(sky, "Storm surges")
    expect(panel.locator("mark")).to_contain_text("storm surge can put the water")
    address, edges = sky.url, sky.evaluate(f"{SKY}.scene.edges.length")
    panel.get_by_role("button", name="Draw a relation").click()
    click_star(sky, "Spring tide")
    sky.wait_for_function(f"() => {SKY}.scene.edges.length === {edges + 1}")
    relation = space.relations.latest("pk")
    assert (relation.source.title, relation.target.title) == ("Storm surges", "Spring tide")
    panel.get_by_role("listitem").filter(has_text="Spring tide").get_by_role("button", name="Remove").click()
    agree(sky, "Remove")
    sky.wait_for_function(f"() => {SKY}.scene.edges.length === {edges}")
    relation.refresh_from_db()
    assert (relation.status, sky.url) == ("archived", address)
    go(sky, "Library")
    sky.go_back()
    expect_count(sky, 39)
    expect(panel.locator(".claim")).to_have_text("Storm surges")


def test_the_filter_is_carried_to_the_list_and_back(sky):
    for kind in ("Workflow", "Rule"):
        sky.get_by_role("button", name=kind).click()
    sky.get_by_role("link", name="List").click()
    expect(sky.get_by_label("Kind")).to_have_value("workflow,rule")
    expect(sky.locator("#results li > .meta").filter(has_not_text=re.compile("Workflow|Rule"))).to_have_count(0)
    with loading(sky):
        type_into(sky.get_by_label("Filter by words"), "crashes")
    expect(sky.locator(".row-title")).to_have_text(["Rolling back"])
    click(sky, "Show as a sky", role="link")
    expect_count(sky, 1)
    expect(sky.get_by_role("button", pressed=True)).to_have_text(["Notes", "Rule", "Workflow"])


@pytest.mark.presses("star_map")
def test_arranging_afresh_asks_first(sky, space):
    Star.objects.filter(space=space).update(z=9)
    sky.get_by_text("Legend").click()
    sky.get_by_role("button", name="Arrange the sky afresh").click()
    expect(sky.get_by_role("alertdialog")).to_contain_text("Every star may move.")
    assert space.stars.filter(z=9).count() == 35
    agree(sky, "Arrange the sky afresh")
    expect_count(sky, 39)
    assert space.stars.exclude(z=9).count() == 35


def test_a_retired_memorys_name_is_struck_through(open_page, space):
    make.memory(space, "The gate is green")
    make.change(make.memory(space, "I live in Leeds"), "I moved to York")
    page = open_page(reduced_motion="reduce")
    page.add_init_script(NOTE_STRUCK)
    open_sky(page, space)
    assert at_rest(page, "[...struck]") == ["I live in Leeds"]
