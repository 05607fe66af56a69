"""Someone at the registry's pages, in a real browser."""

from pathlib import Path

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import Browser, Page, expect


def visitor(
    browser: Browser, url: str, token: str, faults: list[str], width: int, scheme: str = "light"
) -> Page:
    """A signed-in page that reports any dialog, blocked resource or request to another site."""
    page = browser.new_page(viewport={"width": width, "height": 900})
    page.emulate_media(color_scheme="dark" if scheme == "dark" else "light")
    page.on("dialog", lambda it: faults.append(f"a dialog: {it.message}"))
    page.on("console", lambda it: faults.append(it.text) if "Policy" in it.text else None)
    page.on("request", lambda it: None if it.url.startswith(url) else faults.append(it.url))
    page.goto(url)
    expect(page.get_by_label("Token")).to_be_focused()
    page.keyboard.type(f"{token}\n")
    expect(page.get_by_role("button", name="Sign out")).to_be_visible()
    return page


def inspect(page: Page, screenshot: Path) -> None:
    """Holds the page to its width and to axe-core, and leaves a picture of it."""
    page.screenshot(path=screenshot, full_page=True)
    overflow = page.evaluate("document.documentElement.scrollWidth - innerWidth")
    assert overflow <= 0, f"{page.url} scrolls sideways in {screenshot.name}"
    results = Axe().run(page)
    assert results.violations_count == 0, f"{page.url}: {results.generate_report()}"
