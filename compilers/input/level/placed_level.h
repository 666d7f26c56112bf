/* A compiled level with each brush model where the game first places it, as rays must meet it. */
#pragma once
#include "compilers/formats/level_file.h"

/* Reads the level and applies its .ksurf. Where `surfaces` is empty, the entities stand in for it:
 * worldspawn may name the dialect, and each model's entity gives its faces their keys. The classic
 * formats store a model about its `origin`; it is moved there, with its textures and lightmaps. */
bool placed_level_read(Arena *arena, const LevelFile *file, Bytes surfaces,
                       const EntityList *entities, Level *out, Error *err);

/* N for an entity whose `model` is "*N", and otherwise 0. */
uint32_t entity_model(const Entity *entity);
