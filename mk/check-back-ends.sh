#!/bin/sh
# Shared code asks a target, a format or a dialect what it can do, and never which one it is. So
# their names may stand only in back ends. DIALECT_AUTO is no dialect, but the lack of one.
set -eu
cd "$(dirname "$0")/.."

back_ends='^compilers/(targets|formats/(kerosene|quake|quake3)|(cleave|radiance)/targets|input/dialects)/'
back_ends="$back_ends|^compilers/radiance/lights/dialect|^contract/(options|games)\."
targets=$(sed -n 's/^ *X([A-Z0-9_]*, "\(.*\)").*/\1|/p' contract/options.h | tr -d '\n')
names="${targets}bsp29|2psb|bsp30|kbsp|ibsp|fbsp"
capitals=$(echo "$names|source|psb2" | tr '[:lower:]' '[:upper:]')
constant="\b((TARGET|FORMAT|DIALECT)_($capitals)|($capitals)_(RULES|CODEC|(CLEAVE_|LIGHT_)?TARGET))\b"
spelling="(text_[a-z_]*|str[a-z]*cmp|names_fit[a-z_]*)\(.*(\"($names)\"|dialect_name.*\"source\")"
if grep -rnE --include='*.[ch]' "$constant|$spelling" api base clients compilers contract server storage |
    grep -vE "$back_ends"; then
    echo "Only a back end may name a target, format or dialect. Ask its row for a capability." >&2
    exit 1
fi
