/* Removing blobs at once. A sweep leaves a blob alone for a grace, since whoever wrote it may be
 * about to name it in the catalog. In that time a user who uploads and deletes could fill the disk.
 *
 * So the daemon pins the blobs that it is about to name, and may then discard any other that
 * nothing names, however young. Pins are one process's own. That is enough for a folder, to which
 * only one daemon writes; a bucket also has the checks of objects.h. */
#pragma once
#include "storage/trees.h"

typedef struct BlobPin BlobPin;

/* Due before the tree's blobs are committed, or are read to see that they are there. */
BlobPin *pins_hold(Blobs *blobs, const Tree *tree);

bool pins_have(Blobs *blobs, const Hash *hash);

/* For after the commit that names them. Takes NULL. */
void pins_release(BlobPin *pin);

/* The same, and discards those that were not named after all. No commit that would name them may
 * still be in doubt. */
bool pins_release_and_discard(BlobPin *pin, Catalog *catalog, Error *err);

/* Removes those of these blobs that are neither pinned nor named. While a backup runs it removes
 * none, and leaves them to a sweep. */
bool pins_discard(Blobs *blobs, Catalog *catalog, HashList hashes, Error *err);
