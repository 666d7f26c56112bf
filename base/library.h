/* Shared libraries that are loaded on demand, so that a task that needs none starts quickly. */
#pragma once
#include "base/error.h"

typedef struct {
    const char *name;
    void *pointer; /* the function pointer to fill in */
} LibraryFunction;

/* `functions` ends with one that is all zeros. Fails as ERROR_SERVER, with `code`. The library is
 * never unloaded. */
bool library_load(const char *file, const LibraryFunction *functions, const char *code, Error *err);
