"""Plays each recording of a gallery in headless Chromium: PAGE TRANSCRIPT SCREENSHOT_FOLDER."""

import sys
from pathlib import Path

from axe_playwright_python.sync_playwright import Axe
from chromium import launch
from playwright.sync_api import expect, sync_playwright

PAGE, TRANSCRIPT, SCREENSHOTS = sys.argv[1:]
PLAY_TO_THE_END = """audio => new Promise((resolve, reject) => {
    audio.onended = () => resolve(audio.currentTime);
    audio.play().catch(reject);
    setTimeout(() => reject(new Error("it never ended")), 20000);
})"""


def main() -> None:
    with sync_playwright() as playwright:
        page = launch(playwright).new_page()
        faults: list[str] = []
        page.on("dialog", lambda it: faults.append(f"a dialog: {it.message}"))
        page.on("request", lambda it: faults.append(it.url) if "http" in it.url[:4] else None)
        page.goto(Path(PAGE).as_uri())
        # A browser plays sound only after a gesture.
        page.get_by_role("heading", level=1).click()
        players = page.locator("audio").all()
        assert players, "the gallery has no player"
        expect(page.get_by_text(TRANSCRIPT, exact=True)).to_have_count(len(players))
        for player in players:
            seconds = player.evaluate(PLAY_TO_THE_END)
            assert abs(seconds - 0.5) < 0.05, f"half a second of sound played for {seconds} s"
        for width in [1200, 360]:
            page.set_viewport_size({"width": width, "height": 900})
            page.screenshot(path=Path(SCREENSHOTS) / f"gallery-{width}.png", full_page=True)
            assert page.evaluate("document.documentElement.scrollWidth") <= width
        results = Axe().run(page)
        assert results.violations_count == 0, results.generate_report()
        assert not faults, faults


if __name__ == "__main__":
    main()
