#!/usr/bin/env bash
# Refuses, before anything is built, a release that the Action would not find or would not accept.
# RELEASE_SIGNING_KEY may hold the private key itself.
set -euo pipefail
cd "$(dirname "$0")/.."
tag=${1:?usage: release/check-tag.sh TAG}

fail() {
  printf 'error: %s\n' "$*" >&2
  exit 1
}

version=$(sed -n '/^\[workspace\.package\]/,/^\[/s/^version = "\(.*\)"$/\1/p' Cargo.toml)
if [[ $tag != "v$version" ]]; then
  fail "the tag is $tag, but Cargo.toml has the version $version. Tag v$version, or change the version."
fi

if [[ ! -f release/public.pem ]]; then
  echo "::warning::There is no release/public.pem, so the Action will build from source instead of downloading this release. See release/publishing.md."
elif [[ -z ${RELEASE_SIGNING_KEY:-} ]]; then
  fail "release/public.pem promises a signed release. Store its private key as the secret RELEASE_SIGNING_KEY."
elif ! signer=$(printf '%s\n' "$RELEASE_SIGNING_KEY" | openssl pkey -pubout -passin pass:); then
  fail "RELEASE_SIGNING_KEY is not a private key. Store the whole PEM file, without a passphrase."
elif [[ $signer != "$(openssl pkey -pubin -in release/public.pem)" ]]; then
  fail "RELEASE_SIGNING_KEY does not belong to release/public.pem. Replace one of the two."
fi
