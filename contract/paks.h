/* Quake's .pak archives, which hold the game's palette. They are plain files after a directory, so
 * the client can tell which one a build needs, and the compiler reads the same one in place. */
#pragma once
#include "contract/search.h"

typedef struct {
    const char *path; /* inside the archive */
    Located archive;
    uint32_t offset, size; /* which the reader must check against the archive's size */
} PakEntry;

typedef struct {
    const char *path;
    const char *what; /* follows the path in a sentence */
} PakFault;

typedef struct {
    LIST(PakEntry) files;
    LIST(PakFault) faults; /* the archives whose directory could not be read whole */
} PakEntries;

/* The files of each .pak directly in the search's first `folder_count` folders. As in the game, a
 * later name in a folder beats an earlier one. */
PakEntries paks_list(Arena *arena, FileSearch *search, size_t folder_count);

/* The first with that file name at any depth, or NULL. */
const PakEntry *paks_find_by_name(PakEntries entries, const char *name);
