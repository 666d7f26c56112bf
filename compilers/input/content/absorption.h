/* How much sound each type of surface absorbs. */
#pragma once
#include "compilers/core/model/entity.h"
#include "compilers/core/model/material.h"

/* No surface absorbs more: a share of 1 would have no logarithm of what is left. */
static const double MOST_ABSORPTION = 0.98;

/* The shares of a `$surfaceprop`, in any case; NULL for an unknown one. */
const double *absorption_named(const char *surface_type);

/* From a material's `$acoustics`, or else its `$surfaceprop`. If neither says, `out` stays. */
void absorption_from_keys(Arena *scratch, const PairList *keys, double out[BAND_COUNT]);
