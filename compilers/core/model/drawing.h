/* What Quake 3's formats draw: triangles, patches and flares over vertices that carry their own
 * coordinates and colours. A level of those formats has one drawing for each face. The face gives
 * its material, flags and styles and has no corners; its plane and projections mean nothing. */
#pragma once
#include "base/bytes.h"
#include "compilers/core/geometry/winding.h"
#include "compilers/core/model/entity.h"

enum { MOST_STYLES = 4, NO_STYLE = 255 };
enum { NO_FOG = -1, NO_AREA = -1, NO_PAGE = -1, PAGE_BY_VERTEX = -3 };

/* As a face's smoothing group: its light follows the normals that its vertices have. */
#define SMOOTHED_BY_VERTICES (1U << 31)

typedef struct {
    uint32_t first, count;
} Range;

typedef enum {
    DRAWING_NONE, /* of a kind that engines pass over */
    DRAWING_PLANAR,
    DRAWING_PATCH, /* its vertices are control points, by rows */
    DRAWING_MESH,
    DRAWING_FLARE,
} DrawingKind;

typedef struct {
    Vec3 position, normal;
    float uv[2];                    /* in repeats of the image */
    float light_uv[MOST_STYLES][2]; /* 0 to 1 across the page */
    uint8_t colours[MOST_STYLES][4];
} DrawVertex;

typedef struct {
    DrawingKind kind;
    Range vertices;
    Range indices; /* three a triangle, clockwise, each counted from the first vertex */
    int32_t fog;
    uint32_t patch_size[2]; /* columns and rows: odd, and at least 3 */

    /* Of each layer; negative for none. It may name a page that is kept outside the file. */
    int32_t pages[MOST_STYLES];
    uint32_t page_corners[MOST_STYLES][2], page_size[2]; /* its texels there; 0 if not told */
    uint8_t vertex_styles[MOST_STYLES];

    /* Planar: where its first luxel lies, the two steps between luxels, and its normal.
     * Patch: the first two are the box that sets its level of detail.
     * Flare: its place, its colour, nothing, and its normal. */
    Vec3 origin, vectors[3];
} Drawing;

typedef struct {
    const char *shader;
    int32_t brush;        /* -1 for a fog that fills the level */
    int32_t visible_side; /* within the brush, or -1 */
} Fog;

/* A brush's side as q3map2 would draw it, which may be more than we do. Where its luxels lie, and
 * how it is cut into emitters, follows from this. */
typedef struct {
    Winding winding;
    uint32_t material, model;
    uint32_t entity; /* equal for the sides of one entity of the source */
} WholeSide;

typedef LIST(WholeSide) WholeSideList;

typedef struct {
    Drawing *of_face; /* NULL in a level of any other format */
    LIST(DrawVertex) vertices;
    IndexList indices;
    LIST(Fog) fogs;
    uint32_t page_side, page_count;
    Bytes pages;       /* RGB, rows from the top */
    EntityList lights; /* which the game has no use for; they travel in the .ksurf */
    /* The world's last surfaces are enlarged copies of these, and take their light. */
    IndexList skybox_originals;
    WholeSideList whole_sides; /* in the .ksurf too, and only in the Quake 3 dialect */
} Drawings;

/* `world` is the world's range of surfaces. */
static inline uint32_t drawings_first_copy(const Drawings *drawings, Range world)
{
    return world.first + world.count - (uint32_t)drawings->skybox_originals.count;
}

/* Of its vertices or control points; of a flare, its place. */
Box drawing_bounds(const Drawings *drawings, const Drawing *drawing);

/* A patch counts as the engine cuts it at its default detail, which depends on how it bends. */
uint32_t drawing_triangle_count(const Drawings *drawings, const Drawing *drawing);

static inline const DrawVertex *drawing_vertices(const Drawings *drawings, const Drawing *drawing)
{
    return drawings->vertices.items + drawing->vertices.first;
}
