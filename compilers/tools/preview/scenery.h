/* A level of any format as triangles, batched by look and by page of light. The GLB holds just
 * this, and the pictures are drawn from it, so the two agree. docs/previews.md has the shading. */
#pragma once
#include "compilers/tools/preview/atlas.h"
#include "compilers/tools/preview/looks.h"
#include "compilers/tools/preview/styles.h"

/* As it lies in a GLB. */
typedef struct {
    float position[3], uv[2], face;
    /* With a page: the face's styles, the first one's place, and the step in u to each next.
     * Without: the light itself, in the pages' bytes. */
    uint8_t light[4];
    float light_uv[2], style_step;
} Vertex;

typedef struct {
    uint32_t look;
    int32_t page; /* or NO_PAGE */
    LIST(Vertex) vertices;
    IndexList indices; /* three a triangle, anticlockwise from its front */
} Batch;

/* The world, a brush model, or a billboard, which is built to face +X. */
typedef struct {
    uint32_t model, entity;
    Vec3 origin;
    Facing facing;
    LIST(Batch) batches;
} Part;

typedef struct {
    const Compiled *compiled;
    Looks looks;
    PageList pages;
    LightCurve curve;
    bool is_lit;
    double brightening; /* what its textures need to show well, where only the shape matters */
    double exposure;    /* multiplies the curve's light; without light, that is part of it */
    Styles styles;
    LIST(Part) parts; /* the world first */
    Box bounds;       /* of all but the sky, unless there is nothing else */
} Scenery;

static inline Vec3 vertex_position(const Vertex *vertex)
{
    return vec3(vertex->position[0], vertex->position[1], vertex->position[2]);
}

/* Linear colours: of a sky that has no picture, and of where there is nothing. */
static const Vec3 SKY_COLOUR = {{0.30, 0.45, 0.75}}, VOID_COLOUR = {{0.02, 0.02, 0.025}};

/* In the job's arena; it borrows from `compiled` and `content`. */
Scenery *scenery_of_level(Job *job, Content *content, const Compiled *compiled);
