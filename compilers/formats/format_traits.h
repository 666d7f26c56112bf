/* What a level's format holds, for stages that work on a level of any format. */
#pragma once
#include "compilers/core/model/target.h"

typedef struct {
    bool leaves_name_clusters; /* if not, only the portal file says which cluster a leaf is in */
    bool has_audible_sets;     /* a PAS beside the PVS */
    bool models_are_relative;  /* a brush model is stored about its entity's `origin` */
} FormatTraits;

const FormatTraits *format_traits(LevelFormat format);
