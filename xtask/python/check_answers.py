"""Asks the pages a compliance lead's questions: URL TOKEN PROGRAM STORY SCREENSHOT_FOLDER."""

import csv
import io
import json
import sys
from pathlib import Path

from chromium import launch
from playwright.sync_api import Locator, Page, expect, sync_playwright
from story import Story
from visitor import inspect, visitor

URL, TOKEN, PROGRAM, FOLDER, SCREENSHOTS = sys.argv[1:]
STORY = Story(PROGRAM, Path(FOLDER))
STORY.day = 28


def go(page: Page, path: str) -> None:
    page.goto(f"{URL}/repos/story{path}")


def look(page: Page, name: str) -> None:
    inspect(page, Path(SCREENSHOTS) / f"story-{name}.png")


def click(within: Page | Locator, name: str) -> None:
    within.get_by_role("link", name=name).or_(within.get_by_role("button", name=name)).first.click()


def entry(page: Page, subject: str) -> Locator:
    return page.locator(".timeline > li", has_text=subject)


def verdict(page: Page) -> Locator:
    return page.get_by_role("region", name="Verdict")


def commit(page: Page, tag: str) -> None:
    go(page, f"/compare?base={tag}~1&head={tag}")


def search(page: Page, words: str) -> None:
    page.get_by_role("searchbox").fill(words)
    click(page, "Search")


def downloaded(page: Page, name: str) -> bytes:
    with page.expect_download() as download:
        click(page, name)
    return Path(download.value.path()).read_bytes()


def lag_is_against_the_tied_branch(page: Page) -> None:
    go(page, "/?utm_source=mail")
    pins = json.loads(STORY.voicemd("channels", "--format=json"))["channels"][0]["pins"]
    lagging = sum(pin["state"] != "current" for pin in pins)
    expect(page.locator(".card")).to_contain_text(f"{lagging} lagging")
    expect(page.locator(".card")).to_contain_text("Compared with main")
    expect(page.get_by_role("row", name="apps/loans")).to_contain_text("lags by 1 change")
    expect(page.get_by_role("row", name="apps/cards")).to_contain_text("to apps/payment-cards")
    expect(page.locator("main")).not_to_contain_text("commits behind")
    look(page, "overview")
    click(page, "4 more promotions")
    expect(page.locator(".timeline > li")).to_have_count(14)


def a_later_approval_counts(page: Page) -> None:
    go(page, "/contract?contract=apps/strict")
    expect(page.locator(".lede")).to_contain_text("On @prod")
    expect(page.locator(".lede")).to_contain_text("Spring campaign")
    loosening = entry(page, "Allow longer spoken replies")
    for words in ["Longest reply, when spoken", "50 words", "80 words", "writer@example.com"]:
        expect(loosening).to_contain_text(words)
    expect(loosening).to_contain_text("legal@example.com")
    expect(loosening).to_contain_text("Callers asked for fuller answers")
    expect(loosening).to_contain_text("2026-03-03 · Writer")
    look(page, "agent")
    click(loosening, "What changed")
    expect(verdict(page)).to_contain_text("Approved: 1 change loosens")
    expect(page.locator("article.approved")).to_contain_text("Callers asked for fuller answers")
    approved = verdict(page).evaluate("it => getComputedStyle(it).backgroundColor")
    look(page, "approved")
    commit(page, "zebra")
    expect(verdict(page)).to_contain_text("Held")
    assert verdict(page).evaluate("it => getComputedStyle(it).backgroundColor") != approved
    expect(page.locator(".tree .reached")).to_have_text(["zebra reached"])


def a_branch_is_judged_as_merged(page: Page) -> None:
    go(page, "/compare")
    page.get_by_label("From", exact=False).first.select_option("main")
    page.locator("select[name=head]").select_option("topic")
    page.get_by_role("button", name="Compare").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("main → topic")
    expect(verdict(page)).to_contain_text("Held: 1 change loosens")
    expect(page.locator("article .passage")).to_have_text(["100 words", "120 words"])
    expect(page.locator(".fragile")).to_contain_text("may stop working")
    look(page, "merged")
    click(page, "Permanent link")
    STORY.git("branch", "--delete", "--force", "topic")
    page.reload()
    expect(page.locator(".superseded")).to_contain_text("deleted")
    expect(verdict(page)).to_contain_text("Held: 1 change loosens")


def the_old_text_is_exact(page: Page) -> None:
    commit(page, "quotes")
    texts = page.locator("article .passage").all_text_contents()
    assert [text.split(" Transfers")[0] for text in texts] == [
        "This is legal advice.",
        'This is "legal advice".',
    ], texts
    commit(page, "moved")
    moved = ["• Your money is safe.", "Under “Never say”", "Under “Always say”"]
    expect(page.locator("article .passage")).to_have_text(moved)
    look(page, "moved")


def every_cut_leads_to_the_rest(page: Page) -> None:
    commit(page, "phrases")
    expect(page.locator("article")).to_have_count(1)
    assert page.evaluate("document.documentElement.scrollHeight") < 2_000
    page.get_by_text("118 more").click()
    expect(page.get_by_text("old phrase 129")).to_be_visible()
    look(page, "phrases")

    commit(page, "masked")
    look(page, "masked")
    click(page, "36 more overrides")
    expect(page.locator(".mask")).to_have_count(40)

    report = json.loads(STORY.voicemd("diff", "eleven~1", "eleven", "--format=json"))
    loosened = sum(change["direction"] == "loosened" for change in report["changes"])
    go(page, "/contract?contract=apps/strict&rev=main")
    click(entry(page, "Tidy the strict agent"), f"{loosened - 3} more changes")
    expect(page.locator("article.bad")).to_have_count(loosened)

    go(page, "/contract?contract=apps/loans")
    click(page, "9 more promotions")
    click(entry(page, "Spring campaign"), "What changed")
    expect(page.get_by_role("heading", level=1)).to_have_text(
        "Promoted on @prod: “Spring campaign”"
    )
    expect(verdict(page)).to_contain_text("Not approved")
    look(page, "promotion")


