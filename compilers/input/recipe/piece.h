/* A convex solid, as the polygons of its sides. Like a winding it is a view: nothing changes its
 * facets, so results may share them with their arguments. Lengths are metres. */
#pragma once
#include "compilers/core/geometry/transform.h"
#include "compilers/core/geometry/winding.h"
#include "compilers/input/recipe/work_count.h"

/* A tenth of the distance at which ashlar welds vertices, and far above what a quaternion that is
 * off by 1e-9 does to a building. */
#define PIECE_EPSILON 1e-7

typedef struct {
    Plane plane;
    Winding winding;
    uint32_t slot;
    uint32_t smoothing_groups;
} Facet;

typedef LIST(Facet) FacetList;

/* A count of 0 is no piece. */
typedef struct {
    const Facet *facets;
    uint32_t count;
    uint32_t island; /* for damage.c */
    Box bounds;
    bool is_detail;
    bool is_offcut; /* of a larger shape, so that nobody chose its size */
} Piece;

typedef LIST(Piece) PieceList;

/* Where pieces are made, and how much has been done, so that the callers can set it a limit. */
typedef struct {
    Arena *arena;
    Arena *scratch; /* each call leaves it as it was */
    WorkCount work;
    bool only_measures; /* for a report, which is worth a fifth of the steps */
} Csg;

bool csg_is_spent(const Csg *csg);

/* What lies behind all of `sides`, whose planes differ and whose windings are ignored. `within`
 * holds it. */
Piece piece_of_sides(Csg *csg, const Facet *sides, size_t count, Box within);
Piece piece_of_box(Csg *csg, Box box, uint32_t slot);

/* The transform is a turn or a mirror, and a shift. */
Piece piece_moved(Csg *csg, Piece piece, const Transform *transform);
Piece piece_copy(Csg *csg, Piece piece);

Side piece_side(const Piece *piece, Plane plane, double epsilon);

/* The new facets take after `blade`. Either output may be NULL. */
void piece_split(Csg *csg, Piece piece, const Facet *blade, Piece *front, Piece *back);

/* What both hold. Its facets that come of `other` keep that one's slots. */
Piece piece_common(Csg *csg, Piece piece, const Piece *other);

double piece_volume(const Piece *piece);

/* Volume over the largest facet's area. */
double piece_thickness(const Piece *piece);
bool piece_holds(const Piece *piece, Vec3 point);

/* Whether no more than about `margin` parts them. */
bool pieces_touch(Csg *csg, const Piece *a, const Piece *b, double margin);

/* Whether the facets lie in one plane and look the same way, or with `facing` -1 at each other. */
bool facets_are_flush(const Facet *a, const Facet *b, double facing);

/* What `facet`, which is flush with a side of `piece`, shares with that side. */
Winding facet_contact(Arena *arena, const Facet *facet, const Piece *piece, const Facet *side);

/* Whether they share more than their surfaces. */
static inline bool boxes_intersect(Box a, Box b)
{
    return box_overlaps(box_grown(a, -PIECE_EPSILON), b);
}

static inline Box box_moved(Box box, const Transform *transform)
{
    Box moved = box_empty();
    for (int corner = 0; corner < 8 && !box_is_empty(box); corner++) {
        Vec3 point =
            vec3(corner & 1 ? box.maxs.x : box.mins.x, corner & 2 ? box.maxs.y : box.mins.y,
                 corner & 4 ? box.maxs.z : box.mins.z);
        moved = box_with_point(moved, transform_point(transform, point));
    }
    return moved;
}
