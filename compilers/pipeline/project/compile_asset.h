/* Hands an order to its compiler. */
#pragma once
#include "compilers/assets/asset.h"

/* The result lives in `arena`. Its bytes depend on nothing but the order and its sources. */
AssetResult asset_compile(Arena *arena, Arena *scratch, const char *root, const AssetOrder *order);

/* Whether two orders of the class may be compiled at once in one process. */
bool asset_class_is_reentrant(AssetClass class);
