/* Kerosene's project file, .kproj. */
#pragma once
#include "compilers/formats/text/keyvalues.h"

typedef struct {
    const char *name; /* the game's title */
    Block block;      /* `project`, or the whole file if it has none */
} Kproj;

/* `path` is for messages, and gives the name that the file may lack. */
bool kproj_read(Arena *arena, const char *path, Bytes file, Kproj *out, Error *err);

/* What a shipped game keeps of it, with its content in content/. */
Bytes kproj_write_shipped(Arena *arena, const Kproj *project);
