/* A compiled level of any format, as a directory of lumps. A stage's output is such a file that
 * holds only the stage's own lumps, so one container serves for task files and finished levels. */
#pragma once
#include "compilers/model/level.h"
#include "compilers/model/visibility.h"

typedef enum {
    FORMAT_KBSP,
    FORMAT_BSP29,
    FORMAT_BSP2,
    FORMAT_2PSB,
    FORMAT_BSP30,
    FORMAT_IBSP,
    FORMAT_FBSP,
} LevelFormat;

/* What is added to a level after its geometry. Each is a set of lumps that the format decides. */
typedef enum { PART_ENTITIES, PART_VISIBILITY, PART_ACOUSTICS, PART_LIGHTING } LevelPart;

enum { MOST_LUMPS = 24 };

typedef struct {
    LevelFormat format;
    Bytes lumps[MOST_LUMPS]; /* by the format's own numbers */
    uint32_t revision;       /* of a .kbsp */
} LevelFile;

/* The lumps borrow from `bytes`. Every failure here and below is "corrupt_level", and names the
 * lump. */
bool level_file_open(Bytes bytes, LevelFile *out, Error *err);
Bytes level_file_write(Arena *arena, const LevelFile *file);

/* Takes the part's lumps from `from`, which has the same format; empty ones too. */
void level_file_overlay(LevelFile *file, const LevelFile *from, LevelPart part);

bool level_file_read_level(Arena *arena, const LevelFile *file, Level *out, Error *err);

/* By the clusters that level_file_read_level gives the same file. */
bool level_file_read_visibility(Arena *arena, const LevelFile *file, const Level *level,
                                Visibility *out, Error *err);

bool level_file_read_entities(Arena *arena, const LevelFile *file, EntityList *out, Error *err);
void level_file_store_entities(Arena *arena, LevelFile *file, const EntityList *entities);
