#!/usr/bin/env bash
# Usage: check.sh ARCHIVE
# Installs frost from a Linux archive and from a clone of this repository. Each must then translate
# and serve in an empty folder, with an empty home and only a loopback interface of its own.
set -euo pipefail

if [[ $1 == --use ]]; then
  frost=$2 picture=$3
  ip link set lo up
  "$frost" --version
  "$frost" translate "$picture" -o translated.png
  "$frost" serve --addr 127.0.0.1:8080 &
  trap 'kill $!; wait' EXIT
  get() { curl --fail --silent --retry 60 --retry-delay 1 --retry-connrefused "http://127.0.0.1:8080/$1" "${@:2}"; }
  script=$(get '' | grep -om1 'assets/[^"]*\.js')
  get "$script" -o page.js
  get api/v1/translate --data-binary "@$picture" -H 'Content-Type: image/jpeg' -o served.png
  cmp translated.png served.png
  echo "$frost translates and serves"
  exit
fi

archive=$(realpath "$1") checkout=$(realpath "$(dirname "$0")/..") work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp "$checkout/frontend/samples/apple.jpg" "$work"

use() (
  cd "$(mktemp -d -p "$work")"
  env -i PATH="$PATH:/usr/sbin" HOME="$PWD" unshare --net --map-root-user "$checkout/release/check.sh" --use "$1" "$work/apple.jpg"
)

(cd "${archive%/*}" && sha256sum --check SHA256SUMS)
mkdir "$work/archive" && tar -xf "$archive" -C "$work/archive" --strip-components 1
test -x "$work/archive/frost-cuda" -a -s "$work/archive/THIRD_PARTY_NOTICES.txt"
use "$work/archive/frost"

git clone --quiet "file://$checkout" "$work/clone"
make -C "$work/clone" install PREFIX="$work/prefix"
rm -rf "$work/clone"
use "$work/prefix/bin/frost"
