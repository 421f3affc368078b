"""Things that a person does on many pages."""

from playwright.sync_api import expect

SELECT = """(article, words) => {
  const node = [...article.childNodes].find((child) => child.textContent.includes(words));
  const start = node.textContent.indexOf(words);
  getSelection().setBaseAndExtent(node, start, node, start + words.length);
}"""


def go(page, section):
    link = page.get_by_role("navigation", name="Pages").get_by_role("link", name=section)
    with page.expect_response(lambda response: response.request.resource_type == "xhr"):
        link.click()
    expect(page.locator(".htmx-request")).to_have_count(0)


def select_text(page, words):
    page.locator("[data-quotable]").evaluate(SELECT, words)
