#!/bin/sh
# Includes point one way: each folder may use itself, base, and those after its name here.
set -eu
cd "$(dirname "$0")/.."

low='compilers/(job.h|timing.h|geometry/|model/|formats/)'
reading="$low|compilers/(content|recipe|source|rays)/"
status=0
while read -r folder allowed; do
    # server/serve.c is where the daemon is put together, so it alone knows the API.
    if grep -rn --include='*.[ch]' --exclude=serve.c '^#include ".*/' "$folder" |
        grep -vE "#include \"(base/|$folder/|${allowed:-base/})"; then
        echo "$folder must not include the headers above" >&2
        status=1
    fi
done <<END
base
clients
storage
server               storage/
api                  storage/|server/
compilers
compilers/geometry
compilers/model      $low
compilers/formats    $low
compilers/content    $low
compilers/recipe     $low|compilers/content/
compilers/source     $reading
compilers/rays       $reading
compilers/cleave     $reading
compilers/umbra      $reading
compilers/resonance  $reading|compilers/umbra/
compilers/radiance   $reading
compilers/inspect    $reading
END
exit $status
