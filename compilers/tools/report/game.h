/* What the game already has, as told by the *.fgd files and the base-assets.txt that lie directly
 * in a content folder. */
#pragma once
#include "base/arena.h"
#include "compilers/pipeline/task/task.h"

#include <jansson.h>

/* Each is a set of names in lower case, or NULL if no file speaks of them. */
typedef struct {
    json_t *classes, *assets;
} Game;

/* From the folders of a task's content. */
Game game_of_task(const Task *task);

/* Whether game_of_task would read the file, if it lay directly in a folder. */
bool game_is_described_by(const char *path);

void game_close(Game *game);

bool game_has_class(Arena *arena, const Game *game, const char *name);

/* In any case and with either slash. An asset's extension is optional on both sides, and so is
 * its leading materials/, textures/, models/ or sound/. */
bool game_has_asset(Arena *arena, const Game *game, const char *path);
