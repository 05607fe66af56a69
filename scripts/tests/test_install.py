"""How the Action and the GitLab job get voicemd: from a release on loopback, or from a build."""

import base64
import hashlib
import json
import os
import platform
import re
import shutil
import sys
import tempfile
from pathlib import Path

import yaml
from publisher import FileServer, archive, new_key, openssl
from sandbox import PROJECT, Sandbox, contract

SYSTEM = "apple-darwin" if sys.platform == "darwin" else "unknown-linux-gnu"
TARGET = f"{platform.machine().replace('arm64', 'aarch64')}-{SYSTEM}"
ARCHIVE, SOURCE = f"voicemd-{TARGET}.tar.gz", "voicemd-1.0.0-source.tar.gz"
PROVENANCE = f"{TARGET}-PROVENANCE.intoto.jsonl"
# Stands in for Cargo: it notes how it was called, and installs the program in ~/compiled.
CARGO = """#!/bin/sh
echo "$PWD $*" >> "$HOME/builds"
while [ "$1" != --root ]; do shift; done
mkdir -p "$2/bin" && cp "$HOME/compiled" "$2/bin/voicemd"
"""


def program(origin):
    """The real program, which first says where it came from."""
    real = Path(os.environ["VOICEMD_PROGRAM"]).resolve()
    return f'#!/bin/sh\necho "I was {origin}" >&2\nexec "{real}" "$@"\n'.encode()


class Installing(Sandbox):
    """A repository of voicemd with the real scripts and a key, and its signed release."""

    def setUp(self):
        super().setUp()
        (self.top / "bin/voicemd").unlink()
        (self.top / "compiled").write_bytes(program("built"))
        for name, script in [("cargo", CARGO), ("rustup", "#!/bin/sh\n")]:
            (self.top / "bin" / name).write_text(script)
            (self.top / "bin" / name).chmod(0o755)
        self.start("voicemd")
        self.source = self.here
        unwanted = shutil.ignore_patterns("__pycache__", "test_*")
        shutil.copytree(PROJECT / "scripts/action", self.here / "scripts/action", ignore=unwanted)
        manifest = '[workspace.package]\nversion = "1.0.0"\n'
        public = new_key(self.top / "key").decode()
        self.commit({"Cargo.toml": manifest, "main.rs": "", "release/public.pem": public})
        self.page = self.top / "site/v1.0.0"
        self.page.mkdir(parents=True)
        self.release()
        self.server = FileServer(self, self.top / "site")

    def release(self, key="key", build_type="urn:voicemd:release:v1"):
        paths = self.git("-C", str(self.source), "ls-files", ":!release").split()
        sources = {path: (self.source / path).read_bytes() for path in paths}
        files = {
            SOURCE: archive("voicemd-1.0.0", sources),
            ARCHIVE: archive(f"voicemd-{TARGET}", {"voicemd": program("released")}),
        }
        subject = []
        for name, content in files.items():
            (self.page / name).write_bytes(content)
            digest = hashlib.sha256(content).hexdigest()
            subject.append({"name": name, "digest": {"sha256": digest}})
        predicate = {"buildDefinition": {"buildType": build_type}}
        payload = json.dumps({"subject": subject, "predicate": predicate})
        message = self.top / "message"
        message.write_text(f"DSSEv1 28 application/vnd.in-toto+json {len(payload)} {payload}")
        signatures = []
        if key:
            signature = openssl(
                "pkeyutl", "-sign", "-rawin", "-inkey", self.top / key, "-in", message
            )
            signatures.append({"sig": base64.b64encode(signature).decode()})
        envelope = {"payload": base64.b64encode(payload.encode()).decode()}
        (self.page / PROVENANCE).write_text(json.dumps(envelope | {"signatures": signatures}))

    def swap_archive(self, folder):
        (folder / ARCHIVE).write_bytes(archive("voicemd", {"voicemd": program("swapped")}))

    def builds(self):
        log = self.top / "builds"
        return log.read_text().splitlines() if log.exists() else []


