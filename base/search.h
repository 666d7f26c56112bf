/* Finds files the way the compiler's content does: in any case, and with either slash. */
#pragma once
#include "base/arena.h"

/* The file at `path`, which may be absolute or climb, from the absolute `folder`. NULL if none. */
const char *search_path(Arena *arena, const char *folder, const char *path);

/* The first of `folders` that has it. */
const char *search_folders(Arena *arena, TextList folders, const char *path);

/* The shallowest file called `name` below any of `folders`. */
const char *search_by_name(Arena *arena, TextList folders, const char *name);
