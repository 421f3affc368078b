from itertools import combinations

import pytest
from playwright.sync_api import expect

from tests.browser.steps import go

MAP = "document.querySelector('star-map')"
PLACE = f"title => {{ const {{x, y}} = {MAP}.scene.stars.find(star => star.title === title); return {{x, y}} }}"


@pytest.fixture
def sky(installation, visit):
    installation.env["XINGXI_NO_SEED"] = ""
    page = visit(reduced_motion="reduce")
    expect(page.get_by_text("33 of 33 stars")).to_be_visible()
    return page


def place(page, title):
    page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
    return page.evaluate(PLACE, title)


def click_star(page, title):
    page.locator("canvas").click(position=place(page, title))


def test_it_turns_zooms_and_rests(sky):
    start = place(sky, "Spring tide")
    boxes = sky.evaluate(f"{MAP}.renderer.labels.boxes")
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
    expect(sky.get_by_text("33 of 33 stars")).to_be_visible()
    assert place(sky, "Spring tide") == start
    sky.evaluate(f"() => {{ window.drawn = 0; {MAP}.renderer.draw = () => window.drawn++ }}")
    sky.wait_for_timeout(400)
    assert sky.evaluate("window.drawn") == 0


def test_filtering_by_kind_and_words(sky):
    sky.get_by_role("button", name="Workflow").click()
    expect(sky.get_by_text("3 of 33 stars")).to_be_visible()
    sky.get_by_label("Filter by words").fill("crashes")
    expect(sky.get_by_text("1 of 33 stars")).to_be_visible()
    sky.reload()
    expect(sky.get_by_text("1 of 33 stars")).to_be_visible()


def test_opening_a_star_and_drawing_and_removing_a_relation(sky):
    click_star(sky, "Storm surges")
    panel = sky.locator("#star-panel")
    expect(panel.locator("mark")).to_contain_text("storm surge can put the water")
    edges = sky.evaluate(f"{MAP}.scene.edges.length")
    panel.get_by_role("button", name="Draw a relation").click()
    click_star(sky, "Spring tide")
    row = panel.get_by_role("listitem").filter(has_text="Spring tide")
    expect(row).to_be_visible()
    sky.wait_for_function(f"() => {MAP}.scene.edges.length === {edges + 1}")
    row.get_by_role("button", name="Remove").click()
    sky.wait_for_function(f"() => {MAP}.scene.edges.length === {edges}")
    panel.get_by_role("button", name="Show only its neighbourhood").click()
    expect(sky.get_by_text("4 of 33 stars")).to_be_visible()


def test_the_timeline_opens_an_old_version(sky):
    go(sky, "Timeline")
    sky.get_by_role("combobox", name="Event").select_option("confirmed")
    expect(sky.locator("#results").get_by_text("Edited")).to_have_count(0)
    sky.get_by_role("link", name="Large targets for wet hands").click()
    expect(sky.get_by_text("Version 1 of 2")).to_be_visible()
    expect(sky.locator("article")).not_to_contain_text("well apart")


def test_the_search_box_opens_by_key_over_any_page(sky):
    sky.keyboard.press("/")
    sky.keyboard.type("data bill")
    expect(sky.get_by_role("heading", name="Things you said before")).to_be_visible()
    sky.locator("#found").get_by_role("link", name="Stale forecasts").first.click()
    expect(sky.locator("#passage")).to_contain_text("data bill")
    sky.keyboard.press("?")
    expect(sky.get_by_role("heading", name="Keyboard shortcuts")).to_be_visible()


def test_a_new_space_leads_through_its_first_steps(visit):
    page = visit()
    page.get_by_label("Name").fill("Mine")
    page.keyboard.press("Enter")
    page.get_by_role("link", name="Add material").click()
    page.get_by_label("Text", exact=True).fill("Tides turn.")
    page.get_by_role("button", name="Add the source").click()
    for label in ("Quote", "Title", "What to remember"):
        page.locator("#remember").get_by_label(label).fill("Tides turn.")
    page.get_by_role("button", name="Confirm").click()
    expect(page.get_by_text("Memory confirmed.")).to_be_visible()
    go(page, "Star map")
    expect(page.locator(".steps .done")).to_have_count(2)
    page.get_by_role("link", name="Connect an agent").click()
    expect(page.get_by_text("claude mcp add xingxi")).to_be_visible()
