/* Kerosene's compiled model, .kmdl. Lengths are in world units. */
#pragma once
#include "base/bytes.h"
#include "compilers/core/geometry/vector.h"

/* A vertex names a bone in a byte. The engine skins fewer. */
enum { KMDL_MOST_BONES = 255, KMDL_MOST_SKINNED_BONES = 128, KMDL_INFLUENCES = 4 };

/* Our own limits. Nodes can repeat a mesh, so a small file can hold a huge model. */
enum { KMDL_MOST_TRIANGLES = 1000000, KMDL_MOST_MESHES = 16384, KMDL_MOST_COORDINATE = 1000000000 };

/* As it lies in the file. */
typedef struct {
    float position[3], normal[3];
    float uv[2];                                              /* v runs down the picture */
    uint8_t bones[KMDL_INFLUENCES], weights[KMDL_INFLUENCES]; /* the weights add up to 255 */
} KmdlVertex;

typedef struct {
    const char *material;
    IndexList indices; /* three for each triangle, anticlockwise from its front */
} KmdlMesh;

/* Relative to the bone's parent. */
typedef struct {
    Vec3 position;
    double rotation[4]; /* a quaternion: x, y, z, w */
} KmdlPose;

typedef struct {
    const char *name;
    int32_t parent; /* an earlier bone, or -1 */
    KmdlPose bind;
} KmdlBone;

typedef struct {
    const char *name;
    uint32_t frames;
    double rate;
    bool loops;
    KmdlPose *poses; /* for each frame, of each bone */
} KmdlClip;

typedef struct {
    LIST(KmdlVertex) vertices;
    LIST(KmdlMesh) meshes;
    LIST(KmdlBone) bones;
    LIST(KmdlClip) clips;
} Kmdl;

/* Held wholly by bone 0. The normal may have any length, and points up if it has none. */
KmdlVertex kmdl_vertex(Vec3 position, Vec3 normal);

/* Of a model that is still growing. Fails with the code "bad_asset". */
bool kmdl_check_size(const Kmdl *model, size_t triangles, Error *err);

/* Reads the vertices and meshes of a whole .kmdl, and neither its bones nor its clips. Fails with
 * the code "corrupt_resource", or as kmdl_check_size does. */
bool kmdl_read_shape(Arena *arena, Bytes file, Kmdl *out, Error *err);

/* The DATA of its container. */
Bytes kmdl_write_payload(Arena *arena, const Kmdl *model);
