#!/bin/sh
# Installs pulse-mcp for the current user: the checkout that holds this file, or a signed release. See --help.
set -eu

# `npm run release` fills these in.
RELEASE_URL=''
RELEASE_KEY=''
RELEASE_VERSION=''

usage() {
  cat <<'USAGE'
Usage: install-mcp.sh

Installs pulse-mcp for the current user: the checkout that holds this file, or a signed release.
It needs Node 20.18.1 or later. It takes no options, and reads these variables:

  PULSE_MCP_BIN_DIR   where to install (default: ~/.local/bin)
  PULSE_MCP_VERSION   which release (default: the one that this file came with)

To uninstall, delete pulse-mcp and pulse-mcp-lib from that folder.
USAGE
}

fail() {
  printf 'install-mcp: %s Nothing was installed.\n' "$1" >&2
  exit 1
}

download() {
  if command -v curl >/dev/null 2>&1; then
    curl --fail --silent --show-error --location --max-time 300 --max-filesize 67108864 --output "$2" "$1"
  else
    wget --quiet --timeout=300 --output-document="$2" "$1"
  fi || fail "cannot download $1 with curl or wget."
}

install_checkout() {
  checkout=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd)
  [ -f "$checkout/scripts/install.js" ] || fail "this copy is pinned to no release. Run it from a checkout of pulse-mcp."
  node "$checkout/scripts/install.js" checkout "$checkout"
}

install_release() {
  version=${PULSE_MCP_VERSION:-latest}
  [ "$version" != latest ] || version=$RELEASE_VERSION
  version=${version#v}
  case $version in '' | *[!0-9A-Za-z.+-]*) fail "PULSE_MCP_VERSION must be a version such as 1.2.3." ;; esac
  url=$(printf '%s\n' "$RELEASE_URL" | sed "s/{version}/$version/g")
  archive="pulse-mcp-$version.tgz"
  work=$(mktemp -d)
  trap 'rm -rf "$work"' EXIT
  # Some shells run no EXIT trap when a signal ends them.
  trap 'exit 1' HUP INT TERM
  for name in checksums.txt checksums.txt.sig "$archive"; do download "$url/$name" "$work/$name"; done
  cat >"$work/install.cjs" <<'INSTALL_JS'
// install.js
INSTALL_JS
  node "$work/install.cjs" release "$work" "$archive" "$RELEASE_KEY"
}

for word in "$@"; do
  case $word in -h | -help | --help | help | '-?' | '/?') usage && exit 0 ;; esac
done
[ $# -eq 0 ] || fail "this installer takes no arguments. Run it with --help for the variables that it reads."

command -v node >/dev/null 2>&1 || fail "Node 20.18.1 or later is needed, and there is no node on the PATH."
node_version=$(node --version)
case $node_version in
  v[0-9].* | v1[0-9].* | v20.[0-9].* | v20.1[0-7].* | v20.18.0) fail "Node 20.18.1 or later is needed, and this is $node_version." ;;
esac
if [ -n "$RELEASE_KEY" ]; then install_release; else install_checkout; fi
