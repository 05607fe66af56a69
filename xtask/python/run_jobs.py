"""Runs command lines through the reference in one process, to spare a start-up for each.

Usage: run_jobs.py JOBS.json OUTCOMES.json
"""

import contextlib
import io
import json
import os
import sys
from pathlib import Path
from typing import TypedDict

from voicemd.cli import main


class Job(TypedDict):
    folder: str
    env: dict[str, str]
    args: list[str]
    stdin: str


class Outcome(TypedDict):
    code: int
    stdout: str
    stderr: str
    crashed: bool


def run(job: Job) -> Outcome:
    os.chdir(job["folder"])
    os.environ.clear()
    os.environ.update(job["env"])
    sys.stdin = io.StringIO(job["stdin"], newline="\n")
    stdout, stderr = io.StringIO(), io.StringIO()
    crashed = False
    with contextlib.redirect_stdout(stdout), contextlib.redirect_stderr(stderr):
        try:
            code = main(job["args"])
        except SystemExit as stop:
            code = stop.code if isinstance(stop.code, int) else 1
        except Exception as error:  # The interpreter would print a traceback and exit 1.
            print(repr(error), file=sys.stderr)
            code, crashed = 1, True
    errors = stderr.getvalue().encode(errors="replace").decode()
    return {"code": code, "stdout": stdout.getvalue(), "stderr": errors, "crashed": crashed}


if __name__ == "__main__":
    jobs, outcomes = Path(sys.argv[1]), Path(sys.argv[2])
    results = [run(job) for job in json.loads(jobs.read_text(encoding="utf-8"))]
    outcomes.write_text(json.dumps(results), encoding="utf-8")
