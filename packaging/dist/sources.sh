#!/bin/sh
# Unpacks the sources of the client's libraries, with Debian's patches, as FOLDER/NAME:
# sources.sh FOLDER
#
# They are Debian 13's, whose Mbed TLS speaks TLS 1.3. apt checks their signatures, and keeps its
# lists in a folder of ours, so that the machine's own settings stay as they are.
set -eu
suite=trixie
folder=$(realpath -m "$1")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
mkdir -p lists/partial cache none

mirror() {
    # shellcheck disable=SC2016 # the variable is apt's
    apt-get indextargets --format '$(REPO_URI)' "Label: $1" | head -n 1 | grep . || {
        echo "apt has no source labelled $1: run apt-get update, or set $2 to a mirror." >&2
        exit 1
    }
}
main=${DEBIAN_MIRROR:-$(mirror Debian DEBIAN_MIRROR)}
security=${DEBIAN_SECURITY_MIRROR:-$(mirror Debian-Security DEBIAN_SECURITY_MIRROR)}
printf 'deb-src [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] %s %s main\n' \
    "$main" "$suite" "$security" "$suite-security" >sources.list

own_apt() {
    apt-get -qq -o Dir::Etc::SourceList="$work/sources.list" -o Dir::Etc::SourceParts="$work/none" \
        -o Dir::State::Lists="$work/lists" -o Dir::Cache="$work/cache" \
        -o APT::Sandbox::User="$(id -un)" "$@"
}
own_apt update --error-on=any
rm -rf "$folder"
mkdir -p "$folder"
for name in curl mbedtls jansson libsodium libzstd; do
    own_apt source --download-only "$name"
    dpkg-source --no-check --no-copy -q -x "$name"_*.dsc "$folder/$name"
done

# Without a file of certificates, libcurl leaves the check to Windows' TLS, but Wine's takes any
# certificate. So libcurl must always check the chain itself too, against the system's store.
schannel=$folder/curl/lib/vtls/schannel.c
only_with_a_file='if(conn_config->verifypeer && backend->use_manual_cred_validation) {'
grep -qF "$only_with_a_file" "$schannel" || {
    echo "libcurl has changed: see what $0 must now do to $schannel" >&2
    exit 1
}
sed -i "s/$only_with_a_file/if(conn_config->verifypeer) {/" "$schannel"
