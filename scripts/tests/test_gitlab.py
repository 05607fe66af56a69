"""Runs the GitLab job's script in a shell, with the variables that GitLab documents."""

import base64
import functools
import json
import threading
from http.server import HTTPServer, SimpleHTTPRequestHandler

import yaml
from sandbox import PROJECT, Sandbox, contract


class PrivateProjects(SimpleHTTPRequestHandler):
    def do_GET(self):
        expected = f"Basic {base64.b64encode(b'gitlab-ci-token:job').decode()}"
        if self.headers["Authorization"] == expected:
            return super().do_GET()
        self.send_response(401)
        self.send_header("WWW-Authenticate", "Basic")
        self.end_headers()

    def log_message(self, *args):
        pass


class JobTest(Sandbox):
    def job(self, **env):
        config = yaml.safe_load((PROJECT / "scripts/gitlab-ci.yml").read_text())
        install, *script = config["voicemd"]["script"]
        self.assertIn("install_gitlab.py", install)  # test_install.py runs it
        env["CI_MERGE_REQUEST_TARGET_BRANCH_NAME"] = "main"
        return self.call("sh", "-e", "-c", "\n".join(script), GIT_TERMINAL_PROMPT="0", **env)

    def test_a_branch_is_gated_on_the_merge_result(self):
        self.env["CI_PROJECT_URL"] = self.env["CI_MERGE_REQUEST_PROJECT_URL"] = "file:///unused"
        self.clone("job")
        self.commit({"VOICE.md": contract(40)})
        self.expect(self.job(), 0, "The gate passes")
        self.commit({"VOICE.md": contract(80)})
        self.expect(self.job(), 1, "The gate fails")
        self.here = self.top / "project"
        self.commit({"VOICE.md": contract(30)})
        self.here = self.top / "job"
        self.expect(self.job(), 2, "does not merge")

    def test_under_approvers_a_signature_counts_unless_it_is_the_authors(self):
        self.env["CI_PROJECT_URL"] = self.env["CI_MERGE_REQUEST_PROJECT_URL"] = "file:///unused"
        signers = ""
        for name in ["t", "legal-1"]:
            self.call("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", f"../{name}")
            signers += f"{name}@example.com {(self.top / f'{name}.pub').read_text()}"
        members = "[t@example.com, legal-1@example.com]"
        policy = f"fail_on: loosened\napprovers: {{legal: {{members: {members}}}}}"
        self.commit({".voicemd/review.yaml": policy, ".voicemd/allowed_signers": signers})
        self.clone("job")
        self.commit({"VOICE.md": contract(80)})
        [change] = json.loads(self.call("voicemd", "diff", "HEAD~1", "--format=json")[1])["changes"]
        approve = ["voicemd", "approve", "--against=origin/main", change["id"], "--reason=Agreed"]
        for name, status, words in [("t", 1, "is an author"), ("legal-1", 0, "The gate passes")]:
            self.expect(self.call(*approve, f"--sign-key=../{name}"), 0, ".yaml")
            self.commit({})
            self.expect(self.job(), status, words)

    def test_a_fork_is_held_to_the_gate_of_the_target_project(self):
        self.git("clone", "--bare", ".", "../project.git")
        self.git("-C", "../project.git", "update-server-info")
        handler = functools.partial(PrivateProjects, directory=self.top)
        server = self.enterContext(HTTPServer(("127.0.0.1", 0), handler))
        threading.Thread(target=server.serve_forever, daemon=True).start()
        self.addCleanup(server.shutdown)
        self.env["CI_MERGE_REQUEST_PROJECT_URL"] = f"http://127.0.0.1:{server.server_port}/project"
        self.env["CI_PROJECT_URL"] = f"http://127.0.0.1:{server.server_port}/fork"

        self.clone("fork")
        self.commit({"VOICE.md": contract(80)})
        self.clone("job")
        self.commit({"code.txt": "x"})
        self.expect(self.job(CI_JOB_TOKEN="job"), 1, "The gate fails")
        self.expect(self.job(CI_JOB_TOKEN="other"), 128, "Authentication failed")
