"""Starts the machine's own Chromium, headless."""

import shutil

from playwright.sync_api import Browser, Playwright

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


def launch(playwright: Playwright) -> Browser:
    chromium = shutil.which("chromium") or shutil.which("google-chrome")
    assert chromium, "install Chromium, and put it on PATH"
    return playwright.chromium.launch(executable_path=chromium, args=QUIET)
