"""The release workflow's scripts, and the shell installer that they write."""

import hashlib
import json
import shutil
import tomllib

import yaml
from publisher import FileServer, archive, new_key
from sandbox import PROJECT, Sandbox

JOBS = yaml.safe_load((PROJECT / ".github/workflows/release.yml").read_text())["jobs"]
MATRIX = JOBS["build"]["strategy"]["matrix"]["include"]
TARGETS = [entry["target"] for entry in MATRIX]
LINUX, MAC, WINDOWS = "x86_64-unknown-linux-gnu", "aarch64-apple-darwin", "x86_64-pc-windows-msvc"
PROGRAMS = ["verify-release", "voicemd", "voicemd-azure"]


class PublishTest(Sandbox):
    def setUp(self):
        super().setUp()
        for folder in ["scripts", "release"]:
            (self.here / folder).symlink_to(PROJECT / folder)
        self.page = self.here / "page"
        self.server = FileServer(self, self.top / "site")
        self.command("gh", 'printf "%s\\n" "$@" > "$HOME/published"')

    def command(self, name, script):
        (self.top / "bin" / name).write_text(f"#!/bin/sh\n{script}\n")
        (self.top / "bin" / name).chmod(0o755)

    def build(self, target, source=b"source", builds=2):
        programs = {name: f"#!/bin/sh\necho {name} for {target}".encode() for name in PROGRAMS}
        files = {
            f"voicemd-{target}.tar.gz": archive(f"voicemd-{target}", programs),
            "voicemd-1.0.0-source.tar.gz": source,
        }
        name = f"voicemd-{target}.tar.gz"
        build = {"artifacts": {name: {"sha256": hashlib.sha256(files[name]).hexdigest()}}}
        files[f"{target}-BUILD_INFO.json"] = json.dumps({"builds": [build] * builds}).encode()
        lines = [f"{hashlib.sha256(data).hexdigest()}  {name}\n" for name, data in files.items()]
        files[f"{target}-SHA256SUMS"] = "".join(lines).encode()
        folder = self.here / "built" / target
        folder.mkdir(parents=True)
        for name, content in files.items():
            (folder / name).write_bytes(content)
        return folder

    def publish(self, tag="v1.0.0"):
        """Runs the workflow's own step, and serves the page where GitHub would."""
        [script] = [step["run"] for step in JOBS["publish"]["steps"] if "run" in step]
        served = self.top / "site/o/r/releases/download" / tag
        served.parent.mkdir(parents=True, exist_ok=True)
        served.symlink_to(self.page)
        env = {"GITHUB_SERVER_URL": self.server.url, "GITHUB_REPOSITORY": "o/r"}
        return self.call("bash", "-eo", "pipefail", "-c", script, GITHUB_REF_NAME=tag, **env)

    def published(self):
        return (self.top / "published").read_text().split()

    def notes(self):
        """What they say of the targets that are there, and of those that are not."""
        return (self.here / "notes.md").read_text().partition("## Left out")[::2]

    def install(self, system="Linux", processor="x86_64", **env):
        self.command("uname", f'[ "$1" = -s ] && echo {system} || echo {processor}')
        [line] = [line for line in self.notes()[0].splitlines() if line.startswith("curl")]
        return self.call("sh", "-c", line, **env)

    def test_a_target_that_was_built_once_is_left_out(self):
        self.build(LINUX)
        self.build(MAC, builds=1)
        self.assertEqual(self.publish()[0], 0)
        self.assertNotIn(f"page/voicemd-{MAC}.tar.gz", self.published())
        self.assertIn("does not show two builds", self.notes()[1])

    def test_each_target_of_the_workflow_is_published(self):
        for target in TARGETS:
            self.build(target)
        self.assertEqual(self.publish(), (0, ""))
        for target in TARGETS:
            self.assertIn(f"page/voicemd-{target}.tar.gz", self.published())
        self.assertEqual(self.notes()[1], "")
        self.assertNotIn("--prerelease", self.published())
        digest = hashlib.sha256((self.page / f"voicemd-{WINDOWS}.tar.gz").read_bytes()).hexdigest()
        self.assertIn(f"'{WINDOWS} {digest}'", (self.page / "voicemd-installer.ps1").read_text())

    def test_a_missing_target_is_named_and_not_offered(self):
        (self.build(LINUX) / "someone.endorsement.intoto.jsonl").touch()
        self.expect(self.publish("v1.0.0-rc.1"), 0, f"{MAC} is left out")
        there, left_out = self.notes()
        self.assertEqual([target for target in TARGETS if target in there], [LINUX])
        self.assertEqual([target for target in TARGETS if target not in left_out], [LINUX])
        self.assertNotIn("ps1", there + " ".join(self.published()))
        self.assertIn("--prerelease", self.published())
        self.expect(self.install("Darwin", "arm64"), 1, f"no programs for {MAC}, only for {LINUX}.")

    def test_a_damaged_target_or_one_of_other_source_is_left_out(self):
        (self.build(LINUX) / f"voicemd-{LINUX}.tar.gz").write_text("cut short")
        (self.build("x86_64-apple-darwin") / "voicemd-1.0.0-source.tar.gz").unlink()
        self.build(MAC)
        self.build(WINDOWS, source=b"other")
        self.assertEqual(self.publish()[0], 0)
        there, left_out = self.notes()
        self.assertEqual([target for target in TARGETS if target in there], [MAC])
        for words in ["does not have its checksum", "upload lacks", "differs from that of another"]:
            self.assertIn(words, left_out)
        self.assertEqual((self.page / "voicemd-1.0.0-source.tar.gz").read_text(), "source")
        self.assertEqual(len(list(self.page.iterdir())), 5)

    def test_no_target_is_no_release(self):
        self.expect(self.publish(), 1, "No target is left")
        self.assertFalse((self.top / "published").exists())

    def test_an_address_that_would_act_in_a_script_is_refused(self):
        self.build(LINUX)
        self.expect(self.publish("v1'$(id)"), 2, "give an http(s) address")

    def test_the_installer_installs_its_machines_programs(self):
        self.build(LINUX)
        self.build(MAC)
        self.publish()
        self.expect(self.install(), 0, f"Add {self.top}/.local/bin to your PATH")
        self.expect(self.call(f"{self.top}/.local/bin/voicemd"), 0, f"voicemd for {LINUX}")
        folder = self.here / "-a b$x"
        self.expect(self.install("Darwin", "arm64", VOICEMD_INSTALL_DIR=folder.name), 0, "Install")
        self.assertEqual(sorted(path.name for path in folder.iterdir()), PROGRAMS)
        self.expect(self.call(f"{folder}/verify-release"), 0, f"verify-release for {MAC}")

    def test_the_installer_installs_no_other_bytes(self):
        self.build(LINUX)
        self.publish()
        other = archive(f"voicemd-{LINUX}", dict.fromkeys(PROGRAMS, b"other"))
        (self.page / f"voicemd-{LINUX}.tar.gz").write_bytes(other)
        self.expect(self.install(), 1, "so nothing was installed")
        self.expect(self.install(VOICEMD_DOWNLOAD_URL=self.server.url), 1, "cannot download")
        self.assertEqual(list((self.top / ".local/bin").iterdir()), [])

    def test_the_tag_and_the_key_are_checked_first(self):
        self.start("tagged")
        self.stage({"Cargo.toml": '[workspace.package]\nversion = "1.0.0"\n', "release/x": ""})
        script = shutil.copy(PROJECT / "release/check-tag.sh", self.here / "release")
        self.expect(self.call(script, "v1.0.1"), 1, "Tag v1.0.0")
        self.expect(self.call(script, "v1.0.0"), 0, "There is no release/public.pem")
        (self.here / "release/public.pem").write_bytes(new_key(self.top / "ours"))
        new_key(self.top / "other")
        for key, status, words in [
            ("", 1, "promises a signed release"),
            ("no key", 1, "is not a private key"),
            ((self.top / "other").read_text(), 1, "does not belong"),
            ((self.top / "ours").read_text().strip(), 0, ""),
        ]:
            self.expect(self.call(script, "v1.0.0", RELEASE_SIGNING_KEY=key), status, words)

    def test_the_workflow_builds_in_the_image_that_a_rebuilder_is_told_of(self):
        manifest = tomllib.loads((PROJECT / "Cargo.toml").read_text())
        image = manifest["workspace"]["metadata"]["xtask-release"]["image"]
        images = {entry.get("image") for entry in MATRIX if "linux" in entry["target"]}
        self.assertEqual(images, {image})
