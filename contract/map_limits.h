/* The largest map that Cleave takes. The service states these in /v1/info. */
#pragma once

enum {
    MAP_MOST_BYTES = 64 << 20, /* with each use of a prefab or instance counted */
    MAP_MOST_ENTITIES = 100000,
    MAP_MOST_KEYS = 4096, /* of one entity */
    MAP_MOST_BRUSHES = 100000,
    MAP_MOST_SIDES = 1024,        /* of one brush, and corners of one mesh face */
    MAP_MOST_MESH_FACES = 500000, /* patches and displacements count by their triangles */
    MAP_MOST_TEXTURES = 16384,
    MAP_MOST_BLOCK_DEPTH = 64,
    MAP_MOST_INCLUDES = 10000,
    MAP_MOST_INCLUDE_DEPTH = 16,

    RECIPE_MOST_METRES = 1000000,
    RECIPE_MOST_SEGMENTS = 4096,
    RECIPE_MOST_PROFILE_POINTS = 4096,
    RECIPE_MOST_TRIANGLES = 1000000, /* of one element or hit */
    RECIPE_MOST_SIDES = 1000000,     /* of all of a recipe's brushes */
    /* The cost of cutting, for all the recipes of a map. */
    RECIPE_MOST_STEPS = 500000000,
    RECIPE_MOST_FACETS_MADE = 2500000,
};
