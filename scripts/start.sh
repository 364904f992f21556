#!/bin/sh
# `npm start`: runs Relay from this checkout as if it had been installed, in the folder where npm was called.
set -eu
root=$(cd "$(dirname "$0")/.." && pwd -P)
sh "$root/scripts/setup.sh"
cd "${INIT_CWD:-.}"

# npm puts the harnesses that the tests use ahead of the user's own. They should only fill in for missing ones.
PATH=${PATH#*/node-gyp-bin:}:$root/node_modules/.bin
# These would make an agent's own npm commands act on this checkout.
unset INIT_CWD npm_command npm_config_local_prefix $(env | sed -nE 's/^(npm_(package|lifecycle)_[a-z_]+)=.*/\1/p')
exec "$root/bin/relay" "$@"