class ActionTest(Installing):
    def setUp(self):
        super().setUp()
        # A runner gets an Action as an archive.
        self.action = self.top / "action"
        shutil.copytree(self.source, self.action, ignore=shutil.ignore_patterns(".git"))
        self.cached = self.top / "tools/voicemd/v1.0.0"
        self.env |= {
            "GITHUB_ACTION_PATH": str(self.action),
            "GITHUB_API_URL": self.server.url,
            "GITHUB_REPOSITORY": "o/r",
            "GITHUB_REF": "refs/pull/7/merge",
            "RUNNER_TOOL_CACHE": str(self.top / "tools"),
            "VOICEMD_DEFAULT_BRANCH": "main",
            "VOICEMD_RELEASES": self.server.url,
            "VOICEMD_TOKEN": "read",
        }

    def get(self, saved=b"", **env):
        """The steps of action.yml, and then the program. GitHub's cache gives `saved`."""
        steps = yaml.safe_load((PROJECT / "action.yml").read_text())["runs"]["steps"]
        temp = Path(tempfile.mkdtemp(dir=self.top))
        (temp / "output").touch()
        env |= {"RUNNER_TEMP": str(temp), "GITHUB_OUTPUT": str(temp / "output")}
        log = ""
        for step in [step for step in steps if "id" in step]:
            status, said = self.call("bash", "-ec", step["run"], **env)
            log += said
            lines = (temp / "output").read_text().splitlines()
            self.outputs = dict(line.split("=", 1) for line in lines)
            if status != 0:
                self.assertFalse("program" in self.outputs or (temp / "voicemd/bin").exists())
                return status, log
            if "program" in self.outputs:
                break
            env["VOICEMD_RESTORE_KEY"] = self.outputs.get("restore-key", "")
            if env["VOICEMD_RESTORE_KEY"]:
                [path] = {step["with"]["path"] for step in steps if "uses" in step}
                folder = path.replace("${{ runner.tool_cache }}", self.env["RUNNER_TOOL_CACHE"])
                Path(folder, "build").write_bytes(saved)
        status, said = self.call(self.outputs["program"], "--version")
        return status, log + said

    def list_caches(self, key, *refs):
        entries = [{"key": key, "ref": ref} for ref in refs]
        listing = self.top / "site/repos/o/r/actions/caches"
        listing.parent.mkdir(parents=True, exist_ok=True)
        listing.write_text(json.dumps({"total_count": len(entries), "actions_caches": entries}))

    def test_the_release_is_downloaded_once(self):
        (self.action / "release/notes.md").write_text("This folder is no build input.")
        self.expect(self.get(), 0, "I was released")
        self.expect(self.get(), 0, "Using the cached release")
        self.assertEqual((len(self.server.requests), self.builds()), (3, []))

    def test_a_cached_release_is_checked_again(self):
        self.get()
        self.swap_archive(self.cached)
        self.expect(self.get(), 0, "Ignoring the cached release")
        (self.cached / PROVENANCE).write_text("[]")
        self.expect(self.get(), 0, "I was released")
        (self.action / "main.rs").write_text("other")
        self.expect(self.get(), 0, "I was built")

    def test_a_download_that_fails_its_check_is_an_error(self):
        new_key(self.top / "other")
        for damage, words in [
            (lambda: self.swap_archive(self.page), f"{ARCHIVE} is not the file that was signed"),
            (lambda: (self.page / SOURCE).write_text(""), f"{SOURCE} is not the file"),
            (lambda: (self.page / ARCHIVE).unlink(), f"it lacks {ARCHIVE}"),
            (lambda: self.release(key="other"), "not signed by the key"),
            (lambda: self.release(key=None), "not signed by the key"),
            (lambda: self.release(build_type="urn:other"), "not that of a release"),
            (lambda: (self.page / PROVENANCE).write_text("<html>"), "not a signed in-toto"),
        ]:
            self.release()
            damage()
            self.expect(self.get(), 2, words)
        self.assertEqual((self.cached.exists(), self.builds()), (False, []))

    def test_a_server_that_fails_is_tried_again_and_is_not_taken_for_no_release(self):
        self.server.failures = [503] * 4
        self.expect(self.get(), 2, "cannot download")
        self.expect(self.get(), 0, "I was released")
        self.expect(self.get(VOICEMD_RELEASES="/etc"), 2, "must be an http(s) address")

    def test_without_a_release_of_this_source_it_builds_lean_and_says_why(self):
        self.expect(self.get(VOICEMD_RELEASES="none"), 0, "is `none`")
        for change, words in [
            (lambda: (self.action / "main.rs").unlink(), "other source, as main.rs shows"),
            (lambda: (self.action / "build.rs").touch(), "other source, as build.rs shows"),
            (lambda: (self.page / PROVENANCE).unlink(), f"no release v1.0.0 for {TARGET}"),
            (lambda: (self.top / "bin/openssl").symlink_to("rustup"), "without OpenSSL 3"),
            (lambda: (self.action / "release/public.pem").unlink(), "no release/public.pem"),
        ]:
            change()
            result = self.get()
            self.expect(result, 0, words)
            self.expect(result, 0, "I was built")
        self.assertIn(f"{self.action} install --locked --no-default-features", self.builds()[0])
        (self.top / "compiled").unlink()
        self.expect(self.get(), 2, "cargo failed")

    def test_only_the_default_branchs_build_is_restored(self):
        (self.page / PROVENANCE).unlink()
        self.expect(self.get(), 0, "Give the job `actions: read`")
        key = self.outputs["save-key"]
        self.assertIn(f"key={key.rpartition('-')[0]}-&", self.server.requests[-1])
        self.list_caches(key, "refs/pull/8/merge", "refs/heads/main")
        self.expect(self.get(program("built")), 0, "Using the cached build")
        self.assertEqual((self.outputs["restore-key"], len(self.builds())), (key, 1))

        self.expect(self.get(program("swapped")), 0, "I was built")
        self.get(GITHUB_EVENT_NAME="issue_comment")
        self.assertNotIn("restore-key", self.outputs)
        for refs in [
            ["refs/pull/8/merge"],
            ["refs/pull/7/merge", "refs/heads/main"],
            ["refs/heads/base", "refs/heads/main"],
        ]:
            self.list_caches(key, *refs)
            self.get()
            self.assertEqual(self.outputs["restore-key"], "")
        (self.action / "main.rs").write_text("other")
        self.get()
        self.assertNotEqual(self.outputs["save-key"], key)


