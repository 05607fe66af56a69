"""The source of voicemd that these scripts came with, and the machine that they run on."""

import hashlib
import json
import platform
import re
from pathlib import Path

from .job import ReviewError, run

TOP = Path(__file__).resolve().parents[3]
PROGRAM = "voicemd.exe" if platform.system() == "Windows" else "voicemd"


def sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def target() -> str:
    processor = platform.machine().lower()
    processor = {"amd64": "x86_64", "arm64": "aarch64"}.get(processor, processor)
    systems = {"Linux": "unknown-linux-gnu", "Darwin": "apple-darwin", "Windows": "pc-windows-msvc"}
    return f"{processor}-{systems.get(platform.system(), platform.system())}"


def version() -> str:
    manifest = (TOP / "Cargo.toml").read_text(encoding="utf-8")
    table = manifest.partition("[workspace.package]")[2]
    found = re.search(r'^version = "([\w.+-]+)"', table, re.MULTILINE)
    if not found:
        raise ReviewError(f"{TOP / 'Cargo.toml'} has no version. Use an unaltered voicemd.")
    return found[1]


def paths() -> list[str]:
    """A clone may hold build output, which Git knows. A runner's copy of an Action has no Git."""
    if (TOP / ".git").exists():
        done = run("git", "-C", str(TOP), "ls-files", "-z", "-co", "--exclude-standard")
        if done.returncode == 0:
            return done.stdout.split("\0")
    found = (path.relative_to(TOP) for path in TOP.rglob("*"))
    return [path.as_posix() for path in found if not {".git", "__pycache__"} & set(path.parts)]


def files() -> dict[str, str]:
    """The digest of each build input, by its path. Modes are left out, since Windows has none."""
    inputs = (path for path in paths() if not path.startswith("release/"))
    return {path: sha256((TOP / path).read_bytes()) for path in inputs if (TOP / path).is_file()}


def fingerprint() -> str:
    return sha256(json.dumps(files(), sort_keys=True).encode())
