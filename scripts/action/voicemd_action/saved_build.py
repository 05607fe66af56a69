"""Finds the build that the default branch has put into GitHub's cache.

A pull request can save anything under any key, but only for its own ref. The key of a build ends
in its digest, so the list of the default branch's keys is a word on it that none can forge.
"""

import os
from urllib.parse import urlencode

from . import github, source


def key_prefix() -> str:
    # A build needs the C library that it was made with, which goes with the runner's image.
    system = os.environ.get("ImageOS", "self-hosted")
    return f"voicemd-{source.target()}-{system}-{source.fingerprint()}-"


def trusted_key() -> str:
    """The key to restore, or nothing."""
    query = urlencode({"key": key_prefix(), "sort": "created_at", "per_page": github.PAGE_SIZE})
    try:
        listing = github.get(f"actions/caches?{query}")
    except github.API_ERRORS as error:
        print(f"Cannot look for a cached build: {error}. Give the job `actions: read`.")
        return ""
    entries = listing["actions_caches"]
    default = f"refs/heads/{os.environ['VOICEMD_DEFAULT_BRANCH']}"
    # A job is given its own ref's entry first, and to restore one is to let it write any file.
    rivals = [
        entry["ref"]
        for entry in entries
        if entry["ref"] != default
        and (entry["ref"] == os.environ["GITHUB_REF"] or not entry["ref"].startswith("refs/pull/"))
    ]
    if rivals or listing["total_count"] > len(entries):
        print(f"Restoring no build, since another ref than {default} has cached one. Delete that.")
        return ""
    keys = [str(entry["key"]) for entry in entries if entry["ref"] == default]
    if not keys:
        print("No build is cached. A job with `install-only` on the default branch would save one.")
    return keys[0] if keys else ""
