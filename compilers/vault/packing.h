/* Gathers a task's inputs and files into one archive. What lies on disk is mapped, and passes
 * through memory a piece at a time. */
#pragma once
#include "compilers/formats/mapped.h"
#include "compilers/formats/vault.h"
#include "compilers/task/task.h"

typedef struct {
    Task *task;
    MappedFiles mapped;
    Vault files; /* a vault takes their `crc` on trust */
} Packing;

Packing packing_open(Task *task);
void packing_close(Packing *packing);

/* Neither works out a `crc`. */
bool packing_add_file(Packing *packing, const char *key, const char *path, Error *err);
bool packing_add_input(Packing *packing, const char *key, const char *input, Error *err);

/* Each makes the task's output of that name. */
bool packing_write_vault(Packing *packing, const char *output, Error *err);
bool packing_write_zip(Packing *packing, const char *output, Error *err);

/* A level of the plan's parameter `levels`. */
typedef struct {
    const char *slug;
    const char *prefix; /* of its inputs' names */
} PackedLevel;

typedef LIST(PackedLevel) PackedLevels;

PackedLevels packing_levels(const Task *task);

/* Says how many files there are, and what the game calls the levels. */
void packing_log(Packing *packing);
