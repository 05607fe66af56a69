#!/bin/sh
# Installs VoiceMD's programs from one release, if the archive has the digest that is written here.
#   VOICEMD_INSTALL_DIR    where they go; the default is ~/.local/bin
#   VOICEMD_DOWNLOAD_URL   a mirror of the release's files
set -eu

url=${VOICEMD_DOWNLOAD_URL:-'@URL@'}
# A target and the SHA-256 of its archive on each line.
digests='@DIGESTS@'

fail() {
  printf 'error: %s\n' "$*" >&2
  exit 1
}

this_target() {
  processor=$(uname -m)
  case $processor in
  arm64) processor=aarch64 ;;
  amd64) processor=x86_64 ;;
  esac
  case $(uname -s) in
  # The C library is linked statically, so these programs run beside musl too.
  Linux) echo "$processor-unknown-linux-gnu" ;;
  Darwin) echo "$processor-apple-darwin" ;;
  *) echo "$processor-$(uname -s)" ;;
  esac
}

download() {
  if command -v curl >/dev/null; then
    curl --fail --silent --show-error --location --retry 2 --output "$2" --url "$1"
  elif command -v wget >/dev/null; then
    wget -q -O "$2" -- "$1"
  else
    fail "there is nothing to download with. Install curl or wget."
  fi
}

sha256() {
  if command -v sha256sum >/dev/null; then
    sha256sum
  elif command -v shasum >/dev/null; then
    shasum -a 256
  else
    fail "there is nothing to check the download with. Install sha256sum or shasum."
  fi
}

main() {
  target=$(this_target)
  expected=$(echo "$digests" | awk -v target="$target" '$1 == target { print $2 }')
  if [ -z "$expected" ]; then
    offered=$(echo "$digests" | awk '{ printf "%s%s", (NR > 1 ? ", " : ""), $1 }')
    fail "this installer has no programs for $target, only for $offered. Build them with cargo install, as the README says."
  fi

  folder=${VOICEMD_INSTALL_DIR:-$HOME/.local/bin}
  mkdir -p -- "$folder" || fail "cannot make $folder. Set VOICEMD_INSTALL_DIR to a folder of yours."
  # Beside the programs, so that each is replaced whole, even while it runs.
  folder=$(CDPATH='' cd -- "$folder" && pwd)
  scratch=$(mktemp -d "$folder/.voicemd-installer.XXXXXX") ||
    fail "cannot write to $folder. Set VOICEMD_INSTALL_DIR to a folder of yours."
  trap 'rm -rf "$scratch"' EXIT
  trap 'exit 1' HUP INT TERM

  archive=voicemd-$target.tar.gz
  download "$url/$archive" "$scratch/$archive" ||
    fail "cannot download $url/$archive. Try again, or set VOICEMD_DOWNLOAD_URL to a mirror."
  actual=$(sha256 <"$scratch/$archive")
  if [ "${actual%% *}" != "$expected" ]; then
    fail "$archive has the SHA-256 ${actual%% *}, not $expected, so nothing was installed. Try again, and tell the publisher if it stays so."
  fi

  (cd "$scratch" && tar -xzof "$archive")
  for program in voicemd voicemd-azure verify-release; do
    mv -f "$scratch/voicemd-$target/$program" "$folder/"
    printf 'Installed %s\n' "$folder/$program"
  done
  case :$PATH: in
  *:"$folder":*) ;;
  *) printf 'Add %s to your PATH.\n' "$folder" ;;
  esac
}

# Last, so that a script that was cut short on its way into a pipe does nothing.
main
