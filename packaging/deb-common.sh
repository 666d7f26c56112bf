# shellcheck shell=sh
# What deb.sh and dist/deb.sh share.

# Adds Debian's own files to an installed tree, and packs it into FOLDER. The control file comes on
# standard input: pack_deb ROOT PACKAGE VERSION ARCHITECTURE FOLDER
pack_deb() {
    install -d "$1/DEBIAN"
    sed "s/@VERSION@/$3/; s/@ARCHITECTURE@/$4/" >"$1/DEBIAN/control"
    mv "$1/usr/share/zsh/site-functions" "$1/usr/share/zsh/vendor-completions"
    gzip -9n "$1"/usr/share/man/man1/*

    # Whoever builds the package stands as its maintainer, by Debian's variables or else by their login.
    maintainer="${DEBFULLNAME:-$(id -un)} <${DEBEMAIL:-$(id -un)@$(uname -n)}>"
    printf '%s (%s) unstable; urgency=medium\n\n  * Built from the source of kilnd %s.\n\n -- %s  %s\n' \
        "$2" "$3" "$3" "$maintainer" "$(date -uR -d "@${SOURCE_DATE_EPOCH:-$(date +%s)}")" |
        gzip -9n >"$1/usr/share/doc/$2/changelog.gz"
    sums=$(cd "$1" && find . -type f ! -path './DEBIAN/*' ! -path './etc/*' -printf '%P\n' | sort | xargs md5sum)
    echo "$sums" >"$1/DEBIAN/md5sums"
    printf 'Maintainer: %s\nInstalled-Size: %s\n' "$maintainer" "$(du -sk "$1" | cut -f1)" \
        >>"$1/DEBIAN/control"
    dpkg-deb --root-owner-group --build "$1" "$5/$2_$3_$4.deb"
}
