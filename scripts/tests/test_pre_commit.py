"""Runs the hook under the real pre-commit, which this Python must have."""

import json
import shutil
import sys

from sandbox import PROJECT, Sandbox, contract


class HookTest(Sandbox):
    def setUp(self):
        super().setUp()
        project = self.here
        self.start("hooks")
        (self.here / "scripts").mkdir()
        for name in [".pre-commit-hooks.yaml", "scripts/pre-commit.sh"]:
            shutil.copy(PROJECT / name, self.here / name)
        self.commit({})
        self.hooks = {"repo": str(self.here), "rev": self.git("rev-parse", "HEAD")}
        self.here = project
        self.configure()

    def configure(self, *args):
        repos = [self.hooks | {"hooks": [{"id": "voicemd", "args": args}]}]
        self.commit({".pre-commit-config.yaml": json.dumps({"repos": repos})})

    def pre_commit(self, args, **env):
        return self.call(sys.executable, "-m", "pre_commit", *args.split(), **env)

    def loosen_on_a_branch(self):
        self.git("switch", "--create", "topic")
        self.commit({"VOICE.md": contract(80)})
        self.commit({"code.txt": "x"})

    def test_a_commit_is_reviewed_once_and_the_report_is_shown_when_it_passes(self):
        self.loosen_on_a_branch()
        self.pre_commit("install -t pre-commit -t commit-msg -t post-commit")
        self.stage({"VOICE.md": contract(90)})
        self.expect(self.call("git", "commit", "--message=Edit"), 1, "80 → 90")
        self.stage({"VOICE.md": contract(70)})
        result = self.call("git", "commit", "--message=Edit")
        self.expect(result, 0, "80 → 70")
        self.assertEqual(result[1].count("hook id: voicemd"), 1)

    def test_a_committed_loosening_fails_until_it_is_approved(self):
        self.loosen_on_a_branch()
        runs = ["run --all-files", "run --from-ref main --to-ref HEAD"]
        for run in runs:
            self.expect(self.pre_commit(run), 1, "50 → 80")
        [change] = json.loads(self.call("voicemd", "diff", "main", "--format=json")[1])["changes"]
        self.call("voicemd", "approve", "--against=main", change["id"], "--reason=Agreed")
        self.commit({})
        for run in runs:
            self.expect(self.pre_commit(run), 0, "1 change approved")

    def test_all_files_has_the_edits_that_are_not_committed(self):
        (self.here / "VOICE.md").write_text(contract(80))
        self.expect(self.pre_commit("run --all-files"), 1, "50 → 80")

    def test_on_the_target_itself_the_last_commit_is_reviewed(self):
        self.commit({"VOICE.md": contract(80)})
        self.expect(self.pre_commit("run --all-files"), 1, "50 → 80")
        self.clone("shallow", "--depth=1")
        self.expect(self.pre_commit("run --all-files"), 1, "--unshallow")

    def test_a_branch_is_not_its_own_target_in_a_clone(self):
        self.loosen_on_a_branch()
        self.clone("theirs")
        self.expect(self.pre_commit("run --all-files"), 1, "50 → 80")

    def test_the_first_commit_has_nothing_to_loosen(self):
        self.git("checkout", "--orphan", "fresh")
        self.expect(self.pre_commit("run --all-files"), 0, "Passed")
        self.commit({})
        self.expect(self.pre_commit("run --all-files", VOICEMD_TARGET="fresh"), 0, "Passed")

    def test_a_target_that_is_not_known_is_no_pass(self):
        self.loosen_on_a_branch()
        self.git("branch", "--move", "main", "trunk")
        self.expect(self.pre_commit("run --all-files"), 1, "cannot tell which branch")
        self.expect(self.pre_commit("run --all-files", VOICEMD_TARGET="trunk"), 1, "50 → 80")
        self.clone("job")
        for variable in ["GITHUB_BASE_REF", "CI_MERGE_REQUEST_TARGET_BRANCH_NAME"]:
            self.expect(self.pre_commit("run --all-files", **{variable: "trunk"}), 1, "50 → 80")
        self.expect(self.pre_commit("run -a", GITHUB_BASE_REF="gone"), 1, "origin/gone is not in")

    def test_a_push_is_reviewed(self):
        self.git("init", "--bare", "../remote")
        self.git("remote", "add", "origin", "../remote")
        self.git("branch", "--move", "trunk")
        self.pre_commit("install -t pre-push")
        self.expect(self.call("git", "push", "origin", "trunk"), 0, "Passed")
        self.loosen_on_a_branch()
        self.expect(self.call("git", "push", "origin", "topic"), 1, "50 → 80")

    def test_args_reach_the_diff(self):
        self.configure("--fail-on", "never")
        self.loosen_on_a_branch()
        self.expect(self.pre_commit("run --all-files"), 0, "50 → 80")
