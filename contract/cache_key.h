/* What a task's result depends on. The service and `kiln build` both hash this text for the keys of
 * their caches, each with a hash that suits it. */
#pragma once
#include "base/bytes.h"

#include <jansson.h>

/* Each identifies a part of the machine that can change a result. */
typedef struct {
    const char *compiler;  /* a digest of the program */
    const char *libraries; /* and one of its libraries */
    const char *rays;      /* the CPU model, which counts only for a task that traces rays */
} Toolchain;

/* Starts the text for one of a plan's tasks. */
Buffer cache_key_begin(Arena *arena, Toolchain toolchain, const char *stage, const json_t *task);

/* Due for each file or folder that the task can read, in an order that does not change. */
void cache_key_add(Buffer *key, const char *name, const char *digest);
