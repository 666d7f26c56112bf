/* Putting a build's files where the game and the editor look for them. As in an output folder, a
 * file is removed only if an earlier build wrote it. Since nothing else may be left in those
 * places, the record of that lies in the cache: `installed-1` has each such file's hash, and
 * a package's once more under the input that it was built from. */
#pragma once
#include "clients/c/library/client.h"

typedef struct {
    const char *game; /* the folder of the game or mod */
    const char *map;  /* the source, or NULL if the build was not of one map of this machine */
    bool succeeded;
} Install;

/* A verified artifact. */
typedef struct {
    const char *name, *sha256;
    const char *path; /* where it lies now */
} Fetched;

typedef LIST(Fetched) FetchedList;

bool install_needs(const Install *install, const char *name);

/* Where the game looks for the artifact; NULL if it is none of the game's. */
const char *install_place(Arena *arena, const Install *install, const char *name);

/* Whether the file is a package that was installed, and that a build of the client's input must not
 * take for content: it would keep alive what the user has deleted since. */
bool install_left(KilnClient *client, const char *path);

/* It takes those that it needs. No file is replaced until all have been copied. */
bool install_files(KilnClient *client, const Install *install, FetchedList files);
