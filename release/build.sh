#!/usr/bin/env bash
# Releases one target into release/dist, as cargo-dist's workflow needs it.
# RELEASE_SIGNING_KEY may hold the private key itself.
set -euo pipefail
cd "$(dirname "$0")/.."
target=${1:?usage: release/build.sh TARGET}

flags=(--target "$target" --prefix-target)
if [[ -n ${RELEASE_SIGNING_KEY:-} ]]; then
  key=$(mktemp)
  trap 'rm -f "$key"' EXIT
  printf '%s\n' "$RELEASE_SIGNING_KEY" >"$key"
  flags+=(--sign-key "$key")
fi
env -u RELEASE_SIGNING_KEY cargo xtask release "${flags[@]}"

# The shell installer checks its download against the digest that cargo-dist finds here.
# The workflow deletes this file before it publishes.
archive=voicemd-$target.tar.gz
digest=$(awk -v name="$archive" '$2 == name { print $1 }' "release/dist/$target-SHA256SUMS")
printf '{"announcement_tag": "%s", "artifacts": {"%s": {"kind": "executable-zip", "checksums": {"sha256": "%s"}}}}\n' \
  "${GITHUB_REF_NAME:?it must name the tag}" "$archive" "${digest:?}" >"release/dist/$target-dist-manifest.json"