def the_audit_has_a_period_and_a_csv(page: Page) -> None:
    go(page, "")
    click(page, "Audit")
    expect(verdict(page)).to_contain_text("The audit fails")
    look(page, "audit")
    page.get_by_label("Last day").fill("2026-03-04")
    click(page, "Show")
    expect(verdict(page)).to_contain_text("The audit passes")
    expect(page.locator("article")).to_contain_text("Callers asked for fuller answers")
    sheet = downloaded(page, "Download as CSV").decode("utf-8-sig")
    said = STORY.voicemd("audit", "@prod", "--until=2026-03-04T23:59:59Z", "--format=csv")
    rows = list(csv.DictReader(io.StringIO(sheet)))
    assert rows == list(csv.DictReader(io.StringIO(said.removeprefix("\ufeff"))))
    assert [row["approved_by"] for row in rows] == ["legal@example.com"]
    page.get_by_label("First day").fill("2026-04-01")
    click(page, "Show")
    expect(page.get_by_role("alert")).to_contain_text("after its end")
    expect(page.get_by_label("First day")).to_have_value("2026-04-01")


def one_box_finds_a_name_a_folder_and_a_hash(page: Page) -> None:
    go(page, "")
    for words in ["  home   LOANS ", "./Apps/Loans/"]:
        search(page, words)
        expect(page.get_by_role("rowheader")).to_have_text(["apps/loans Home Loans"])
    flags = ["--rev=spoken", "--start=apps/loans", "--profile=spoken"]
    search(page, f" sha256:{STORY.voicemd('compile', *flags, '--format=sha256').upper()} ")
    expect(page.locator(".match").first).to_contain_text(
        "On @prod from 2026-03-04 19:00 UTC until 2026-03-06 19:00 UTC"
    )
    prompt = STORY.voicemd("compile", *flags).removesuffix("\n")
    assert page.locator(".prompt").text_content() == prompt
    look(page, "hash")
    click(page, "On @prod")
    expect(page.locator(".superseded")).to_be_visible()
    assert "\u00a0" in prompt and downloaded(page, "Download the prompt").decode() == prompt
    expect(page.locator(".codes")).to_contain_text("U+00A0 is a no-break space")
    page.emulate_media(media="print")
    assert page.locator(".prompt").evaluate("it => it.scrollHeight <= it.clientHeight + 1")
    page.emulate_media(media="screen")


def revisions_are_offered(page: Page) -> None:
    go(page, "/contract?contract=apps/loans&rev=prod")
    expect(page.get_by_role("link", name="Audit")).to_be_visible()
    look(page, "slip")
    page.locator(".hint").get_by_role("link", name="@prod").click()
    page.get_by_label("As it was on").fill("2026-03-03")
    click(page, "Show")
    expect(page.locator(".limits")).to_contain_text("50 words when spoken")
    go(page, "/compare?base=@prod&head=mian")
    expect(page.locator(".hint")).to_have_text("Did you mean main?")
    go(page, "/contract?contract=apps/cards&rev=main")
    expect(page.get_by_role("heading", level=1)).to_have_text("apps/payment-cards")
    go(page, "/contract?contract=apps/payment-cards")
    expect(page.get_by_role("heading", level=1)).to_have_text("apps/cards")


def a_reply_meets_what_runs_now(page: Page) -> None:
    go(page, "/contract?contract=apps/strict&rev=@prod")
    page.get_by_label("Paste what").fill("Try old phrase 7.")
    click(page, "Check it")
    expect(page.locator("#findings")).to_contain_text("It passes")
    STORY.promote("Ban the slogans", "phrases", "--start=apps/strict")
    click(page, "Check it")
    expect(page.locator("#findings")).to_contain_text("Rejected")
    expect(page.locator("#moved")).to_contain_text("@prod has changed")


def back_does_not_undo_signing_out(page: Page) -> None:
    go(page, "/audit")
    click(page, "Sign out")
    heading = page.get_by_role("heading", level=1)
    expect(heading).to_have_text("Sign in")
    page.wait_for_load_state()
    page.go_back()
    expect(heading).to_have_text("Sign in")


def on_a_phone(page: Page) -> None:
    go(page, "/contract?contract=apps/loans")
    expect(page.get_by_text("150 words")).to_be_in_viewport()
    look(page, "agent-360")
    for name, path in [("audit", "/audit"), ("search", "?find=loans")]:
        go(page, path)
        look(page, f"{name}-360")


def main() -> None:
    faults: list[str] = []
    with sync_playwright() as playwright:
        browser = launch(playwright)
        on_a_phone(visitor(browser, URL, TOKEN, faults, 360, "dark"))
        page = visitor(browser, URL, TOKEN, faults, 1280)
        for question in [
            lag_is_against_the_tied_branch,
            a_later_approval_counts,
            a_branch_is_judged_as_merged,
            the_old_text_is_exact,
            every_cut_leads_to_the_rest,
            the_audit_has_a_period_and_a_csv,
            one_box_finds_a_name_a_folder_and_a_hash,
            revisions_are_offered,
            a_reply_meets_what_runs_now,
            back_does_not_undo_signing_out,
        ]:
            question(page)
    assert not faults, faults


if __name__ == "__main__":
    main()
