#!/bin/sh
# Makes BUILD/kilnd_VERSION_ARCHITECTURE.deb: deb.sh BUILD VERSION
set -eu
umask 022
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
mv "$root/usr/share/zsh/site-functions" "$root/usr/share/zsh/vendor-completions"
strip --strip-unneeded -R .comment "$root"/usr/bin/* "$root/$library/libkilnclient.so.1"
gzip -9n "$root"/usr/share/man/man1/*

# Whoever builds the package stands as its maintainer, by Debian's variables or else by their login.
maintainer="${DEBFULLNAME:-$(id -un)} <${DEBEMAIL:-$(id -un)@$(uname -n)}>"
printf 'kilnd (%s) unstable; urgency=medium\n\n  * Built from the source of kilnd %s.\n\n -- %s  %s\n' \
    "$version" "$version" "$maintainer" "$(date -uR -d "@${SOURCE_DATE_EPOCH:-$(date +%s)}")" |
    gzip -9n >"$root/usr/share/doc/kilnd/changelog.gz"
install -D -m 644 packaging/debian/lintian-overrides "$root/usr/share/lintian/overrides/kilnd"

install -d "$root/DEBIAN"
install -m 644 packaging/debian/conffiles packaging/debian/triggers packaging/debian/shlibs "$root/DEBIAN/"
install -m 755 packaging/debian/postinst packaging/debian/prerm "$root/DEBIAN/"
(cd "$root" && find usr lib -type f | sort | xargs md5sum >DEBIAN/md5sums)

# kiln loads three libraries at run time, where dpkg-shlibdeps cannot see them, so it is also
# shown a program that links them.
echo 'int main(void) { return 0; }' | cc -x c - -o "$root/loaded" -Wl,--no-as-needed \
    -larchive -lsndfile -lassimp
: >"$work/debian/control"
depends=$(cd "$work" && dpkg-shlibdeps --warnings=0 -O "$root"/usr/bin/* "$root/loaded")
rm "$root/loaded"

architecture=$(dpkg --print-architecture)
sed "s/@VERSION@/$version/; s/@ARCHITECTURE@/$architecture/; s/@DEPENDS@/${depends#*=}/" \
    packaging/debian/control >"$root/DEBIAN/control"
printf 'Maintainer: %s\nInstalled-Size: %s\n' "$maintainer" "$(du -sk "$root" | cut -f1)" \
    >>"$root/DEBIAN/control"
dpkg-deb --root-owner-group --build "$root" "$build/kilnd_${version}_$architecture.deb"
