"""Files that other jobs can read and write too. What is read from one must be checked."""

import os
import tempfile
from pathlib import Path

from .job import ReviewError

# Many times the size of any file of a release.
MAX_BYTES = 256 << 20


def read(path: Path) -> bytes | None:
    try:
        if not path.is_file():
            return None
        with path.open("rb") as file:
            return file.read(MAX_BYTES)
    except OSError:
        return None


def write(path: Path, content: bytes, mode: int = 0o644) -> None:
    """Replaces the file whole, and does not follow a link that stands in its place."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        unfinished = Path(folder, path.name)
        unfinished.write_bytes(content)
        unfinished.chmod(mode)
        os.replace(unfinished, path)


def keep(folder: Path, files: dict[str, bytes]) -> None:
    """A cache that cannot be written only makes the next job slower."""
    try:
        for name, content in files.items():
            write(folder / name, content)
    except OSError as error:
        print(f"Nothing is cached, since {folder} cannot be written: {error.strerror}.")


def install(path: Path, program: bytes) -> None:
    try:
        write(path, program, 0o755)
    except OSError as error:
        raise ReviewError(f"cannot write {path}: {error.strerror}. Make room there.") from error
