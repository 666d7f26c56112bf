/* The .map of Quake, Half-Life, Quake 2 and Quake 3: Standard and Valve 220 faces, brush
 * primitives and patches, in any mix. */
#pragma once
#include "compilers/core/model/map.h"

/* What the syntax alone says of the game. */
typedef struct {
    bool quake3_primitives; /* brushDef or patchDef2 */
    bool tails;             /* numbers after a face */
    bool lone_numbers;      /* just one after a face: Hexen 2's light, which no compiler reads */
    uint32_t nan_offset;    /* where a texture's number was first read as 0; else 0 */
} MapForms;

/* Reads file number `file` of the map. The numbers that Quake 2 and Quake 3 put after a face are
 * left as they are in its paint's `contents` and `flags`, since their meaning is the dialect's. */
bool quake_map_read(Map *map, uint32_t file, MapEntityList *out, MapForms *forms, Error *err);
