/* A tree is a list of paths with their blobs, named by a hash of that list. Uploads, content sets,
 * the operator's content and a task's outputs are all trees. */
#pragma once
#include "storage/blobs.h"
#include "storage/catalog.h"

typedef struct {
    const char *path;
    Blob blob;
} TreeFile;

typedef LIST(TreeFile) Tree;

/* The other calls want a tree sorted. */
void tree_sort(Tree *tree);

/* Fails as ERROR_INPUT "invalid_path" unless every path can be a file beside the others. */
bool tree_check_paths(const Tree *tree, Error *err);

/* NULL if there is none. */
const TreeFile *tree_find(const Tree *tree, const char *path);

Hash tree_hash(const Tree *tree);
uint64_t tree_bytes(const Tree *tree);
uint64_t tree_footprint(const Tree *tree); /* see blob_footprint */

/* What its rows take in the catalog, for a tree whose blobs are counted elsewhere. */
uint64_t tree_listing_bytes(const Tree *tree);

/* Returns its hash. The blobs must be durable. A tree that nothing names is soon collected. */
const char *trees_store(Transaction *tx, const Tree *tree);

/* A hash that is NULL or unknown gives the empty tree. */
Tree trees_load(Transaction *tx, const char *hash);
