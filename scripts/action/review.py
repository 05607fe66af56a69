"""The logic of the GitHub Action: reviews what merging would do, and reports on it.

It exits as `voicemd diff` does: 0 fine, 1 the gate fails, 2 could not review.
"""

import base64
import hashlib
import http.client
import itertools
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
import urllib.error
import urllib.request
from pathlib import Path
from typing import Any, NamedTuple

# The marker of an older Action, which all jobs shared. The first job to find it takes it over.
SHARED_MARKER = "<!-- voicemd-review -->"
PAGE_SIZE = 100
FAILED = "## VOICE.md review: could not be made\n\nThe job's log says why.\n"
API_ERRORS = (OSError, ValueError, http.client.HTTPException)


class ReviewError(Exception):
    """The review could not be made."""


class Proposal(NamedTuple):
    """A commit, and the whole name of the branch that it is to be merged into."""

    target: str
    head: str


class Report(NamedTuple):
    """One result of `voicemd diff`, in each format that the Action needs."""

    status: int
    markdown: str
    annotations: str
    is_news: bool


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


def fetch(*args: str) -> None:
    git("fetch", "--no-tags", "--no-auto-maintenance", "origin", *args, env=credentials())


def fetch_files(*commits: str) -> None:
    """Fills in these commits in a partial clone, which is what a sparse checkout makes.

    Asking for their trees leaves the history out, and the filter what is too big to be a source.
    """
    if run("git", "config", "--bool", "remote.origin.promisor").stdout.strip() == "true":
        trees = git("log", "--no-walk", "--format=%T", *commits, "--", env=credentials())
        fetch("--refetch", "--recurse-submodules=no", "--filter=blob:limit=2m", *trees.split())


def sides(proposal: Proposal) -> tuple[str, str]:
    """The target branch's tip as it is now, and what merging would make of it."""
    is_shallow = git("rev-parse", "--is-shallow-repository") == "true"
    fetch(
        *(["--unshallow"] if is_shallow else []),
        f"+{proposal.target}:refs/voicemd/target",
        f"+{proposal.head}:refs/voicemd/head",
    )
    target, head = git("rev-parse", "refs/voicemd/target"), proposal.head
    fetch_files(target, head)
    # In a partial clone, this fetches what it needs of the merge base.
    merge = run("git", "merge-tree", "--write-tree", target, head, env=credentials())
    if merge.returncode != 0:
        raise ReviewError(f"the pull request does not merge; update its branch. {merge.stderr}")
    identity = ("-c", "user.name=voicemd", "-c", "user.email=voicemd@invalid")
    tree = merge.stdout.strip()
    return target, git(*identity, "commit-tree", tree, "-p", target, "-p", head, "-m", "Merge")


def run_diff(*args: str) -> subprocess.CompletedProcess[str]:
    done = run(os.environ["VOICEMD_PROGRAM"], "diff", *args)
    if done.returncode not in (0, 1):
        raise ReviewError(done.stderr or f"voicemd ended with status {done.returncode}")
    return done


def diff(base: str, head: str) -> Report:
    try:
        args = [base, head, *shlex.split(os.environ.get("VOICEMD_ARGS", ""))]
    except ValueError as error:
        raise ReviewError(f"cannot read `args`: {error}. Quote it as for a shell.") from error
    if level := os.environ.get("VOICEMD_FAIL_ON"):
        args.append(f"--fail-on={level}")
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, "markdown"), Path(folder, "json")]
        try:
            also = (f"--also={file.name}={file}" for file in files)
            done = run_diff(*args, "--format=github", *also)
        except ReviewError:
            if "--also" in run_diff("--help").stdout:
                raise
            # `program` names an older voicemd, which gives one format at a time.
            done = run_diff(*args, "--format=github")
            for file in files:
                file.write_text(run_diff(*args, f"--format={file.name}").stdout, encoding="utf-8")
        try:
            markdown, data = (file.read_text(encoding="utf-8") for file in files)
            findings = json.loads(data)
        except (OSError, ValueError) as error:
            raise ReviewError("voicemd gave no report; check `args` and `program`.") from error
    is_news = any(findings[key] for key in ("contexts", "changes", "moves", "errors"))
    return Report(done.returncode, markdown, done.stdout, is_news)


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


def proposal_of(pull: dict[str, Any]) -> Proposal:
    return Proposal(f"refs/heads/{pull['base']['ref']}", pull["head"]["sha"])


def current_proposal(number: int) -> Proposal | None:
    """What the pull request is now, if the API will say. An event tells only what it once was."""
    try:
        return proposal_of(api("GET", f"/repos/{os.environ['GITHUB_REPOSITORY']}/pulls/{number}"))
    except (*API_ERRORS, KeyError, TypeError):
        return None


