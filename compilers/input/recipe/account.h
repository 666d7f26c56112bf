/* What is told of a building: its diagnostics, and its entry in the build's report. */
#pragma once
#include "compilers/input/recipe/brushes.h"
#include "compilers/input/recipe/overlaps.h"

void account_tell_overlaps(const Site *site, const Building *building, const Overlaps *overlaps);

/* `log_file` is the damage log's, among the map's files. */
void account_tell_debris(const Site *site, const Building *building, uint32_t log_file);

/* A new reference, in the recipe's own metres and axes. Measuring is counted in `csg`. */
json_t *account_document(Csg *csg, const Building *building, const Overlaps *overlaps,
                         size_t brushes);
