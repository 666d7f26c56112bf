/* The `unpack` task: writes an archive's files into the source folder, which starts empty.
 *
 * It makes only folders and regular files, so nothing that it writes can lead outside. Backslashes
 * count as slashes, a name that is not UTF-8 is read as Latin-1, and hidden files and __MACOSX are
 * left out. A wrapping folder stays: the plan sees through it. */
#pragma once
#include "compilers/pipeline/task/task.h"

enum {
    UNPACK_MOST_ENTRIES = 50000,
    UNPACK_MOST_BYTES = 1 << 30, /* of all files together, unpacked */
    /* Past this many bytes, it may hold no more than so many times what it takes. */
    UNPACK_FREE_BYTES = 128 << 20,
    UNPACK_MOST_EXPANSION = 200,
    UNPACK_MOST_DEPTH = 32,
    UNPACK_MOST_PATH_BYTES = 1000,
    UNPACK_MOST_NAME_BYTES = 255,
};

/* Parameter: `name`, the upload's, for messages. */
bool unpack_task(Task *task, Error *err);
