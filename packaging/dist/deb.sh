#!/bin/sh
# Makes BUILD/dist/kilnctl_VERSION_amd64.deb of the self-contained client: deb.sh BUILD VERSION
set -eu
umask 022
# shellcheck source=packaging/deb-common.sh
. packaging/deb-common.sh
build=$1
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
root=$work/kilnctl

make --no-print-directory -s install-kilnctl BUILD="$build" DESTDIR="$root" PREFIX=/usr
install -m 755 "$build/dist/kilnctl-linux-x86_64" "$root/usr/bin/kilnctl"
install -D -m 644 "$build/dist/kilnctl-licenses.txt" "$root/usr/share/doc/kilnctl/copyright"
rm -f "$build"/dist/kilnctl_*.deb
pack_deb "$root" kilnctl "$2" amd64 "$build/dist" <<'END'
Package: kilnctl
Version: @VERSION@
Architecture: @ARCHITECTURE@
Recommends: ca-certificates
Conflicts: kilnd
Section: devel
Priority: optional
Description: compile game maps on a kilnd server
 kilnctl sends a map to a kilnd server, follows its build, and downloads and
 verifies the level. The package kilnd also holds this program.
END
