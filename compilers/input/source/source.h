/* From a source file of any format to one Map: its prefabs, instances and recipes in place, its
 * dialect known, and its textures looked up. */
#pragma once
#include "compilers/core/model/findings.h"
#include "compilers/formats/model/mesh_file.h"
#include "compilers/input/content/materials.h"
#include "compilers/input/dialects/textures.h"
#include "compilers/input/recipe/construct.h"

typedef struct {
    const char *name; /* for diagnostics; the text decides the format */
    Bytes source;
    Content *content;
    /* The source's own folder, where its prefabs and instances lie, as a path inside `content`:
     * "" or "maps", say. */
    const char *folder;
} SourceInput;

typedef struct {
    TextureRule rule;
    Material material;
    bool found;
} Texture;

/* An entity that a prefab, an instance or a recipe has replaced. */
typedef struct {
    MapEntity entity;
    MapEntityList included;
} Placer;

/* Triangles of one shader that an entity brings, where they stand in the world. */
typedef struct {
    MapEntity entity;
    uint32_t texture;
    MeshCornerList corners;
    Vec3 sweep; /* a decal is cast along this; 0 for a model */
} PlacedMesh;

typedef LIST(PlacedMesh) PlacedMeshList;

/* Must stay where it is: `findings` points at `map`. */
typedef struct {
    Map map;
    Findings findings;
    MaterialLibrary *library;
    LIST(Texture) textures; /* one for each of the map's */
    RecipeTotals recipes;
    LIST(Placer) placers;
    PlacedMeshList meshes;     /* once misc_models_place has run */
    LIST(Vec3) shadow_corners; /* likewise: triangles of models that only cast shadows */
} Source;

/* The result lives in the job's arena. `out->findings` is ready even when this fails. It does
 * not fail for bad values that can be read past: ask findings_passed. */
bool source_load(Job *job, const SourceInput *input, Source *out, Error *err);

/* Every entity as its author wrote it, those that no level keeps too. */
EntityList source_entities(const Source *source);

/* The index of a texture that the compiler itself needs. */
uint32_t source_texture(Source *source, const char *name);
