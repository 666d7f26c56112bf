#!/bin/sh
# The stages read an entity's keys only through the rows of compilers/input/dialects/keys/, from
# which the warnings, the cache keys and docs/keys.md come too.
set -eu
cd "$(dirname "$0")/../compilers"

if grep -rnE --include='*.[ch]' '\bpairs_(get|number|vector|switch)\b' \
    cleave umbra resonance radiance targets input/source input/level; then
    echo "Give the key a row, and read it with the functions of input/dialects/keys.h." >&2
    exit 1
fi
