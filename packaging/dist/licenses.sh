#!/bin/sh
# Prints the licenses of all that is linked into the self-contained clients: licenses.sh SOURCES ZIG
set -eu
sources=$1
zig_lib=$("$2" env | sed -n 's/.*lib_dir = "\(.*\)".*/\1/p')

section() {
    printf '\n\n======== %s\n\n' "$1"
    cat "$2"
}

library() {
    section "$1 $(dpkg-parsechangelog -l "$sources/$1/debian/changelog" -S Version), from Debian" \
        "$sources/$1/$2"
}

cat LICENSE
library curl COPYING
library jansson LICENSE
library libsodium LICENSE
library libzstd LICENSE
library mbedtls LICENSE
section "musl, on Linux" "$zig_lib/libc/musl/COPYRIGHT"
section "MinGW-w64, on Windows" "$zig_lib/libc/mingw/COPYING"
