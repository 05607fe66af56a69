"""Builds a repository with a history for the pages to tell: PROGRAM FOLDER."""

import json
import os
import subprocess
import sys
from pathlib import Path

PHRASES = [f"old phrase {number}" for number in range(130)]
SETTINGS = {
    "identity": {"traits": ["calm"], "sounds_like": ["a teller"], "not_like": ["a seller"]},
    "epistemics": {"uncertainty": "Always say when you are unsure."},
    "formatting": {"emoji": "never", "tables": "never"},
    "speech": {"ascii_only": True, "avoid": ["codes"]},
    "language": {"allowed": ["en"]},
    "authority": {"must_not_control": ["prices"]},
    "interaction": {"challenge": "Never argue."},
}
PROSE = """
# Legal

This is legal advice. Transfers of 10\u00a0000 euros need a call.

# Never say

- Your money is safe.
- We will call you.

# Always say

- Thank you for waiting.
"""


class Story:
    def __init__(self, program: str, top: Path) -> None:
        self.program, self.top, self.day = program, top, 1

    def run(self, *args: str, author: str = "writer", check: bool = True) -> str:
        # Late in the day in UTC, and already the next day where it was written.
        date = f"2026-03-{self.day + 1:02}T09:00:00+14:00"
        env = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
        env |= {"GIT_CONFIG_NOSYSTEM": "1", "GIT_CONFIG_GLOBAL": os.devnull}
        for role in ("AUTHOR", "COMMITTER"):
            env[f"GIT_{role}_NAME"] = author.capitalize()
            env[f"GIT_{role}_EMAIL"] = f"{author}@example.com"
            env[f"GIT_{role}_DATE"] = date
        done = subprocess.run(
            args, cwd=self.top, env=env, capture_output=True, text=True, check=False
        )
        if check and done.returncode != 0:
            raise RuntimeError(f"{args}: {done.stdout}{done.stderr}")
        return done.stdout

    def git(self, *args: str) -> str:
        return self.run("git", *args).strip()

    def voicemd(self, *args: str) -> str:
        return self.run(self.program, *args, check=args[0] not in ("diff", "audit"))

    def write(self, path: str, data: dict[str, object], prose: str = "") -> None:
        (self.top / path).parent.mkdir(parents=True, exist_ok=True)
        text = f"---\n{json.dumps(data, indent=1)}\n---\n{prose}"
        (self.top / path).write_text(text, encoding="utf-8")

    def replace(self, path: str, old: str, new: str) -> None:
        text = (self.top / path).read_text(encoding="utf-8")
        if old not in text:
            raise RuntimeError(f"{path} lacks {old!r}")
        (self.top / path).write_text(text.replace(old, new, 1), encoding="utf-8")

    def commit(self, subject: str, tag: str | None = None, author: str = "writer") -> None:
        self.day += 1
        self.git("add", "--all")
        self.run("git", "commit", "--quiet", "--message", subject, author=author)
        if tag:
            self.git("tag", tag)

    def promote(self, reason: str, *args: str) -> None:
        self.run(self.program, "promote", "prod", *args, "--reason", reason, author="operator")

    def approve_last_commit(self, reason: str) -> None:
        report = json.loads(self.voicemd("diff", "HEAD~1", "HEAD", "--format=json"))
        ids = [change["id"] for change in report["changes"]]
        flags = ["--against=HEAD~1", f"--reason={reason}", "--sign-key=../legal-key"]
        self.run(self.program, "approve", *ids, *flags, author="legal")
        self.commit("Record the approval", author="legal")


