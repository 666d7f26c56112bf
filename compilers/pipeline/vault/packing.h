/* Gathers a task's inputs and files into one archive. What lies on disk is mapped, and passes
 * through memory a piece at a time. */
#pragma once
#include "compilers/formats/archive/vault.h"
#include "compilers/formats/mapped.h"
#include "compilers/pipeline/task/task.h"

typedef struct {
    Task *task;
    MappedFiles mapped;
    Vault files;        /* a vault takes their `crc` on trust */
    size_t built_files; /* so many of the first are of levels that have met their gates already */
} Packing;

Packing packing_open(Task *task);
void packing_close(Packing *packing);

/* Neither works out a `crc`. */
bool packing_add_file(Packing *packing, const char *key, const char *path, Error *err);
void packing_add_input(Packing *packing, const char *key, const char *input);

/* Each makes the task's output of that name. */
bool packing_write_vault(Packing *packing, const char *output, Error *err);
bool packing_write_zip(Packing *packing, const char *output, Error *err);

/* A level of the plan's parameter `levels`. */
typedef struct {
    const char *slug;
    const char *stem;   /* of its source's name, after which the author has named other files */
    const char *prefix; /* of its inputs' names */
    json_t *further;    /* the inputs that further stages made, by their extensions; may be NULL */
} PackedLevel;

typedef LIST(PackedLevel) PackedLevels;

PackedLevels packing_levels(const Task *task);

/* The level that is built now, if the path from the content root has its name, before or after that
 * became a slug, and one of the extensions that stand between spaces. Otherwise NULL. */
const PackedLevel *packing_new_level_of(Arena *arena, PackedLevels levels, const char *path,
                                        const char *extensions);

/* Holds each level that was not built now to the task's gates. */
bool packing_pass_gates(Packing *packing, Error *err);

/* Says how many files there are, and what the game calls the levels. */
void packing_log(Packing *packing);
