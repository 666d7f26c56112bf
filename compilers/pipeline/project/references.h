/* What one file of a project says about others. It is a JSON object:
 *   key       its own, in the vault
 *   origin    the file that its author knows it by; null for the developer set
 *   requires  the keys of files that it cannot do without
 *   words     names that may be those of assets, as asset_short_name gives them
 * A map also has `static_props`, the keys of the models whose shadows are baked. */
#pragma once
#include "compilers/assets/asset.h"
#include "compilers/core/model/map.h"

/* Each returns a new object. A sound script that does not parse adds a problem, in `kept`. */
json_t *references_of(Arena *scratch, const AssetOrder *order, Bytes compiled,
                      AssetProblems *problems, Arena *kept);
json_t *references_of_map(Arena *scratch, const char *origin, const Map *map);
