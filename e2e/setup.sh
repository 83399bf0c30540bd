#!/usr/bin/env bash
# Installs private copies of the real hosts and services into $OASIS_E2E.
# If Chromium is not on PATH, Debian's is installed on the machine.
# With the argument lint it adds the linters. Needs micromamba. No npm package's install script is run.
set -euo pipefail
dir=${OASIS_E2E:-$(cd "$(dirname "$0")/.." && pwd)/.cache/e2e}
mkdir -p "$dir"

conda_env() {
  local name=$1
  shift
  [ -e "$dir/$name/done" ] || { micromamba create -y -q -p "$dir/$name" --override-channels -c conda-forge "$@" && touch "$dir/$name/done"; }
}

npm_package() {
  local name=$1
  shift
  [ -e "$dir/$name/done" ] || { npm install --prefix "$dir/$name" --ignore-scripts --no-audit --no-fund --loglevel=error "$@" && touch "$dir/$name/done"; }
}

if ! command -v chromium >/dev/null; then
  as_root=(env)
  [ "$(id -u)" = 0 ] || as_root=(sudo env)
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends chromium fonts-nanum
fi
conda_env node "nodejs>=24.16,<25"
conda_env vault vault=2.0.1
conda_env python python=3.13 langchain-core=1.2.20 mypy ruff
export PATH="$dir/node/bin:$PATH"
npm_package openclaw openclaw@2026.9.6
npm_package claude @anthropic-ai/claude-code@2.1.328
npm_package codex @openai/codex@0.169.0
npm_package gemini @google/gemini-cli@0.61.0
npm_package fs @modelcontextprotocol/server-filesystem@2026.8.31
# Claude Code's install script would only link its platform's binary.
for binary in "$dir"/claude/node_modules/@anthropic-ai/claude-code-*/claude; do
  if [[ $binary != *musl* ]]; then ln -sf "$binary" "$dir/claude/node_modules/.bin/claude"; fi
done
# The last release, for the upgrade tests. They are skipped in a copy without history.
repository=$(cd "$(dirname "$0")/.." && pwd)
if [ ! -e "$dir/released/oasis" ] && git -C "$repository" cat-file -e 54d9418 2>/dev/null; then
  mkdir -p "$dir/released"
  source=$(mktemp -d)
  git -C "$repository" archive 54d9418 | tar -x -C "$source"
  CGO_ENABLED=0 go build -C "$source" -o "$dir/released/oasis" ./cmd/oasis
  rm -rf "$source"
fi
if [ "${1:-}" = lint ]; then
  conda_env lint golangci-lint=2.12.2 shellcheck
  npm_package js eslint@9 @eslint/js@9 typescript@5 @types/node@24
fi
