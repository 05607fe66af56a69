"""Joins the VOICE.md files that apply to a folder, broad to specific. Copy it; it needs nothing.

It does not parse, merge or validate them, so it suits contracts of plain Markdown.
Usage: python3 voice_loader.py [START]
"""

import os
import sys
from pathlib import Path

NAMES = ("VOICE.override.md", "VOICE.md", ".voice/VOICE.override.md", ".voice/VOICE.md")
ROOT_MARKERS = (".voicemd-root", ".git", ".hg", ".svn")
PROJECT_FILES = ("pyproject.toml", "package.json", "go.mod", "Cargo.toml")
FOR_PEOPLE = "chat message email document report summary explanation ui_copy spoken speech"


def _marked(folders: list[Path]) -> Path | None:
    for names, is_there in ((ROOT_MARKERS, Path.exists), (PROJECT_FILES, Path.is_file)):
        for folder in folders:
            if any(is_there(folder / name) for name in names):
                return folder
    return None


def _root(start: Path) -> Path:
    if named := os.environ.get("VOICE_MD_ROOT"):
        return Path(named).expanduser()
    line = [start, *start.parents]
    # A marker that only a link reveals must not move the project's edge.
    above_link = next((list(it.parents) for it in line if it.is_symlink()), [])
    real = start.resolve()
    return _marked(above_link) or _marked(line) or _marked([real, *real.parents]) or start


def _confined(path: Path, root: Path) -> Path:
    real = Path(os.path.realpath(path))
    if not real.is_relative_to(root):
        raise ValueError(f"{path} leads outside the project, {root}")
    return real


def discover(start: str | Path = ".") -> list[Path]:
    """The files that apply. ValueError means that one of them may not be read."""
    place = Path(os.path.abspath(Path(start).expanduser()))
    if not place.exists():
        raise ValueError(f"{place} does not exist")
    place = place.parent if place.is_file() else place
    root = _root(place).resolve()
    last = _confined(place, root)
    files = []
    for folder in reversed([it for it in (last, *last.parents) if it.is_relative_to(root)]):
        chosen = next(
            (it for name in NAMES if (it := folder / name).is_symlink() or it.is_file()), None
        )
        if chosen:
            real = _confined(chosen, root)
            if any(f"{part.lower()}.".startswith(".env.") for part in real.parts):
                raise ValueError(f"{chosen} leads to a .env file, which may hold secrets")
            if not real.is_file():
                raise ValueError(f"{chosen} does not lead to a file")
            files.append(real)
    return files


def _read(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig").strip(" \t\r\n")
    except UnicodeDecodeError as error:
        raise ValueError(f"{path} is not UTF-8; save it as that") from error


def load_voice(start: str | Path = ".") -> str:
    """Their text. FileNotFoundError means that there is none."""
    if files := discover(start):
        return "\n\n".join(map(_read, files))
    raise FileNotFoundError(f"no VOICE.md applies to {start}")


def should_apply(output_kind: str, *, exact_output: bool = False, enabled: bool = True) -> bool:
    """Whether this kind of output is for people. It does not read the contract's own settings."""
    return enabled and not exact_output and output_kind.strip().lower() in FOR_PEOPLE.split()


if __name__ == "__main__":
    try:
        sys.stdout.buffer.write(f"{load_voice(*sys.argv[1:2])}\n".encode())
    except (OSError, ValueError) as error:
        sys.exit(f"error: {error}")
