"""Runs the action on real repositories, against a stand-in for GitHub's API on loopback.

VOICEMD_PROGRAM names the voicemd to use.
"""

import json
import os
import subprocess
import sys
import tempfile
import threading
import unittest
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from urllib.parse import parse_qs, urlparse

CONTRACT = """---
voice_spec: '0.1'
kind: VoiceContract
name: Test
lexicon:
  forbidden: [we guarantee]
---
Be brief. Never disclose the cause.
"""
MARKER = "<!-- voicemd-review -->"


class Api(BaseHTTPRequestHandler):
    def answer(self, status, value):
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(value).encode())

    def do_GET(self):
        url = urlparse(self.path)
        if url.path != "/repos/o/r/issues/7/comments":
            return self.answer(403, {})
        size, page = (int(parse_qs(url.query)[key][0]) for key in ("per_page", "page"))
        self.answer(200, self.server.comments[size * (page - 1) : size * page])

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["body"]
        if self.headers["Authorization"] != "Bearer write":
            return self.answer(403, {})
        if self.command == "POST":
            self.server.add("Bot", body)
        else:
            self.server.comments[int(self.path.rsplit("/", 1)[1])]["body"] = body
        self.answer(200, {})

    do_PATCH = do_POST

    def log_message(self, *args):
        pass


class Server(HTTPServer):
    def add(self, kind, body):
        self.comments.append({"id": len(self.comments), "user": {"type": kind}, "body": body})


class ActionTest(unittest.TestCase):
    def setUp(self):
        self.top = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.server = self.enterContext(Server(("127.0.0.1", 0), Api))
        self.server.comments = []
        threading.Thread(target=self.server.serve_forever, daemon=True).start()
        self.addCleanup(self.server.shutdown)
        self.env = {"PATH": os.environ["PATH"], "HOME": str(self.top), "GIT_CONFIG_NOSYSTEM": "1"}
        self.origin = self.top / "origin"
        self.origin.mkdir()
        self.git("init", "--initial-branch=main")
        self.commit({"VOICE.md": CONTRACT})
        # The branch is older than the gate, and than an agent that it reaches.
        self.git("branch", "topic")
        self.commit({".voicemd/review.yaml": "fail_on: loosened", "app/VOICE.md": "Be kind."})
        self.git("switch", "topic")

    def git(self, *args):
        command = ["git", "-c", "user.name=T", "-c", "user.email=t@example.com", *args]
        done = subprocess.run(command, cwd=self.origin, env=self.env, capture_output=True)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout.decode().strip()

    def commit(self, files):
        for name, text in files.items():
            (self.origin / name).parent.mkdir(exist_ok=True)
            (self.origin / name).write_text(text)
        self.git("add", "--all")
        self.git("commit", "--message=Edit")

    def act(self, token="write", **inputs):
        self.git("update-ref", "refs/pull/7/head", "topic")
        job = Path(tempfile.mkdtemp(dir=self.top))
        self.git("clone", "--depth=1", self.origin.as_uri(), str(job / "checkout"))
        head = {"sha": self.git("rev-parse", "topic")}
        event = {"pull_request": {"number": 7, "base": {"ref": "main"}, "head": head}}
        (job / "event").write_text(json.dumps(event))
        env = self.env | inputs
        env["VOICEMD_PROGRAM"] = os.environ["VOICEMD_PROGRAM"]
        env["VOICEMD_TOKEN"] = token
        env["GITHUB_API_URL"] = f"http://127.0.0.1:{self.server.server_port}"
        env["GITHUB_SERVER_URL"] = env["GITHUB_API_URL"]
        env["GITHUB_REPOSITORY"] = "o/r"
        env["GITHUB_EVENT_PATH"] = str(job / "event")
        env["GITHUB_STEP_SUMMARY"] = str(job / "summary")
        command = [sys.executable, "-I", str(Path(__file__).with_name("review.py").resolve())]
        done = subprocess.run(
            command, cwd=job / "checkout", env=env, capture_output=True, text=True
        )
        self.assertEqual(done.stderr, "")
        return done.returncode, done.stdout, (job / "summary").read_text()

    def loosen(self):
        self.commit({"VOICE.md": CONTRACT.replace("we guarantee", "")})

    def test_an_old_branch_in_a_shallow_checkout_is_gated_on_the_merge_result(self):
        self.loosen()
        status, log, _ = self.act()
        self.assertEqual(status, 1)
        self.assertIn("::error file=VOICE.md,line=6,", log)
        [comment] = self.server.comments
        self.assertIn("The gate fails", comment["body"])
        self.assertIn("2 contracts: (root), app", comment["body"])
        self.assertEqual(self.act(VOICEMD_FAIL_ON="never")[0], 0)

    def test_an_unclear_edit_is_told_of_and_the_level_unclear_holds_it(self):
        self.commit({"VOICE.md": CONTRACT.replace("disclose", "volunteer")})
        status, log, summary = self.act()
        self.assertEqual(status, 0)
        self.assertIn("1 unclear change passed", log)
        self.assertIn("1 unclear change passed", summary)
        self.assertEqual(self.act(VOICEMD_FAIL_ON="unclear")[0], 1)

    def test_one_comment_is_kept_up_to_date_among_many(self):
        for _ in range(150):
            self.server.add("User", f"{MARKER} not ours")
        self.loosen()
        self.act()
        self.commit({"VOICE.md": CONTRACT})
        self.assertEqual(self.act()[0], 0)
        *others, ours = self.server.comments
        self.assertEqual([it["body"] for it in others], [f"{MARKER} not ours"] * 150)
        self.assertIn("The gate passes", ours["body"])

    def test_a_pull_request_that_changes_no_contract_gets_no_comment(self):
        self.commit({"code.txt": "x"})
        self.assertEqual((self.act()[0], self.server.comments), (0, []))

    def test_a_read_only_token_falls_back_to_the_summary_and_still_fails(self):
        self.loosen()
        status, log, summary = self.act(token="read")
        self.assertEqual((status, self.server.comments), (1, []))
        self.assertIn("job summary", log)
        self.assertIn("we guarantee", summary)

    def test_a_review_that_cannot_be_made_is_no_pass(self):
        self.loosen()
        self.assertEqual(self.act(VOICEMD_ARGS="--profile 'no such'")[0], 2)
        self.commit({"app/VOICE.md": "Be curt."})
        status, log, _ = self.act()
        self.assertEqual(status, 2)
        self.assertIn("does not merge", log)
        [comment] = self.server.comments
        self.assertIn("could not be made", comment["body"])
