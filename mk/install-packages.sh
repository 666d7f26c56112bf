#!/bin/sh
# Installs what is missing of these groups of packages.txt. Without apt-get, it names it.
set -eu

has() {
    case $1 in
    command) command -v "$2" ;;
    library) pkg-config --exists "$2" ;;
    header) echo "#include <$2>" | cc -E - ;;
    python) python3 -c "import $2" ;;
    file) find /usr -path "$2" | grep . ;;
    esac >/dev/null 2>&1
}

has_any() {
    for name in $(echo "${1#*:}" | tr , ' '); do
        has "${1%%:*}" "$name" && return 0
    done
    return 1
}

missing=
while read -r group package probe; do
    case " $* " in
    *" $group "*) has_any "$probe" || missing="$missing $package" ;;
    esac
done <"$(dirname "$0")/packages.txt"
[ -n "$missing" ] || exit 0

if ! has command apt-get; then
    echo "Please install your system's equivalents of these Debian packages:$missing" >&2
    exit 1
fi
sudo=
[ "$(id -u)" -eq 0 ] || sudo=sudo
echo "Installing with ${sudo:+sudo }apt-get:$missing"
$sudo apt-get update -qq || echo "Some package lists were not updated; trying with the rest." >&2
# shellcheck disable=SC2086 # one word a package
$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing
