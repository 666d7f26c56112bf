/* Has Assimp read a glTF. The library is loaded on demand, so that other tasks start quickly, and
 * can open nothing but the order's own sources. One thread at a time may use it. */
#pragma once
#include "compilers/assets/asset.h"

#include <assimp/cimport.h>
#include <assimp/scene.h>

#define SCENE_READER_LIBRARY "libassimp.so.5"

typedef struct {
    const struct aiScene *scene; /* validated, and named as gltf_restate says */
    __typeof__(aiReleaseImport) *release;
    __typeof__(aiGetMaterialString) *material_string;
} ReadScene;

/* Fails with the code "bad_asset". */
bool scene_reader_open(AssetWork *work, ReadScene *out, Error *err);
void scene_reader_close(ReadScene *read);

/* "" if it has none. */
const char *scene_reader_material(Arena *arena, const ReadScene *read, unsigned index);
