/* All that a project asks to have compiled, and how that travels from the plan to its tasks. */
#pragma once
#include "compilers/assets/asset.h"
#include "compilers/pipeline/vault/packing.h"

/* Fills the scan with the orders of every compiler, and one to copy each file that the engine
 * reads as it is. Each `output` is then a vault's key, and no two are equal. `levels` are the maps
 * that are built, whose old outputs are left out. */
void orders_of_project(AssetScan *scan, PackedLevels levels, bool with_developer_set);

/* Makes each `output` a key, and drops with a problem each order whose key is bad or taken. */
void orders_refuse_rivals(AssetScan *scan);

/* Each returns a new array. Problems become diagnostic events. */
json_t *orders_to_json(AssetOrders orders);
json_t *problems_to_json(AssetProblems problems);

/* Borrows the text. */
AssetOrders orders_from_json(Arena *arena, const json_t *array);
