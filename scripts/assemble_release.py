"""Puts the targets that were built on one page, and writes its installers and its notes.

A target is published only if its BUILD_INFO records two builds that both gave its archive. This
exits 1, and writes nothing, if there is none.
"""

import argparse
import hashlib
import json
import re
import shutil
import sys
from pathlib import Path
from typing import NamedTuple

TEMPLATES = Path(__file__).resolve().parents[1] / "release"
WINDOWS = "x86_64-pc-windows-msvc"
# Where two targets disagree about a file that they share, the earlier one is published.
TARGETS = (
    "x86_64-unknown-linux-gnu",
    "aarch64-unknown-linux-gnu",
    "aarch64-apple-darwin",
    "x86_64-apple-darwin",
    WINDOWS,
)


class LeftOut(Exception):
    """Why a target is not published."""


class File(NamedTuple):
    path: Path
    sha256: str


def archive_of(target: str) -> str:
    return f"voicemd-{target}.tar.gz"


def read_file(path: Path) -> File:
    if not path.is_file():
        raise LeftOut(f"its upload lacks `{path.name}`")
    return File(path, hashlib.sha256(path.read_bytes()).hexdigest())


def read_target(folder: Path) -> dict[str, File]:
    """A target's list of checksums, and the files on it."""
    if not folder.is_dir():
        raise LeftOut("it did not build, or its two builds differed")
    checksums = read_file(folder / f"{folder.name}-SHA256SUMS")
    files = {checksums.path.name: checksums}
    for line in checksums.path.read_text(encoding="utf-8", errors="replace").splitlines():
        entry = re.fullmatch(r"([0-9a-f]{64})  (\w[\w.+-]*)", line)
        if not entry:
            raise LeftOut("its list of checksums is damaged")
        sha256, name = entry.groups()
        files[name] = read_file(folder / name)
        if files[name].sha256 != sha256:
            raise LeftOut(f"`{name}` does not have its checksum")
    if archive_of(folder.name) not in files:
        raise LeftOut("its list of checksums has no archive of programs")
    require_two_builds(folder.name, files)
    return files


def require_two_builds(target: str, files: dict[str, File]) -> None:
    archive = archive_of(target)
    try:
        info = json.loads(files[f"{target}-BUILD_INFO.json"].path.read_bytes())
        digests = [build["artifacts"][archive]["sha256"] for build in info["builds"]]
    except (KeyError, TypeError, ValueError):
        raise LeftOut("it has no readable record of its builds") from None
    if digests != [files[archive].sha256] * 2:
        raise LeftOut("its record does not show two builds that gave its archive")


def gather(built: Path) -> tuple[dict[str, File], dict[str, str]]:
    """The files of the page, and the reason for each target that is left out."""
    page: dict[str, File] = {}
    left_out = {}
    for target in TARGETS:
        try:
            files = read_target(built / target)
            for name in sorted(files.keys() & page.keys()):
                if files[name].sha256 != page[name].sha256:
                    raise LeftOut(f"its `{name}` differs from that of another target")
            page |= files
        except LeftOut as reason:
            left_out[target] = str(reason)
    return page, left_out


def installers(digests: dict[str, str], url: str) -> dict[str, str]:
    """The text of each installer that has something to install, by its file's name."""
    offers = {"sh": [target for target in digests if target != WINDOWS]}
    offers["ps1"] = [target for target in digests if target == WINDOWS]
    texts = {}
    for kind, targets in offers.items():
        if targets:
            lines = "\n".join(f"{target} {digests[target]}" for target in targets)
            template = (TEMPLATES / f"installer.{kind}").read_text(encoding="utf-8")
            text = template.replace("@DIGESTS@", lines).replace("@URL@", url)
            texts[f"voicemd-installer.{kind}"] = text
    return texts


def notes(digests: dict[str, str], left_out: dict[str, str], url: str) -> str:
    lines = ["## Install", ""]
    if digests.keys() - {WINDOWS}:
        lines += ["```sh", f"curl -fsSL {url}/voicemd-installer.sh | sh", "```", ""]
    if WINDOWS in digests:
        lines += ["```powershell", f"irm {url}/voicemd-installer.ps1 | iex", "```", ""]
    lines += ["## Targets", "", "Each was built twice, and both builds gave the same bytes.", ""]
    lines += ["| target | SHA-256 of its archive |", "| --- | --- |"]
    for target, sha256 in digests.items():
        lines.append(f"| [`{target}`]({url}/{archive_of(target)}) | `{sha256}` |")
    if left_out:
        lines += ["", "## Left out", "", "On these, build from source with `cargo install`.", ""]
        lines += [f"- `{target}`: {reason}." for target, reason in left_out.items()]
    lines += ["", "`release/README.md` in the repository says how to check a release.", ""]
    return "\n".join(lines)


def plain_url(text: str) -> str:
    """The address goes into scripts and Markdown, so it must need no quoting in either."""
    if not re.fullmatch(r"https?://[\w.:/+%-]+", text, re.ASCII):
        raise argparse.ArgumentTypeError("give an http(s) address of letters, digits and ._:/+%-")
    return text.rstrip("/")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--built", type=Path, required=True, help="has a folder for each target")
    parser.add_argument("--out", type=Path, required=True, help="a new folder for the page's files")
    parser.add_argument("--notes", type=Path, required=True, help="the file for the notes")
    parser.add_argument("--url", type=plain_url, required=True, help="where the files will be")
    args = parser.parse_args()
    if args.out.exists():
        parser.error(f"{args.out} exists already; give --out a new folder")

    page, left_out = gather(args.built)
    for target, reason in left_out.items():
        print(f"::warning::{target} is left out: {reason}.")
    if not page:
        print("::error::No target is left to publish. Mend what the build jobs' logs show.")
        return 1

    published = [target for target in TARGETS if target not in left_out]
    digests = {target: page[archive_of(target)].sha256 for target in published}
    args.out.mkdir(parents=True)
    for name, file in page.items():
        shutil.copyfile(file.path, args.out / name)
    for name, text in installers(digests, args.url).items():
        (args.out / name).write_bytes(text.encode())
    args.notes.write_text(notes(digests, left_out, args.url), encoding="utf-8")
    return 0


if __name__ == "__main__":
    sys.exit(main())