def marker() -> str:
    """Tells this job's comment from another's. The jobs of a matrix differ only in their inputs."""
    names = ("GITHUB_WORKFLOW", "GITHUB_JOB", "VOICEMD_ARGS", "VOICEMD_FAIL_ON")
    job = json.dumps([os.environ.get(name, "") for name in names])
    return f"<!-- voicemd-review {hashlib.sha256(job.encode()).hexdigest()[:16]} -->"


def own_comment(issues: str, number: int) -> int | None:
    """Anyone can write the marker, so the author must be a bot or the token's owner."""
    try:
        login = api("GET", "/user")["login"]
    except urllib.error.HTTPError:
        login = None  # A workflow's token has no user.
    shared = None
    for page in itertools.count(1):
        comments = api("GET", f"{issues}/{number}/comments?per_page={PAGE_SIZE}&page={page}")
        for comment in comments:
            author = comment["user"] or {}
            is_ours = author.get("login") == login if login else author.get("type") == "Bot"
            if is_ours and comment["body"].startswith(marker()):
                return int(comment["id"])
            if is_ours and comment["body"].startswith(SHARED_MARKER):
                shared = int(comment["id"])
        if len(comments) < PAGE_SIZE:
            break
    return shared


def write_comment(number: int, proposal: Proposal, report: Report) -> None:
    if current_proposal(number) not in (None, proposal):
        annotate("notice", "The pull request has changed since, so a later run has the comment.")
        return
    issues = f"/repos/{os.environ['GITHUB_REPOSITORY']}/issues"
    # GitHub allows only letters, digits, `-` and `_` in a job's id.
    origin = f"From the job `{os.environ.get('GITHUB_JOB', 'review')}`, for {proposal.head}."
    body = f"{marker()}\n{report.markdown}\n{origin}\n"
    try:
        if (comment := own_comment(issues, number)) is not None:
            api("PATCH", f"{issues}/comments/{comment}", body)
        elif report.is_news:
            api("POST", f"{issues}/{number}/comments", body)
    except API_ERRORS as error:
        annotate("notice", f"Cannot comment ({error}); the report is in the job summary.")


def warn_unless_run_on_edits(head: str) -> None:
    """Only the activity `edited` tells a workflow that a pull request has another base."""
    workflow = os.environ.get("GITHUB_WORKFLOW_REF", "").partition("@")[0]
    path = workflow.removeprefix(f"{os.environ['GITHUB_REPOSITORY']}/")
    done = run("git", "cat-file", "blob", f"{head}:{path}")
    if done.returncode == 0 and not re.search(r"^[^#\n]*\bedited\b", done.stdout, re.MULTILINE):
        annotate(
            "warning",
            "This check would stay as it is if the base branch were changed. In the workflow, "
            "give `pull_request` the types `[opened, synchronize, reopened, edited]`.",
        )


def failure(error: ReviewError) -> Report:
    """It is news, since an earlier comment must not go on saying that all is well."""
    annotate("error", str(error))
    return Report(2, FAILED, "", is_news=True)


def announce(report: Report) -> str:
    """Writes the summary and the verdict, and returns the other annotations.

    Those are to be printed last, since GitHub keeps only the first ten of a level.
    """
    with Path(os.environ["GITHUB_STEP_SUMMARY"]).open("a", encoding="utf-8") as summary:
        summary.write(report.markdown)
    verdict, line_end, findings = report.annotations.partition("\n")
    print(verdict, end=line_end)
    return findings


def review_pull_request(pull: dict[str, Any]) -> int:
    proposal = proposal_of(pull)
    if current := current_proposal(pull["number"]):
        # A run that is started again keeps its old event, and so a base that may have been changed.
        proposal = proposal._replace(target=current.target)
    try:
        report = diff(*sides(proposal))
    except ReviewError as error:
        report = failure(error)
    findings = announce(report)
    if report.status != 2:
        warn_unless_run_on_edits(proposal.head)
    write_comment(pull["number"], proposal, report)
    print(findings, end="")
    return report.status


def review_merge_group(group: dict[str, Any]) -> int:
    """A queue can merge a whole group on the checks of its last entry, so all of it is reviewed."""
    try:
        target, merged = sides(Proposal(group["base_ref"], group["head_sha"]))
        report = diff(target, merged)
        ahead = group["base_sha"]
        is_first = run("git", "merge-base", "--is-ancestor", ahead, target).returncode == 0
        if report.status == 0 and not is_first:
            # The entries ahead of this one may bring a stricter gate than the target has yet.
            fetch_files(ahead)
            if (own := diff(ahead, group["head_sha"])).status != 0:
                report = own
    except ReviewError as error:
        report = failure(error)
    print(announce(report), end="")
    return report.status


def main() -> int:
    event = json.loads(Path(os.environ["GITHUB_EVENT_PATH"]).read_text(encoding="utf-8"))
    if "pull_request" in event:
        return review_pull_request(event["pull_request"])
    if "merge_group" in event:
        return review_merge_group(event["merge_group"])
    annotate("error", "This action reviews a merge; run it on `pull_request` or `merge_group`.")
    return 2


if __name__ == "__main__":
    sys.exit(main())
