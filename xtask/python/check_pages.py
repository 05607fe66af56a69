"""Uses the registry's pages in headless Chromium: URL TOKEN MARKUP SCREENSHOT_FOLDER."""

import sys
from pathlib import Path
from urllib.parse import urlencode

from chromium import launch
from playwright.sync_api import Page, expect, sync_playwright
from visitor import inspect, visitor

URL, TOKEN, MARKUP, SCREENSHOTS = sys.argv[1:]
VIEWS = {
    "overview": "/repos/{}",
    "contract": "/repos/{}/contract?rev=HEAD",
    "compare": "/repos/{}/compare?base=@prod",
    "proposal": "/repos/{}/fleet?rev=HEAD",
}


def check_looks(page: Page, name: str) -> None:
    for repo in ["sample", "markup"]:
        for view, path in {**VIEWS, "fleet": "/repos/{}/fleet"}.items():
            page.goto(URL + path.format(repo))
            inspect(page, Path(SCREENSHOTS) / f"{repo}-{view}-{name}.png")


def tab_to(page: Page, label: str) -> None:
    for _ in range(60):
        page.keyboard.press("Tab")
        focused = "(document.activeElement.labels?.[0] ?? document.activeElement).innerText"
        if page.evaluate(focused).startswith(label):
            return
    raise AssertionError(f"the keyboard cannot reach {label!r} on {page.url}")


def follow(page: Page, label: str) -> None:
    tab_to(page, label)
    with page.expect_navigation():
        page.keyboard.press("Enter")


def check_by_keyboard(page: Page) -> None:
    page.goto(f"{URL}/repos/sample")
    tab_to(page, "Only what lags")
    page.keyboard.press("Space")
    follow(page, "Filter")
    expect(page.get_by_role("rowheader")).to_contain_text(["Top level", "apps/billing"])
    expect(page.get_by_role("rowheader")).to_have_count(2)

    follow(page, "apps/billing")
    expect(page.locator(".timeline").first).to_contain_text("Billing gave a guarantee on a call")
    tab_to(page, "Channel or branch")
    page.keyboard.type("main")
    tab_to(page, "Profile")
    page.keyboard.press("ArrowDown")
    follow(page, "Show")
    expect(page.locator(".prompt")).to_contain_text("Read every total back")
    expect(page.get_by_role("row", name="response.max_words")).to_contain_text("50")
    expect(page.locator(".timeline > li.bad")).to_contain_text('Forbid "click here" on the phone')
    tab_to(page, "Paste what")
    page.keyboard.type("Please click here.")
    follow(page, "Check it")
    expect(page.locator("#findings")).to_contain_text("Forbidden phrase found: click here")

    follow(page, "Compare")
    verdict = page.get_by_role("region", name="Verdict")
    expect(verdict).to_contain_text("2 changes loosen the policy, and 1 is unclear")
    phrase, sentence = page.locator("article.bad").all()
    expect(phrase.locator("blockquote")).to_contain_text("we guarantee")
    expect(phrase.locator(".reached")).to_have_text(["Top level reached", "apps/billing reached"])
    expect(sentence.locator("ins")).to_contain_text("unless the customer insists")
    expect(sentence.locator(".reading")).to_contain_text("exception")
    expect(page.locator("article.warn del").first).to_contain_text("amount")
    changes = page.locator("article").all_inner_texts()
    follow(page, "Permanent link")
    assert "head=main" not in page.url and page.locator("article").all_inner_texts() == changes

    page.get_by_text("More", exact=True).click()
    page.get_by_label("Or from this commit").fill("no-such-branch")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("no revision")

    follow(page, "Fleet")
    expect(page.locator("article")).to_contain_text("sample-follower")
    tab_to(page, "Proposed")
    page.keyboard.type("main")
    follow(page, "Show")
    expect(page.locator("article del", has_text="we guarantee")).to_be_visible()
    follow(page, "Sign out")
    page.goto(f"{URL}/repos/sample")
    expect(page.get_by_role("heading", level=1)).to_have_text("Sign in")


def check_markup(page: Page) -> None:
    def require_text() -> None:
        assert page.locator("script, #injected, main img, main i").count() == 0, page.url
        expect(page.locator("main")).to_contain_text(MARKUP)
        assert "\u202e" not in page.content(), page.url

    for path in [
        *VIEWS.values(),
        "/repos/{}/contract?contract=broken",
        "/repos/{}?" + urlencode({"find": MARKUP}),
        "/repos/{}/audit?" + urlencode({"channel": MARKUP}),
        "/repos/{}/contract?" + urlencode({"was": MARKUP}),
        "/repos/{}/compare?" + urlencode({"base": MARKUP}),
        "/repos/{}/contract?" + urlencode({"contract": MARKUP}),
        "/repos/{}/contract?" + urlencode({"profile": MARKUP, "rev": "@prod"}),
    ]:
        page.goto(URL + path.format("markup"))
        require_text()
    page.get_by_label("Paste what").fill(f"\n{MARKUP}")
    page.get_by_role("button", name="Check it").click()
    expect(page.locator("#findings")).to_contain_text(MARKUP)
    expect(page.get_by_label("Paste what")).to_have_value(f"\n{MARKUP}")
    require_text()

    page.goto(f"{URL}/repos/markup")
    page.get_by_role("link", name="onerror").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("<img src=x onerror=alert(1)>&a=#b")
    require_text()


def main() -> None:
    faults: list[str] = []
    with sync_playwright() as playwright:
        browser = launch(playwright)
        for width, scheme in [(1280, "light"), (1280, "dark"), (360, "light")]:
            check_looks(visitor(browser, URL, TOKEN, faults, width, scheme), f"{width}-{scheme}")
        check_by_keyboard(visitor(browser, URL, TOKEN, faults, 1280))
        check_markup(visitor(browser, URL, TOKEN, faults, 1280))
    assert not faults, faults


if __name__ == "__main__":
    main()