class GitLabTest(Installing):
    def setUp(self):
        super().setUp()
        self.env["VOICEMD_REPOSITORY"] = self.source.as_uri()
        self.env["VOICEMD_REV"] = self.git("rev-parse", "HEAD")
        self.commit({"main.rs": "later"})
        self.later = self.git("rev-parse", "--short", "HEAD")
        self.here = self.top / "project"
        self.clone("job")
        self.commit({"VOICE.md": contract(40)})
        self.config = yaml.safe_load((PROJECT / "scripts/gitlab-ci.yml").read_text())["voicemd"]
        self.cache = self.here / self.config["cache"]["paths"][0]
        self.env |= {
            "CI_PROJECT_DIR": str(self.here),
            "CI_PROJECT_URL": "file:///unused",
            "CI_MERGE_REQUEST_PROJECT_URL": "file:///unused",
            "CI_MERGE_REQUEST_TARGET_BRANCH_NAME": "main",
            "VOICEMD_RELEASES": self.server.url,
        }

    def job(self, **env):
        return self.call("sh", "-ec", "\n".join(self.config["script"]), **env)

    def test_the_release_is_downloaded_once_and_checked_each_time(self):
        result = self.job()
        self.expect(result, 0, "I was released")
        self.expect(result, 0, "The gate passes")
        self.expect(self.job(), 0, "Using the cached release")
        self.assertEqual(len(self.server.requests), 3)
        self.swap_archive(self.cache / "v1.0.0")
        self.swap_archive(self.page)
        result = self.job()
        self.expect(result, 2, "fails its check")
        self.assertEqual(("I was" in result[1], self.builds()), (False, []))

    def test_a_build_is_used_again_only_under_its_digest(self):
        result = self.job(VOICEMD_REV=self.later)
        self.expect(result, 0, "other source, as main.rs shows")
        self.assertRegex(self.builds()[0], "^/ install --locked --no-default-features")
        [build] = re.findall("VOICEMD_BUILD: (.*)", result[1])
        settings = {"VOICEMD_REV": self.later, "VOICEMD_BUILD": build}
        self.expect(self.job(**settings), 0, "Using the cached build")
        self.assertEqual(len(self.builds()), 1)
        self.expect(self.job(VOICEMD_BUILD=build, VOICEMD_RELEASES=""), 0, "Set VOICEMD_RELEASES")
        self.assertEqual(len(self.builds()), 2)
        for env in [settings, {"VOICEMD_REV": self.later}]:
            (self.cache / "build").write_bytes(program("swapped"))
            self.expect(self.job(**env), 0, "I was built")
