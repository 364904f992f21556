#!/bin/sh
# Installs what the lock file lists, unless that has been done already.
set -eu
cd "$(dirname "$0")/.."

stamp=node_modules/.installed-lock.json
cmp -s package-lock.json "$stamp" && exit
echo "Installing Bun, the three harnesses and the tools…" >&2
npm install --no-save --include=dev --include=optional --ignore-scripts=false --no-audit --no-fund >&2
cp package-lock.json "$stamp"
