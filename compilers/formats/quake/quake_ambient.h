/* Quake's ambient sounds: a leaf hears water, wind or lava if it sees a face of that kind. */
#pragma once
#include "compilers/formats/level_file.h"

/* In the order of a leaf's four volumes. */
typedef enum { AMBIENT_WATER, AMBIENT_SKY, AMBIENT_SLIME, AMBIENT_LAVA, AMBIENT_COUNT } Ambient;

/* For each cluster, a bit for each sound that its own faces make. `level` need hold only the
 * tree: the rest comes from the lumps, where a bad index makes no sound. `muted` has a bit for
 * each Ambient whose faces are silent. */
const uint8_t *quake_cluster_sounds(Arena *arena, const LevelFile *file, const Level *level,
                                    unsigned muted);
