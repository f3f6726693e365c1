#!/bin/sh
# usage: check_install.sh CMAKE BUILD_DIR SOURCE_DIR
# Installs the library, and then builds and runs the examples against that copy alone.
set -eu
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
"$1" --install "$2" --component library --prefix "$work/prefix"
[ "$(ls "$work/prefix/include")" = glintkit ]
cp -r "$3/examples" "$work"
"$1" -S "$work/examples" -B "$work/build" -DCMAKE_PREFIX_PATH="$work/prefix"
"$1" --build "$work/build" --parallel 2
"$(dirname "$1")/ctest" --test-dir "$work/build" --verbose
