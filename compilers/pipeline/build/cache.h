/* What a project's tasks wrote in its last build, by a hash of all that they read. It is a folder
 * with a folder for each task. Only `kiln build` reads it, so its hashes need only be quick. */
#pragma once
#include "compilers/pipeline/task/task.h"
#include "contract/graph.h"

typedef struct {
    char hex[33];
} Digest;

typedef struct {
    Arena *arena;
    const char *folder;
    const Places *places;
    Digest compiler, rays, source, content; /* the last three once they are needed */
    json_t *libraries;                      /* their identity, by the stage that loads them */
    json_t *used;                           /* the set of this build's keys */
} Cache;

/* A task's result. Its outputs lie in `folder`. */
typedef struct {
    Digest key;
    const char *folder;
    json_t *digests;     /* of its outputs, by name */
    json_t *diagnostics; /* that it reported */
} CacheEntry;

/* The folder for that project or archive in the user's cache, locked until the process ends. NULL
 * if the user has none, or another build holds it. Those that were not used for a month are
 * removed. */
const char *cache_claim(Arena *arena, const char *input);

bool cache_open(Arena *arena, const char *folder, const Places *places, Cache *out, Error *err);

/* With `prune`, removes what this build did not use. */
void cache_close(Cache *cache, bool prune);

/* Before the others are called for the task. They are then safe on any thread. */
void cache_prepare(Cache *cache, const GraphTask *task);

/* `digests` has those of the earlier tasks' outputs. Without a hit, `out` gets an empty folder for
 * the task to write in. Either way, release it with cache_finish. */
bool cache_find(const Cache *cache, Arena *arena, const GraphTask *task, const json_t *digests,
                CacheEntry *out, bool *hit, Error *err);

/* Takes the digests of the outputs, and makes the entry one that cache_find will hit. */
bool cache_store(Arena *arena, CacheEntry *entry, const TaskFiles *outputs, Error *err);

void cache_finish(Cache *cache, CacheEntry *entry);
