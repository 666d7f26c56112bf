/* The packages, zipped or not, that lie at the top of a project. They are its author's, and what
 * they hold is packed as loose files are. Those beside a lone map may be the game's, and are not;
 * nor are those with a name that a game gives to its own. */
#pragma once
#include "base/index_table.h"
#include "compilers/formats/archive/pk3.h"
#include "compilers/pipeline/vault/packing.h"

typedef struct {
    const char *path;  /* within its package */
    const char *whole; /* from the source, with the package as a folder */
    const Pk3 *zip;    /* NULL in an unpacked package */
    const Pk3Entry *entry;
} OwnFile;

typedef struct {
    Packing *packing;
    LIST(OwnFile) files; /* of several with one path, the one that an engine would take */
    IndexTable index;
    TextList others; /* the task's `unused` files that are neither such a package nor in one */
    Error fault;     /* of the first read that failed */
} OwnPackages;

/* Without `has_any`, all files are among the others. So is a damaged package, after a warning. */
OwnPackages own_packages_open(Packing *packing, bool has_any);

/* Whether it is a level, or made for one. In a package, that is of an earlier release under
 * whichever name, and is never packed. */
bool own_packages_is_outdated(const char *path);

/* NULL if none of them holds the path. */
const OwnFile *own_packages_find(const OwnPackages *own, const char *path);

/* The bytes last as long as the packing. A failure is kept in `fault`. */
bool own_packages_read(OwnPackages *own, const OwnFile *file, Bytes *out);

/* For a path from the content root that leads into a package: the rest of it. Otherwise NULL. */
const char *own_packages_inner_path(Arena *arena, const char *path);
