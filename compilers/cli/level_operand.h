/* The compiled level that a command names: a file, or one inside a .pk3. */
#pragma once
#include "compilers/tools/inspect/compiled.h"
#include "contract/flags.h"

extern const Flag ENTRY_FLAG;

typedef struct {
    Bytes bytes, lit;
    const char *path; /* as messages show it: PACKAGE/maps/NAME.bsp for one in a package */
    bool is_packed;
} LevelOperand;

/* The paths of the levels in a package. */
bool level_operand_list(Arena *arena, const char *path, TextList *out, Error *err);

/* Of several levels in a package, ENTRY_FLAG must pick one. */
bool level_operand_open(const Arguments *arguments, const char *path, LevelOperand *out,
                        Error *err);

/* Opens it and reads it whole. */
bool level_operand_read(const Arguments *arguments, const char *path, Compiled *out, Error *err);
