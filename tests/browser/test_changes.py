from playwright.sync_api import expect

from tests.browser.steps import go


def test_a_correction_in_the_page_reaches_an_agent(installation, visit):
    installation.env["XINGXI_NO_SEED"] = ""
    page = visit()
    go(page, "Library")
    page.get_by_role("link", name="Night mode is red").click()
    page.get_by_role("link", name="This is wrong").click()
    expect(page.get_by_label("What is true instead")).to_be_focused()
    page.keyboard.type("Night mode is amber.")
    page.get_by_text("Cite other evidence").click()
    page.get_by_label("Search sources and what you said").fill("night")
    expect(page.get_by_label("Design principles")).to_be_visible()
    page.get_by_role("button", name="Confirm").click()
    expect(page.get_by_text("In force", exact=True)).to_be_visible()

    result = installation.call("context_get", spaceId="Sample: Tide app", query="Which colour is night mode?")
    assert not any("dim red" in entry["body"] for entry in result["entries"])
    assert result["changes"][0]["body"] == "Night mode is amber."
