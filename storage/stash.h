/* Files that let a cut transfer go on: the start of an upload, or a difference that was made for a
 * download. Any may be gone at any time, which only costs sending it again. They are this process's
 * own and have no names on the disk, so a crash leaves nothing.
 *
 * A party has a few, all of them together are bounded, and the least lately used go first. A stash
 * may be used from any thread. A descriptor that it gives is the caller's to close, outlasts the
 * file's place in the stash, and shares its position with others, so it is for pread and pwrite. */
#pragma once
#include "storage/blobs.h"
#include "storage/usage.h"

typedef struct Stash Stash;

Stash *stash_create(Arena *arena, Blobs *blobs);

/* An empty file, in place of any that the party has under this name. */
bool stash_add(Stash *stash, Party party, const char *name, int *descriptor, Error *err);

/* False if there is none. */
bool stash_find(Stash *stash, Party party, const char *name, int *descriptor, uint64_t *size);

void stash_remove(Stash *stash, Party party, const char *name);

/* Removes what is too old or too much. Due after a file has grown, and now and then. */
void stash_trim(Stash *stash);

uint64_t stash_bytes(Stash *stash);

/* Takes NULL. */
void stash_empty(Stash *stash);
