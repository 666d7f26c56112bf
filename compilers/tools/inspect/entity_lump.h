/* A level's entities as a text file to edit. */
#pragma once
#include "compilers/core/model/source_text.h"
#include "compilers/formats/level_file.h"

/* The lump as it is, without its closing NUL. It is not parsed, so a broken one can be mended. */
Bytes entity_lump_export(const LevelFile *file);

/* Checks the text, as far as an engine needs it to be right, and makes it the file's lump. A byte
 * order mark and the kind of line ending change nothing. A fault of the text names its line. */
bool entity_lump_import(Arena *arena, LevelFile *file, const char *name, Bytes text, size_t *count,
                        Error *err);
