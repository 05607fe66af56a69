"""Holds the manual's workflows to the linters, and to the Action's inputs."""

import os
import re
import subprocess
import sys
import tempfile
import textwrap
import unittest
from pathlib import Path

import yaml
from sandbox import PROJECT

# Stands in for GitHub's program, and keeps the branch of each pull request in a file.
GH = """#!/bin/sh
case "$1 $2" in
"pr list") grep -cx "$4" "$HOME/pulls" || true ;;
"pr create") echo "$4" >> "$HOME/pulls" ;;
esac
"""
# The policy changes after the first run of the job, and nobody merges the update.
THREE_DAYS = """
touch pulls
git config --global user.name Test && git config --global user.email test@example.com
save() { git -C "$1" add --all && git -C "$1" commit -m Edit; }
job() { git clone loans "$1" && cd "$1" && bash -e ../update.sh; }
git init policy && git init loans
echo 'Be brief.' > policy/VOICE.md
save policy
(cd loans && voicemd upstream add legal ../policy)
save loans
(job first)
echo 'Never guess.' > policy/VOICE.md
save policy
(job second)
(job third)
"""


def workflow_in(page: str, trigger: str) -> str:
    blocks = re.findall("```yaml\n(.*?)```", (PROJECT / page).read_text(), re.DOTALL)
    [workflow] = [block for block in blocks if trigger in block]
    return textwrap.dedent(workflow).replace("COMMIT", "1a" * 20)


class WorkflowTest(unittest.TestCase):
    def setUp(self):
        self.workflow = workflow_in("docs/ci.md", "issue_comment")

    def test_the_linters_pass_each(self):
        file = Path(self.enterContext(tempfile.TemporaryDirectory()), "voice.yml")
        zizmor = Path(sys.executable).with_name("zizmor")
        others = [("docs/upstreams.md", "schedule"), ("docs/ci.md", "install-only")]
        for workflow in [self.workflow, *(workflow_in(*other) for other in others)]:
            file.write_text(workflow)
            for linter in [["actionlint"], [zizmor, "--offline", "--strict-collection"]]:
                done = subprocess.run([*linter, file], capture_output=True, text=True, check=False)
                self.assertEqual(done.returncode, 0, done.stdout + done.stderr)

    def test_the_scheduled_update_opens_one_pull_request(self):
        top = Path(self.enterContext(tempfile.TemporaryDirectory()))
        steps = yaml.safe_load(workflow_in("docs/upstreams.md", "schedule"))["jobs"]["update"]
        (top / "update.sh").write_text(steps["steps"][-1]["run"])
        (top / "voicemd").symlink_to(Path(os.environ["VOICEMD_PROGRAM"]).resolve())
        (top / "gh").write_text(GH)
        (top / "gh").chmod(0o755)
        env = {"PATH": f"{top}:{os.environ['PATH']}", "HOME": str(top), "GIT_CONFIG_NOSYSTEM": "1"}
        done = subprocess.run(
            ["bash", "-ec", THREE_DAYS], cwd=top, env=env, capture_output=True, text=True
        )
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        [branch] = (top / "pulls").read_text().split()
        show = ["git", "-C", "loans", "show", f"{branch}:.voicemd/upstream/legal/VOICE.md"]
        self.assertEqual(subprocess.check_output(show, cwd=top, env=env), b"Never guess.\n")

    def test_each_of_its_inputs_reaches_the_script(self):
        action = yaml.safe_load((PROJECT / "action.yml").read_text())
        inputs = yaml.safe_load(self.workflow)["jobs"]["approve"]["steps"][-1]["with"]
        self.assertLessEqual(inputs.keys(), action["inputs"].keys())
        variables = action["runs"]["steps"][-1]["env"]
        script = "".join(file.read_text() for file in (PROJECT / "scripts/action").rglob("*.py"))
        for name in [*inputs, "check-upstreams"]:
            [variable] = [key for key, value in variables.items() if f"inputs.{name} " in value]
            self.assertRegex(script, rf'environ\.\w+\("{variable}"')
