/* Kerosene's .kmap, and Hammer's .vmf, of which it is a close cousin. */
#pragma once
#include "compilers/core/model/findings.h"

/* Reads file number `file` of the map; only file 0 sets the cordon. A syntax error fails at once.
 * Bad values go to `findings`, so that all are told in one run. */
bool kmap_read(Map *map, uint32_t file, bool is_vmf, Findings *findings, MapEntityList *out,
               Error *err);

/* Numbers are written so that they read back exactly. */
Bytes kmap_write(Arena *arena, const Map *map);

typedef struct {
    const char *target, *input, *parameter;
    double delay;
    int times; /* -1 for no limit */
} Wire;

/* Fields that the value lacks are empty. */
Wire wire_read(Arena *arena, const char *value);

/* The one spelling of a wire's value. */
const char *wire_text(Arena *arena, Wire wire);
