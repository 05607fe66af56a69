"""The GitHub Action's steps that get voicemd: `download`, and then `build` if that gave none.

It exits 0, or 2 if it could not do the job.
"""

import os
import sys
from pathlib import Path

# `python3 -I` keeps the checkout off the path, and this folder too.
sys.path.insert(0, str(Path(__file__).resolve().parent))

from voicemd_action import build, release, saved_build, source, store
from voicemd_action.job import ReviewError, annotate


def output(name: str, value: object) -> None:
    with Path(os.environ["GITHUB_OUTPUT"]).open("a", encoding="utf-8") as outputs:
        outputs.write(f"{name}={value}\n")


def install(scratch: Path, content: bytes) -> None:
    program = scratch / "bin" / source.PROGRAM
    store.install(program, content)
    output("program", program)


def download_step(scratch: Path, cache: Path) -> None:
    try:
        install(scratch, release.program(os.environ["VOICEMD_RELEASES"], cache))
    except release.NoRelease as reason:
        annotate("notice", f"voicemd comes from its source, since {reason}.")
        # This job holds the key that vouches for members, so it restores nothing.
        if os.environ.get("GITHUB_EVENT_NAME") != "issue_comment":
            output("restore-key", saved_build.trusted_key())


def build_step(scratch: Path, cache: Path) -> None:
    # action.yml restores and saves this folder.
    built = cache / "built"
    content = build.cached(built, os.environ["VOICEMD_RESTORE_KEY"].rpartition("-")[2])
    if content is None:
        prefix = saved_build.key_prefix()
        content = build.fresh(scratch, built, is_pinned=True)
        output("save-key", prefix + source.sha256(content))
    install(scratch, content)


def main() -> int:
    step = {"download": download_step, "build": build_step}[sys.argv[1]]
    scratch = Path(os.environ["RUNNER_TEMP"], "voicemd")
    try:
        step(scratch, Path(os.environ["RUNNER_TOOL_CACHE"], "voicemd"))
    except ReviewError as error:
        annotate("error", str(error))
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
