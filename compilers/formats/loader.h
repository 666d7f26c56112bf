/* What the readers of compiled levels share: a walk over lumps of fixed records, in which no
 * count, index or number is trusted. A record's reader never fails: it marks a bad value as an
 * overrun, and the walk then names the lump and the record. Lumps go by the format's numbers. */
#pragma once
#include "compilers/formats/level_file.h"
#include "compilers/formats/records.h"

typedef struct {
    Arena *arena;
    const LevelFile *file;
    Level *level;
    size_t counts[MOST_LUMPS];  /* of records */
    size_t claimed[MOST_LUMPS]; /* the sum of the ranges into each */
    Reader reader;              /* at the record in hand */
    IndexList edges;            /* two vertices each */
} Loader;

typedef struct {
    unsigned lump;
    size_t size; /* of a record */
    void (*read)(Loader *loader);
} LumpReader;

bool loader_count(Loader *loader, const LumpReader *readers, size_t count, Error *err);

/* Reads the lumps of the bit set `which`, in the table's order. They must have been counted. */
bool loader_read(Loader *loader, const LumpReader *readers, size_t count, uint32_t which,
                 Error *err);

/* There is a world, and each model's nodes form a tree within LEVEL_MOST_DEPTH. */
bool loader_check_trees(Loader *loader, unsigned models, unsigned nodes, Error *err);

static inline void loader_demand(Loader *loader, bool condition)
{
    loader->reader.overrun |= !condition;
}

static inline uint32_t loader_index(Loader *loader, uint32_t index, unsigned into)
{
    loader_demand(loader, index < loader->counts[into]);
    return index;
}

/* Ranges may overlap, but not so often that walking them all takes quadratic time. */
Range loader_range(Loader *loader, uint32_t first, uint32_t count, unsigned into);
int32_t loader_child(Loader *loader, int32_t child, unsigned nodes, unsigned leaves);

/* Reads a unit normal and a distance. */
Plane loader_plane(Loader *loader);

/* Records that several formats share. A surfedge needs `edges`, and gives a corner. */
void loader_read_vertex(Loader *loader);
void loader_read_surfedge(Loader *loader);
