/* The classes and keys that other compilers act on and ours do not, so that a mapper can be told.
 */
#pragma once
#include "compilers/core/model/entity.h"
#include "contract/options.h"

bool unsupported_class(Dialect dialect, const char *name);

/* False for a value that asks for nothing. */
bool unsupported_key(const Pair *pair, bool of_world);
