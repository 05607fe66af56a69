"""A gated repository in a folder of its own. VOICEMD_PROGRAM names the voicemd to use."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[2]


def contract(max_words: int) -> str:
    head = "voice_spec: '0.1'\nkind: VoiceContract\nname: Test"
    return f"---\n{head}\nresponse: {{max_words: {max_words}}}\n---\nBe brief.\n"


class Sandbox(unittest.TestCase):
    def setUp(self) -> None:
        self.top = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (self.top / "bin").mkdir()
        (self.top / "bin/voicemd").symlink_to(Path(os.environ["VOICEMD_PROGRAM"]).resolve())
        self.env = {
            "PATH": f"{self.top / 'bin'}:{os.environ['PATH']}",
            "HOME": str(self.top),
            "GIT_CONFIG_NOSYSTEM": "1",
        }
        (self.top / ".gitconfig").write_text("[user]\nname = T\nemail = t@example.com\n")
        self.start("project")
        self.commit({"VOICE.md": contract(50), ".voicemd/review.yaml": "fail_on: loosened"})

    def start(self, name: str) -> None:
        self.here = self.top / name
        self.here.mkdir()
        self.git("init", "--initial-branch=main")

    def clone(self, name: str, *flags: str) -> None:
        """Clones the current repository, and goes there."""
        self.git("clone", *flags, self.here.as_uri(), str(self.top / name))
        self.here = self.top / name

    def call(self, *command: str, **env: str) -> tuple[int, str]:
        done = subprocess.run(
            command, cwd=self.here, env=self.env | env, capture_output=True, text=True, check=False
        )
        return done.returncode, done.stdout + done.stderr

    def git(self, *args: str) -> str:
        status, output = self.call("git", *args)
        self.assertEqual(status, 0, output)
        return output.strip()

    def stage(self, files: dict[str, str]) -> None:
        for name, text in files.items():
            (self.here / name).parent.mkdir(exist_ok=True)
            (self.here / name).write_text(text)
        self.git("add", "--all")

    def commit(self, files: dict[str, str]) -> None:
        self.stage(files)
        self.git("commit", "--no-verify", "--message=Edit")

    def expect(self, result: tuple[int, str], status: int, words: str) -> None:
        self.assertEqual(result[0], status, result[1])
        self.assertIn(words, result[1])
