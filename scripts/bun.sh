#!/bin/sh
# Usage: scripts/bun.sh ARGUMENTS...
# Runs the Bun that npm installed for this package, deaf to any bunfig.toml or .env in the current folder.
set -eu
folder=$(cd "$(dirname "$0")/.." && pwd -P)

while [ -n "$folder" ]; do
  # In a checkout, the install script of the `bun` package has moved the binary out of its platform's package.
  for bun in "$folder"/node_modules/@oven/bun-*/bin/bun "$folder/node_modules/bun/bin/bun.exe"; do
    if "$bun" --version >/dev/null 2>&1; then exec "$bun" --no-env-file --config=/dev/null "$@"; fi
  done
  folder=${folder%/*}
done

echo "relay: npm installed no Bun that runs here. Relay needs macOS or glibc Linux, on x64 or arm64." >&2
echo "Install it again, without --omit=optional." >&2
exit 1
