/* The files that a level needs when it is played, and where the content has each. */
#pragma once
#include "compilers/input/content/content.h"
#include "compilers/tools/inspect/compiled.h"

typedef struct {
    const char *kind;  /* material, shader, texture, image, wad, model or sound */
    const char *name;  /* as the level or a shader spells it */
    const char *path;  /* of the file that provides it, within the content; NULL if none does */
    const char *place; /* where that lies: see content_place */
} Need;

/* Each is listed once. */
typedef LIST(Need) NeedList;

/* The models and sounds that entities name. Quake 3's engines try each type of sound file. */
NeedList needs_of_entities(Arena *arena, Content *content, const EntityList *entities,
                           bool tries_each_type);

/* Those, after what the level's surfaces and sky need. */
NeedList needs_of_level(Arena *arena, Content *content, const Compiled *compiled);
