#!/bin/sh
# Includes point one way: each folder may use itself, base, and those after its name here.
set -eu
cd "$(dirname "$0")/.."

model='compilers/(job.h|timing.h|geometry/|model/)'
low="$model|compilers/formats/"
reading="$low|compilers/(content|recipe|source|rays)/"
stages="$reading|compilers/(cleave|umbra|resonance|radiance|inspect|task)/"
assets="$low|compilers/(content|assets)/"
parts="$stages|$assets|compilers/(alchemy|timbre|forge|report|vault)/"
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
compilers/model      $model
compilers/formats    $model
compilers/content    $low
compilers/recipe     $low|compilers/content/
compilers/source     $low|compilers/(content|recipe)/
compilers/rays       $reading
compilers/cleave     $reading
compilers/umbra      $reading
compilers/resonance  $reading|compilers/umbra/
compilers/radiance   $reading
compilers/inspect    $reading
compilers/task       $reading
compilers/preview    $stages
compilers/report     $stages
compilers/vault      $stages|compilers/report/
compilers/assets     $low
compilers/alchemy    $assets
compilers/timbre     $assets
compilers/forge      $assets
compilers/project    $parts
compilers/build      $parts|compilers/(preview|project)/
compilers/cli        $parts|compilers/(preview|project|build)/
END
for folder in compilers/*/; do
    grep -qw "^${folder%/}" mk/check-includes.sh && continue
    echo "$folder needs a row in mk/check-includes.sh" >&2
    status=1
done
exit $status
