/* A program of the operator's that runs on each finished level, such as `bspc`. It is written as
 * NAME.EXTENSION=PROGRAM:WORD:WORD. The program gets the words and then the path of a level, and
 * must write a file of the same name with that extension. A request only ever gives the NAME. */
#pragma once
#include "base/arena.h"

#define FURTHER_STAGE_FORM "of the form NAME.EXTENSION=/PROGRAM:WORD, in small letters before the ="

/* The task that runs one, and the file from which a task in the sandbox reads them, one a line. */
#define FURTHER_STAGE_TASK "program"
#define FURTHER_STAGE_FILE "in/stages"

typedef struct {
    const char *name, *extension;
    TextList words; /* the program's absolute path first */
} FurtherStage;

bool further_stage_parse(Arena *arena, const char *definition, FurtherStage *out);

/* The first of the definitions that has the name; or NULL. */
const char *further_stage_find(Arena *arena, TextList definitions, const char *name,
                               FurtherStage *out);
