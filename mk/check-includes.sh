#!/bin/sh
# Includes point one way: each folder may use itself, base, contract, and those after its name here.
set -eu
cd "$(dirname "$0")/.."

c=compilers
core="$c/core/"
low="$core|$c/formats/"
reading="$low|$c/input/"
stages="$reading|$c/(cleave|umbra|resonance|radiance|pipeline/task)/"
status=0
while read -r folder allowed; do
    # server/serve.c is where the daemon is put together, so it alone knows the API.
    if grep -rn --include='*.[ch]' --exclude=serve.c '^#include ".*/' "$folder" |
        grep -vE "#include \"(base/|contract/|$folder/|${allowed:-base/})"; then
        echo "$folder must not include the headers above" >&2
        status=1
    fi
done <<END
contract
clients
storage
server                 storage/
api                    storage/|server/
$c
$c/core
$c/core/geometry
$c/core/rays           $c/core/geometry/
$c/formats             $core
$c/input               $low
$c/input/dialects      $low
$c/input/content       $low|$c/input/dialects/
$c/input/recipe        $low|$c/input/(dialects|content)/
$c/cleave              $reading
$c/umbra               $reading
$c/resonance           $reading|$c/umbra/
$c/radiance            $reading
$c/radiance/lights     $reading
$c/radiance/bake       $reading|$c/radiance/lights/
$c/radiance/targets    $reading|$c/radiance/(lights|bake)/
$c/assets              $low|$c/input/content/
$c/tools               $stages
$c/pipeline            $stages|$c/(assets|tools)/
$c/pipeline/task       $reading
$c/targets             $stages
$c/cli                 $c/
END
if grep -rn '^#include "' base | grep -v '"base/'; then
    echo "base must not include the headers above" >&2
    status=1
fi
for folder in compilers/*/; do
    grep -q "^\$c/$(basename "$folder") *" mk/check-includes.sh && continue
    echo "$folder needs a row in mk/check-includes.sh" >&2
    status=1
done
mk/check-back-ends.sh || status=1
exit $status
