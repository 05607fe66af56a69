"""Builds the lean program, or takes an earlier build whose digest is known."""

import subprocess
from pathlib import Path

from . import source, store
from .job import ReviewError

CACHED_NAME = "build"


def cached(cache: Path, trusted_sha256: str) -> bytes | None:
    """Nobody signs a build, so its digest must come from where no pull request can write."""
    content = store.read(cache / CACHED_NAME)
    if content is None or not trusted_sha256:
        return None
    if source.sha256(content) != trusted_sha256:
        print(f"Ignoring the cached build: its SHA-256 is not {trusted_sha256}.")
        return None
    print("Using the cached build, whose digest was checked again.")
    return content


def run_aloud(*command: str | Path, folder: Path) -> None:
    cure = "Install Rust with rustup, or use a commit of voicemd that has a release."
    try:
        done = subprocess.run(command, cwd=folder, stdin=subprocess.DEVNULL, check=False)
    except OSError as error:
        raise ReviewError(f"cannot run {command[0]}: {error.strerror}. {cure}") from error
    if done.returncode != 0:
        raise ReviewError(f"{command[0]} failed, so there is no voicemd. Mend what it says above.")


def fresh(scratch: Path, cache: Path, *, is_pinned: bool) -> bytes:
    """With the compiler that rust-toolchain.toml pins, or else with the machine's own."""
    if is_pinned:
        run_aloud("rustup", "toolchain", "install", folder=source.TOP)
    root = scratch / "built"
    run_aloud(
        *("cargo", "install", "--locked", "--no-default-features"),
        *("--path", source.TOP / "crates/voicemd", "--root", root),
        # Output in the source would make it differ from a release's.
        *("--target-dir", scratch / "target"),
        # Never the reviewed project's folder, whose settings for Cargo are its author's.
        folder=source.TOP if is_pinned else Path(source.TOP.anchor),
    )
    content = (root / "bin" / source.PROGRAM).read_bytes()
    store.keep(cache, {CACHED_NAME: content})
    return content
