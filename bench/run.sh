#!/usr/bin/env bash
# Builds and runs the benchmark. Needs npm for cc-safety-net, and about 1 GB of
# temp space. Arguments go to the benchmark, as in -rounds 200 -records 10000.
set -euo pipefail
cd "$(dirname "$0")/.."
build=$(mktemp -d)
trap 'rm -rf "$build"' EXIT
CGO_ENABLED=0 go build -o "$build/" ./cmd/oasis ./bench/...
peer=
if command -v npm >/dev/null; then
  npm install --prefix "$build/peer" --ignore-scripts --no-audit --no-fund --loglevel=error cc-safety-net@2.4.5 >/dev/null
  peer=$build/peer/node_modules/.bin/cc-safety-net
fi
"$build/bench" -bin "$build" -peer "$peer" "$@"
