#!/bin/sh
# Has Lean prove that the first player wins on 8x8:  tools/lean/prove.sh [CERTIFICATE]
# It works in a temporary folder. Without a certificate it writes one, and without Lean it gets it.
set -eu
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
trap 'exit 130' INT TERM
cp -R "$(dirname "$0")/." "$work"

if ! command -v lake >/dev/null; then
    micromamba create --yes --quiet --prefix "$work/lean" --channel conda-forge lean4=4.33.0
    PATH="$work/lean/bin:$PATH"
fi
if [ $# -eq 0 ]; then
    set -- "$work/start.cert"
    pentodb solve --db "$work/db" --certificate "$1"
fi
# Lean has its own rules, so it needs only the answers, which follow the first empty line.
xz --decompress --stdout <"$1" >"$work/certificate.txt"
sed '1,/^$/d' "$work/certificate.txt" >"$work/answers.txt"
lake --dir "$work" build
