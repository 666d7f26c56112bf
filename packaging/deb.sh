#!/bin/sh
# Makes BUILD/kilnd_VERSION_ARCHITECTURE.deb: deb.sh BUILD VERSION
set -eu
umask 022
# shellcheck source=packaging/deb-common.sh
. packaging/deb-common.sh
build=$1
version=$2
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
root=$work/debian/kilnd
library=usr/lib/$(dpkg-architecture -qDEB_HOST_MULTIARCH)

make --no-print-directory -s install BUILD="$build" DESTDIR="$root" PREFIX=/usr LIBDIR="/$library"
install -D -m 644 docker/kilnd.service "$root/lib/systemd/system/kilnd.service"
install -D -m 644 packaging/kilnd.conf "$root/etc/kilnd.conf"
install -m 644 LICENSE "$root/usr/share/doc/kilnd/copyright"
strip --strip-unneeded -R .comment "$root"/usr/bin/* "$root/$library/libkilnclient.so.1"
install -D -m 644 packaging/debian/lintian-overrides "$root/usr/share/lintian/overrides/kilnd"

install -d "$root/DEBIAN"
install -m 644 packaging/debian/conffiles packaging/debian/triggers packaging/debian/shlibs "$root/DEBIAN/"
install -m 755 packaging/debian/postinst packaging/debian/prerm "$root/DEBIAN/"

# kiln loads three libraries at run time, where dpkg-shlibdeps cannot see them, so it is also
# shown a program that links them.
echo 'int main(void) { return 0; }' | cc -x c - -o "$root/loaded" -Wl,--no-as-needed \
    -larchive -lsndfile -lassimp
: >"$work/debian/control"
depends=$(cd "$work" && dpkg-shlibdeps --warnings=0 -O "$root"/usr/bin/* "$root/loaded")
rm "$root/loaded"

sed "s/@DEPENDS@/${depends#*=}/" packaging/debian/control |
    pack_deb "$root" kilnd "$version" "$(dpkg --print-architecture)" "$build"
