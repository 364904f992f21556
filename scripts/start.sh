#!/bin/sh
# `npm start`: runs Relay from this checkout as if it had been installed, in the folder where npm was called.
set -eu
root=$(cd "$(dirname "$0")/.." && pwd -P)
sh "$root/scripts/setup.sh"
cd "${INIT_CWD:-.}"

# npm puts the harnesses that the tests use ahead of the user's own. They should only fill in for missing ones.
PATH=${PATH#*/node-gyp-bin:}:$root/node_modules/.bin
# npm exports this checkout's manifest and settings, which an agent's own npm commands would obey.
exported='npm_(package_|lifecycle_|config_(.*prefix|globalconfig|loglevel|save_exact|omit_lockfile))[a-z_]*'
# shellcheck disable=SC2046 # One word for each name.
unset INIT_CWD npm_command $(env | cut -d= -f1 | grep -Ex "$exported")
exec "$root/bin/relay" "$@"
