/* The catalog's list of the objects in a bucket, which is what makes collecting them safe.
 *
 * A bucket has no locks, and a DELETE may arrive at any time after it was decided on. So a blob's
 * key ends in a generation, which is listed before the object is written:
 *
 * - A writer lists the blob, writes the object, and confirms that. Then it names the blob, which
 *   fails unless it is still listed and confirmed.
 * - gc strikes out the blobs that are old and that nothing names. Then it deletes the objects that
 *   are not listed.
 *
 * A blob that is stored again gets a new generation, so no late DELETE can meet a key in use. */
#pragma once
#include "base/hash.h"
#include "storage/catalog.h"

/* Turns the checks below on. Call it while one thread has the catalog. */
void objects_enable(Catalog *catalog);

typedef struct {
    const char *generation; /* NULL if the blob is not listed */
    bool written;
} Listing;

/* Lists a blob unless it is listed, and counts it as new. A transaction must list or confirm its
 * blobs in the order of their hashes. */
Listing objects_list(Transaction *tx, const Hash *hash);
void objects_confirm(Transaction *tx, const Hash *hash, const char *generation);

/* If its object is written, counts the blob as new. */
bool objects_refresh(Transaction *tx, const Hash *hash);

Listing objects_find(Transaction *tx, const Hash *hash);
bool objects_is_named(Transaction *tx, const Hash *hash);

/* The blobs that something names, and whose objects are not written. */
int64_t objects_count_lacking(Transaction *tx);

/* Fills in OUTAGE_BY_COLLECTION, and returns false. */
bool objects_collected(Error *err);

/* For whatever names a blob, or a stored tree of `file_count` files: keeps them listed until the
 * commit, or fails it with an outage. */
void objects_require(Transaction *tx, const Hash *hash);
void objects_require_tree(Transaction *tx, const char *tree, size_t file_count);

/* Strikes out some blobs that nothing names and that are older than `age_ms`. False if it found
 * none to look at. */
bool objects_strike_unused(Transaction *tx, int64_t age_ms);

/* Strikes out one blob, however young, unless something names it. Returns its generation, or NULL
 * if it stays. */
const char *objects_strike(Transaction *tx, const Hash *hash);

/* Lets nothing be struck out for so long from now. */
void objects_hold(Transaction *tx, int64_t duration_ms);
