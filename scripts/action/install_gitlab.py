"""Gets voicemd for the GitLab job: `install_gitlab.py SCRATCH CACHE` writes SCRATCH/bin/voicemd.

It exits 0, or 2 if it could not do the job.
"""

import os
import sys
from pathlib import Path

# `python3 -I` keeps the checkout off the path, and this folder too.
sys.path.insert(0, str(Path(__file__).resolve().parent))

from voicemd_action import build, release, source, store
from voicemd_action.job import ReviewError


def releases() -> str:
    if given := os.environ.get("VOICEMD_RELEASES"):
        return given
    repository = os.environ["VOICEMD_REPOSITORY"].rstrip("/").removesuffix(".git")
    if not repository.startswith("https://github.com/"):
        raise release.NoRelease("it is not known where its releases are. Set VOICEMD_RELEASES")
    return f"{repository}/releases/download"


def program(scratch: Path, cache: Path) -> bytes:
    try:
        return release.program(releases(), cache)
    except release.NoRelease as reason:
        print(f"voicemd comes from its source, since {reason}.", flush=True)
    # With the source in it, a setting that is left over from another commit names no build.
    prefix = f"{source.fingerprint()[:16]}-"
    trusted = os.environ.get("VOICEMD_BUILD", "")
    content = build.cached(cache, trusted[len(prefix) :] if trusted.startswith(prefix) else "")
    if content is None:
        content = build.fresh(scratch, cache, is_pinned=False)
        setting = f"VOICEMD_BUILD: {prefix}{source.sha256(content)}"
        print(f"For later jobs to use this build, add to the job's variables:\n{setting}")
    return content


def main() -> int:
    scratch, cache = (Path(path).absolute() for path in sys.argv[1:])
    try:
        store.install(scratch / "bin" / source.PROGRAM, program(scratch, cache))
    except ReviewError as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
