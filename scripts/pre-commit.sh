#!/usr/bin/env sh
# The hook for pre-commit: finds what is to be reviewed, and gives that and its arguments to `voicemd diff`.
set -eu

exists() {
  git rev-parse --quiet --verify "$1^{commit}" >/dev/null
}

refuse() {
  printf 'error: %s\n  = help: %s\n' "$1" "$2" >&2
  exit 2
}

# The branch that this one will be merged into. One that is named is never swapped for a guess.
target() {
  requested=${GITHUB_BASE_REF:-${CI_MERGE_REQUEST_TARGET_BRANCH_NAME:-}}
  named=${VOICEMD_TARGET:-${requested:+origin/$requested}}
  if [ -n "$named" ]; then
    exists "$named" || refuse "the target branch $named is not in this clone" \
      "fetch it, with its history; or name another in VOICEMD_TARGET"
    echo "$named"
    return
  fi
  # A clone of someone's work has their branch as origin/HEAD, and that is no target for itself.
  first=origin/HEAD
  if [ "$(git symbolic-ref --quiet --short refs/remotes/origin/HEAD)" = "origin/$(git branch --show-current)" ]; then
    first=origin/main
  fi
  for guess in "$first" origin/main origin/master main master origin/HEAD; do
    if exists "$guess"; then
      echo "$guess"
      return
    fi
  done
  refuse "cannot tell which branch this one will be merged into" \
    "fetch that branch and name it in VOICEMD_TARGET, or give pre-commit --from-ref and --to-ref"
}

if [ -n "${PRE_COMMIT_FROM_REF:-}" ]; then
  exec voicemd diff "$PRE_COMMIT_FROM_REF...$PRE_COMMIT_TO_REF" "$@"
elif [ -n "${PRE_COMMIT_LOCAL_BRANCH:-}" ]; then
  # A push with no range: the remote has none of this history.
  exec voicemd diff "$(git hash-object -t tree --stdin </dev/null)" "$PRE_COMMIT_LOCAL_BRANCH" "$@"
elif [ -n "${GIT_INDEX_FILE:-}" ] || ! exists HEAD; then
  # Git sets that for the hooks of a commit.
  exec voicemd diff --staged "$@"
fi

# This is `pre-commit run`, which does not tell a hook whether it was given --all-files.
target=$(target)
if ! git merge-base --is-ancestor HEAD "$target"; then
  range=$target...HEAD
elif git cat-file commit HEAD | sed '/^$/q' | grep -q '^parent '; then
  # The commit itself is asked, since a shallow clone hides its parent.
  echo "$target already has this commit, so only the commit itself is reviewed."
  range=HEAD~1..HEAD
else
  range=$(git hash-object -t tree --stdin </dev/null)..HEAD
fi
committed=0 uncommitted=0
voicemd diff "$range" "$@" || committed=$?
if [ -n "$(git status --porcelain)" ]; then
  echo
  voicemd diff "$@" || uncommitted=$?
fi
exit $((committed > uncommitted ? committed : uncommitted))