def begin(story: Story) -> None:
    story.top.mkdir(parents=True)
    story.git("init", "--quiet", "--initial-branch=main")
    story.run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", "../legal-key")
    root: dict[str, object] = {
        "voice_spec": "0.1",
        "kind": "VoiceContract",
        "name": "Sample bank",
        "response": {"max_words": 150, "max_sentences": 9},
        "lexicon": {"forbidden": ["we guarantee"]},
        "surfaces": {"spoken": {"response": {"max_words": 50}}},
        "profiles": {"spoken": {"surface": "spoken"}},
    }
    story.write("VOICE.md", root, PROSE)
    story.write("apps/loans/VOICE.md", {"name": "Home Loans"}, "Name the rate before the term.\n")
    story.write("apps/cards/VOICE.md", {"name": "Cards"}, "Never read a whole card number back.\n")
    story.write("apps/strict/VOICE.md", {"name": "Strict", **SETTINGS})
    for number in range(40):
        limit = {"response": {"max_sentences": 3}}
        story.write(f"teams/t{number // 6}/a{number}/VOICE.md", {"name": f"A{number}", **limit})
    for number in range(7):
        story.write(f"teams/t{number}/VOICE.md", {"name": f"Team {number}"})
    story.write("teams/t6/zebra/VOICE.md", {"name": "Zebra"}, "Never guess.\n")
    key = (story.top / "../legal-key.pub").read_text(encoding="utf-8")
    gate = "fail_on: unclear\napprovers: {legal: {members: [legal@example.com]}}\n"
    (story.top / ".voicemd").mkdir()
    (story.top / ".voicemd/review.yaml").write_text(gate, encoding="utf-8")
    signers = f"legal@example.com {key}"
    (story.top / ".voicemd/allowed_signers").write_text(signers, encoding="utf-8")
    story.commit("Say how the bank speaks")
    story.promote("Launch", "--from=main")


def tell(story: Story) -> None:
    story.replace("VOICE.md", '"max_words": 50', '"max_words": 80')
    story.commit("Allow longer spoken replies", "spoken")
    story.approve_last_commit("Callers asked for fuller answers")
    story.promote("Longer calls")

    story.replace("VOICE.md", "This is legal advice.", 'This is "legal advice".')
    story.commit("Quote a term", "quotes")
    story.replace("VOICE.md", "- Your money is safe.\n", "")
    story.replace("VOICE.md", "for waiting.\n", "for waiting.\n- Your money is safe.\n")
    story.commit("Reassure customers", "moved")
    story.promote("Spring campaign")

    story.replace("VOICE.md", '"we guarantee"', json.dumps(["we guarantee", *PHRASES])[1:-1])
    story.commit("Ban the old slogans", "phrases")
    story.write("apps/strict/VOICE.md", {"name": "Strict"})
    story.commit("Tidy the strict agent", "eleven")
    story.replace("VOICE.md", '"max_sentences": 9', '"max_sentences": 12')
    story.commit("Allow more sentences", "masked")
    story.replace("teams/t6/zebra/VOICE.md", "Never", "Rarely")
    story.commit("Let one agent guess", "zebra")
    for number in range(11):
        story.replace("apps/loans/VOICE.md", "---\n", f"---\n# Step {number}\n")
        story.commit(f"Note step {number}")
        story.promote(f"Step {number}", "--start=apps/loans")
    story.git("mv", "apps/cards", "apps/payment-cards")
    story.commit("Rename the cards agent", "renamed")


def branch_off(story: Story) -> None:
    """By itself the branch lowers a limit. Merged, it raises the one that main has set since."""
    story.git("switch", "--quiet", "--create", "topic")
    story.replace("apps/payment-cards/VOICE.md", '"name"', '"response": {"max_words": 120}, "name"')
    story.commit("Keep card replies short")
    story.git("switch", "--quiet", "main")
    story.replace("VOICE.md", '"max_words": 150', '"max_words": 100')
    story.commit("Keep all replies short")
    story.git("switch", "--quiet", "--create", "elsewhere", "spoken")


if __name__ == "__main__":
    whole = Story(sys.argv[1], Path(sys.argv[2]))
    for chapter in (begin, tell, branch_off):
        chapter(whole)
