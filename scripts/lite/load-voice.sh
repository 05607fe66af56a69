#!/bin/sh
# Joins the VOICE.md files that apply to a folder, broad to specific. Copy it; it needs only
# sh, awk and realpath. It does not parse, merge or validate them, so it suits plain Markdown.
# Usage: load-voice.sh [START]
set -eu
unset CDPATH

fail() {
  printf 'error: %s\n' "$1" >&2
  exit 1
}

# nearest FOLDER TEST NAME...: the nearest folder at or above FOLDER with a NAME that passes TEST.
nearest() {
  at=$1 check=$2
  shift 2
  while :; do
    for name; do
      if test "$check" "$at/$name"; then
        printf '%s\n' "$at"
        return
      fi
    done
    [ "$at" != / ] || return 1
    at=$(dirname "$at")
  done
}

marked() {
  nearest "$1" -e .voicemd-root .git .hg .svn ||
    nearest "$1" -f pyproject.toml package.json go.mod Cargo.toml
}

confined() {
  real=$(realpath "$1" 2>/dev/null) || fail "$1 leads nowhere"
  case $real/ in
    "${root%/}"/*) ;;
    *) fail "$1 leads outside the project, $root" ;;
  esac
}

# Without a byte-order mark or space at either end, and with LF line ends.
trimmed() {
  LC_ALL=C awk '
    NR == 1 { sub(/^\357\273\277/, "") }
    { sub(/\r$/, ""); gsub(/\r/, "\n"); text = text $0 "\n" }
    END { sub(/^[ \t\n]+/, "", text); sub(/[ \t\n]+$/, "", text); printf "%s", text }' <"$1"
}

start=${1:-.}
[ ! -f "$start" ] || start=$(dirname -- "$start")
start=$(cd -- "$start" 2>/dev/null && pwd -L) || fail "${1:-.} is not a folder"

# A marker that only a link reveals must not move the project's edge.
link=$start
while [ "$link" != / ] && [ ! -L "$link" ]; do link=$(dirname "$link"); done
root=${VOICE_MD_ROOT:-$(
  { [ -L "$link" ] && marked "$(dirname "$link")"; } ||
    marked "$start" || marked "$(realpath "$start")" || printf '%s\n' "$start"
)}
root=$(realpath -- "$root")
confined "$start"

folder=$real gap='' text=''
while :; do
  for file in VOICE.override.md VOICE.md .voice/VOICE.override.md .voice/VOICE.md; do
    [ -L "$folder/$file" ] || [ -f "$folder/$file" ] || continue
    confined "$folder/$file"
    case $real/ in
      */.[eE][nN][vV][./]*) fail "$folder/$file leads to a .env file, which may hold secrets" ;;
    esac
    [ -f "$real" ] || fail "$folder/$file does not lead to a file"
    if command -v iconv >/dev/null; then
      iconv -f UTF-8 -t UTF-8 <"$real" >/dev/null 2>&1 || fail "$real is not UTF-8; save it as that"
    fi
    own=$(trimmed "$real")
    text=$own$gap$text
    gap='

'
    break
  done
  [ "$folder" != "$root" ] || break
  folder=$(dirname "$folder")
done
[ -n "$gap" ] || fail "no VOICE.md applies to $start"
printf '%s\n' "$text"
