#!/usr/bin/env bash
# Releases one target into release/dist/TARGET, for a page that it shares with the others.
# RELEASE_SIGNING_KEY may hold the private key itself.
set -euo pipefail
cd "$(dirname "$0")/.."
target=${1:?usage: release/build.sh TARGET}

mkdir -p release/dist
flags=(--target "$target" --prefix-target --out "release/dist/$target")
if [[ -n ${RELEASE_SIGNING_KEY:-} ]]; then
  key=$(mktemp)
  trap 'rm -f "$key"' EXIT
  printf '%s\n' "$RELEASE_SIGNING_KEY" >"$key"
  flags+=(--sign-key "$key")
fi
env -u RELEASE_SIGNING_KEY cargo xtask release "${flags[@]}"
