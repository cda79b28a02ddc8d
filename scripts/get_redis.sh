#!/usr/bin/env bash
# The queue's tests start a redis-server of their own.
set -euo pipefail
command -v redis-server >/dev/null && exit
if command -v apt-get >/dev/null; then
  as_root=$([ "$(id -u)" = 0 ] || echo sudo)
  $as_root apt-get -qq update
  $as_root apt-get -qq install -y redis-server
elif command -v brew >/dev/null; then
  brew install redis
else
  echo "The tests need redis-server on PATH." >&2
  exit 1
fi
