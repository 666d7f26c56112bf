/* The types of ashlar's three documents, as of its recipe schema 1. */
#pragma once
#include "compilers/formats/text/ron_schema.h"

extern const RonType RECIPE_TYPE, DAMAGE_LOG_TYPE, LIBRARY_TYPE;
