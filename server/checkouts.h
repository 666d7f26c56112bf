/* Trees written out as folders in the sandbox's own, where tasks read them. A tree is written once
 * and shared by all tasks that have it as an input. Idle ones are kept within a budget. Safe from
 * any thread. */
#pragma once
#include "storage/trees.h"

typedef struct Checkouts Checkouts;

Checkouts *checkouts_create(Catalog *catalog, Blobs *blobs, const char *folder,
                            uint64_t idle_bytes);
void checkouts_destroy(Checkouts *checkouts);

/* Gives the folder's name, which lasts until it is released. */
bool checkouts_acquire(Checkouts *checkouts, const char *tree, const char **name, Error *err);
void checkouts_release(Checkouts *checkouts, const char *name);

/* Removes a tree's checkout if no task uses it; with NULL, every such checkout. */
void checkouts_drop_idle(Checkouts *checkouts, const char *tree);

/* Writes a tree's files below `folder`, readable by all and writable by none. */
bool checkout_write(Blobs *blobs, const Tree *tree, const char *folder, Error *err);
