#!/bin/sh
# Usage: scripts/sealed.sh COMMAND...
# Runs COMMAND with a scratch folder for its rigs (RIG_RUN_DIR) and, where Linux permits, in namespaces of its own:
# a network with loopback only, and a process table that ends with it.
set -eu
root=$(cd "$(dirname "$0")/.." && pwd -P)

if [ "${1:-}" = --inside ]; then
  shift
  PATH=$PATH:/usr/sbin:/sbin ip link set lo up
  # Codex 0.177 keeps its sockets here whatever TMPDIR says.
  sockets=/tmp/codex-daemon-$(id -u)
  [ -d "$sockets" ] || mkdir -m 700 "$sockets"
  mount -n -t tmpfs -o mode=700 rig "$sockets" 2>/dev/null || echo "Note: $sockets is shared with this machine." >&2
  # The capabilities were for the lines above. Codex's sandbox refuses to start with them.
  [ "$(id -u)" = 0 ] || set -- setpriv --inh-caps=-all --ambient-caps=-all "$@"
  # No exec: as process 1, this shell reaps the orphans.
  "$@"
  exit
fi

# Prints the strongest unshare options that work here.
namespaces() {
  [ "$(uname)" = Linux ] || return 0
  for spaces in "--net --mount --pid --fork --kill-child --mount-proc" "--net --mount"; do
    for user in "" "--user --map-current-user --keep-caps"; do
      if PATH=$PATH:/usr/sbin:/sbin unshare $user $spaces ip link set lo up 2>/dev/null; then
        echo "$user $spaces"
        return
      fi
    done
  done
}

options=$(namespaces)
if [ -n "$options" ]; then
  set -- unshare $options sh "$root/scripts/sealed.sh" --inside "$@"
elif [ "$(uname)" = Linux ]; then
  echo "No network namespace: it needs unshare, ip (iproute2), and root or user namespaces." >&2
  [ "${CI:-}" != true ] || exit 1
fi

# Not /tmp, where Codex's sandbox lets every command write. Short, because socket paths end at 104 bytes.
RIG_RUN_DIR=$(mktemp -d "$(cd /var/tmp && pwd -P)/relay-XXXXXX")
trap 'rm -rf "$RIG_RUN_DIR"' EXIT
trap 'exit 130' INT TERM HUP
export RIG_RUN_DIR PATH="$root/node_modules/.bin:$PATH"

mkdir "$RIG_RUN_DIR/bin"
printf '#!/bin/sh\nexec "%s" --no-env-file --config=/dev/null "%s" "$@"\n' \
  "$root/node_modules/.bin/bun" "$root/src/cli/main.ts" >"$RIG_RUN_DIR/bin/relay"
chmod +x "$RIG_RUN_DIR/bin/relay"
"$@"
