#include "base/library.h"

#include <dlfcn.h>
#include <string.h>

bool library_load(const char *file, const LibraryFunction *functions, const char *code, Error *err)
{
    void *library = dlopen(file, RTLD_LAZY);
    bool found = library != NULL;
    for (; found && functions->name; functions++) {
        void *address = dlsym(library, functions->name);
        memcpy(functions->pointer, &address, sizeof address);
        found = address != NULL;
    }
    return found || error_set(err, ERROR_SERVER, code, "cannot load %s: %s", file, dlerror());
}
