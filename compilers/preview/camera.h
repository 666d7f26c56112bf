/* Where a picture is taken from. */
#pragma once
#include "compilers/formats/level_file.h"
#include "compilers/rays/sampling.h"

typedef struct {
    Vec3 eye;
    Frame frame; /* x is right, y is down, z is ahead */
} Camera;

/* "x y z pitch yaw". Fails as ERROR_USAGE. */
bool camera_parse(const char *text, Camera *out, Error *err);

/* At the eyes of a player on the spawn point, or else in the middle of the largest open leaf. */
Camera camera_at_spawn(const Level *level, LevelFormat format, const EntityList *entities);
