"""The logic of the GitHub Action: reviews a pull request's merge result, and reports on it.

It exits as `voicemd diff` does: 0 fine, 1 the gate fails, 2 could not review.
"""

import base64
import itertools
import json
import os
import shlex
import subprocess
import sys
import urllib.error
import urllib.request
from pathlib import Path
from typing import Any

MARKER = "<!-- voicemd-review -->"
PAGE_SIZE = 100
FAILED = "## VOICE.md review: could not be made\n\nThe job's log says why.\n"


class ReviewError(Exception):
    """The review could not be made."""


def annotate(level: str, message: str) -> None:
    escaped = message.strip().replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")
    print(f"::{level} title=VOICE.md review::{escaped}")


def run(*command: str, env: dict[str, str] | None = None) -> subprocess.CompletedProcess[str]:
    try:
        return subprocess.run(
            command,
            env=os.environ | (env or {}),
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            check=False,
        )
    except OSError as error:
        raise ReviewError(f"cannot run {command[0]}: {error}") from error


def git(*args: str, env: dict[str, str] | None = None) -> str:
    done = run("git", *args, env=env)
    if done.returncode != 0:
        raise ReviewError(f"git {args[0]} failed: {done.stderr}")
    return done.stdout.strip()


def credentials() -> dict[str, str]:
    """Lets Git use the token, unless the checkout left one. It is never on a command line."""
    key = f"http.{os.environ['GITHUB_SERVER_URL']}/.extraheader"
    if run("git", "config", "--get", key).returncode == 0:
        return {}
    secret = base64.b64encode(f"x-access-token:{os.environ['VOICEMD_TOKEN']}".encode()).decode()
    value = f"Authorization: Basic {secret}"
    return {"GIT_CONFIG_COUNT": "1", "GIT_CONFIG_KEY_0": key, "GIT_CONFIG_VALUE_0": value}


def sides(pull: dict[str, Any]) -> tuple[str, str]:
    """The target branch's tip as it is now, and what merging would make of it."""
    is_shallow = git("rev-parse", "--is-shallow-repository") == "true"
    git(
        "fetch",
        "--no-tags",
        *(["--unshallow"] if is_shallow else []),
        "origin",
        f"+refs/heads/{pull['base']['ref']}:refs/voicemd/target",
        f"+refs/pull/{pull['number']}/head:refs/voicemd/head",
        env=credentials(),
    )
    target, head = git("rev-parse", "refs/voicemd/target"), pull["head"]["sha"]
    merge = run("git", "merge-tree", "--write-tree", target, head)
    if merge.returncode != 0:
        raise ReviewError(f"the pull request does not merge; update its branch. {merge.stderr}")
    identity = ("-c", "user.name=voicemd", "-c", "user.email=voicemd@invalid")
    tree = merge.stdout.strip()
    return target, git(*identity, "commit-tree", tree, "-p", target, "-p", head, "-m", "Merge")


def diff(revisions: tuple[str, str], form: str) -> tuple[int, str]:
    flags = shlex.split(os.environ.get("VOICEMD_ARGS", ""))
    if level := os.environ.get("VOICEMD_FAIL_ON"):
        flags.append(f"--fail-on={level}")
    done = run(os.environ["VOICEMD_PROGRAM"], "diff", *revisions, *flags, f"--format={form}")
    if done.returncode not in (0, 1):
        raise ReviewError(done.stderr or f"voicemd ended with status {done.returncode}")
    return done.returncode, done.stdout


def api(method: str, path: str, body: str | None = None) -> Any:  # noqa: ANN401
    request = urllib.request.Request(
        f"{os.environ['GITHUB_API_URL']}{path}",
        method=method,
        data=None if body is None else json.dumps({"body": body}).encode(),
        headers={"Accept": "application/vnd.github+json", "Content-Type": "application/json"},
    )
    request.add_unredirected_header("Authorization", f"Bearer {os.environ['VOICEMD_TOKEN']}")
    with urllib.request.urlopen(request, timeout=30) as response:
        return json.load(response)


def own_comment(issues: str, number: int) -> int | None:
    """Anyone can write the marker, so the author must be a bot or the token's owner."""
    try:
        login = api("GET", "/user")["login"]
    except urllib.error.HTTPError:
        login = None  # A workflow's token has no user.
    for page in itertools.count(1):
        comments = api("GET", f"{issues}/{number}/comments?per_page={PAGE_SIZE}&page={page}")
        for comment in comments:
            author = comment["user"] or {}
            is_ours = author.get("login") == login if login else author.get("type") == "Bot"
            if is_ours and comment["body"].startswith(MARKER):
                return int(comment["id"])
        if len(comments) < PAGE_SIZE:
            break
    return None


def publish(number: int, report: str, is_news: bool) -> None:
    with Path(os.environ["GITHUB_STEP_SUMMARY"]).open("a", encoding="utf-8") as summary:
        summary.write(report)
    issues, body = f"/repos/{os.environ['GITHUB_REPOSITORY']}/issues", f"{MARKER}\n{report}"
    try:
        if (comment := own_comment(issues, number)) is not None:
            api("PATCH", f"{issues}/comments/{comment}", body)
        elif is_news:
            api("POST", f"{issues}/{number}/comments", body)
    except OSError as error:
        annotate("notice", f"Cannot comment ({error}); the report is in the job summary.")


def main() -> int:
    event = json.loads(Path(os.environ["GITHUB_EVENT_PATH"]).read_text(encoding="utf-8"))
    if "pull_request" not in event:
        annotate("error", "This action reviews pull requests; run it `on: pull_request`.")
        return 2
    pull = event["pull_request"]
    try:
        revisions = sides(pull)
        status, report = diff(revisions, "markdown")
        findings = json.loads(diff(revisions, "json")[1])
        print(diff(revisions, "github")[1], end="")
    except ReviewError as error:
        annotate("error", str(error))
        # An earlier comment must not go on saying that all is well.
        publish(pull["number"], FAILED, is_news=True)
        return 2
    is_news = any(findings[key] for key in ("contexts", "changes", "moves", "errors"))
    publish(pull["number"], report, is_news)
    return status


if __name__ == "__main__":
    sys.exit(main())
