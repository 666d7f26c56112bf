/* What the parts of the .kmap and .vmf reader share. */
#pragma once
#include "compilers/formats/text/keyvalues.h"
#include "compilers/formats/text/kmap.h"

typedef struct {
    Map *map;
    Findings *findings;
    uint32_t file;
    bool is_vmf;
    IndexTable ids;       /* that have been met */
    IndexTable streamed;  /* from a visgroup's id to its section */
    IndexTable visgroups; /* the ids of all */
} KmapReader;

/* Reads a value that must follow `pattern`: `n` is a number, and any other letter is itself.
 * Blanks are free. Stops early, with success, at a `?` if the text has ended. A mismatch is a
 * finding at its column. */
bool kmap_scan(KmapReader *reader, Place place, const Pair *pair, const char *pattern,
               double *values);

/* The first pair with this key, or NULL. */
const Pair *kmap_pair(const Block *block, const char *key);

/* Turns a Hammer solid with displacements into the entity's meshes. False if it has none. */
bool vmf_read_displacements(KmapReader *reader, const Block *solid, const MapBrush *brush,
                            MapEntity *entity);

/* Keeps the wires that are well formed, in their one spelling. */
PairList kmap_read_connections(KmapReader *reader, Place place, const Block *block);

/* Tells of each block, key and value that the reader skips. */
void kmap_review(KmapReader *reader, const Block *root);
