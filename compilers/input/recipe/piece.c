#include "compilers/input/recipe/piece.h"

#include "contract/map_limits.h"

/* For cutting a new polygon to size, where nothing is being decided. */
static const double EXACT = 1e-11;

bool csg_is_spent(const Csg *csg)
{
    return csg->work.steps > RECIPE_MOST_STEPS / (csg->only_measures ? 5 : 1)
           || csg->work.facets_made > RECIPE_MOST_FACETS_MADE;
}

static Piece finished(Csg *csg, Piece like, const Facet *facets, uint32_t count)
{
    like.facets = facets;
    like.count = count >= 4 ? count : 0;
    like.bounds = box_empty();
    for (uint32_t i = 0; i < count; i++)
        like.bounds = box_union(like.bounds, winding_bounds(facets[i].winding));
    csg->work.facets_made += count;
    return like;
}

/* The part of the plane behind all the facets but `own`. */
static Winding section(Csg *csg, Plane plane, const Facet *facets, size_t count, const Facet *own,
                       Box within)
{
    ArenaMark mark = arena_mark(csg->scratch);
    Winding winding = winding_of_plane(csg->scratch, plane, box_grown(within, 1));
    for (size_t i = 0; i < count && winding.count; i++) {
        csg->work.steps += 1 + winding.count / 8;
        if (&facets[i] != own)
            winding = winding_behind(csg->scratch, winding, facets[i].plane, EXACT);
    }
    winding = winding_width(winding) > EXACT ? winding_copy(csg->arena, winding) : (Winding){0};
    arena_rewind(csg->scratch, mark);
    return winding;
}

Piece piece_of_sides(Csg *csg, const Facet *sides, size_t count, Box within)
{
    Facet *facets = arena_take(csg->arena, count, sizeof *facets);
    uint32_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        facets[kept] = sides[i];
        facets[kept].winding = section(csg, sides[i].plane, sides, count, &sides[i], within);
        kept += facets[kept].winding.count > 0;
    }
    return finished(csg, (Piece){0}, facets, kept);
}

Piece piece_of_box(Csg *csg, Box box, uint32_t slot)
{
    Facet *facets = arena_take(csg->arena, 6, sizeof *facets);
    for (int side = 0; side < 6; side++)
        facets[side] = (Facet){box_side(box, side),
                               winding_of_plane(csg->arena, box_side(box, side), box), slot};
    return finished(csg, (Piece){0}, facets, 6);
}

Piece piece_moved(Csg *csg, Piece piece, const Transform *transform)
{
    bool is_mirrored = transform_determinant(transform) < 0;
    Facet *facets = arena_copy(csg->arena, piece.facets, piece.count, sizeof *facets);
    for (Facet *facet = facets; facet < facets + piece.count; facet++) {
        uint32_t count = facet->winding.count;
        Vec3 *points = arena_take(csg->arena, count, sizeof *points);
        for (uint32_t i = 0; i < count; i++)
            points[is_mirrored ? count - 1 - i : i] =
                transform_point(transform, facet->winding.points[i]);
        Vec3 normal = vec3_unit(transform_direction(transform, facet->plane.normal));
        facet->plane = (Plane){normal, vec3_dot(normal, points[0])};
        facet->winding.points = points;
    }
    csg->work.steps += piece.count;
    return finished(csg, piece, facets, piece.count);
}

Piece piece_copy(Csg *csg, Piece piece)
{
    Facet *facets = arena_copy(csg->arena, piece.facets, piece.count, sizeof *facets);
    for (uint32_t i = 0; i < piece.count; i++)
        facets[i].winding = winding_copy(csg->arena, facets[i].winding);
    return finished(csg, piece, facets, piece.count);
}

Side piece_side(const Piece *piece, Plane plane, double epsilon)
{
    double height = plane_height(plane, box_centre(piece->bounds));
    if (fabs(height) > box_reach(piece->bounds, plane.normal) + epsilon)
        return height > 0 ? SIDE_FRONT : SIDE_BACK;
    unsigned sides = SIDE_ON;
    for (uint32_t i = 0; i < piece->count && sides != SIDE_BOTH; i++)
        sides |= winding_side(piece->facets[i].winding, plane, epsilon);
    return (Side)sides;
}

static Piece part_behind(Csg *csg, Piece piece, Facet cap)
{
    Facet *facets = arena_take(csg->arena, piece.count + 1, sizeof *facets);
    uint32_t count = 0;
    for (uint32_t i = 0; i < piece.count; i++) {
        facets[count] = piece.facets[i];
        winding_split(csg->arena, piece.facets[i].winding, cap.plane, PIECE_EPSILON, NULL,
                      &facets[count].winding);
        count += facets[count].winding.count > 0;
    }
    facets[count++] = cap;
    piece.is_offcut = true;
    return finished(csg, piece, facets, count);
}

void piece_split(Csg *csg, Piece piece, const Facet *blade, Piece *front, Piece *back)
{
    Side side = piece_side(&piece, blade->plane, PIECE_EPSILON);
    Facet cap = *blade;
    csg->work.steps += piece.count;
    if (side == SIDE_BOTH) {
        cap.winding = section(csg, cap.plane, piece.facets, piece.count, NULL, piece.bounds);
        if (!cap.winding.count) /* the plane only grazes a tip */
            side = plane_height(cap.plane, box_centre(piece.bounds)) > 0 ? SIDE_FRONT : SIDE_BACK;
    }
    if (back)
        *back = side == SIDE_BOTH    ? part_behind(csg, piece, cap)
                : side == SIDE_FRONT ? (Piece){0}
                                     : piece;
    if (front && side == SIDE_BOTH) {
        cap.plane = plane_flipped(cap.plane);
        cap.winding = winding_reversed(csg->arena, cap.winding);
        *front = part_behind(csg, piece, cap);
    } else if (front) {
        *front = side == SIDE_FRONT ? piece : (Piece){0};
    }
}

static bool has_parting_side(Csg *csg, const Piece *piece, const Piece *other)
{
    for (uint32_t i = 0; i < piece->count; i++) {
        csg->work.steps += 1 + other->count / 4;
        if (!(piece_side(other, piece->facets[i].plane, PIECE_EPSILON) & SIDE_BACK))
            return true;
    }
    return false;
}

Piece piece_common(Csg *csg, Piece piece, const Piece *other)
{
    if (!boxes_intersect(piece.bounds, other->bounds) || has_parting_side(csg, other, &piece)
        || has_parting_side(csg, &piece, other))
        return (Piece){0};
    for (uint32_t i = 0; i < other->count && piece.count; i++)
        piece_split(csg, piece, &other->facets[i], NULL, &piece);
    return piece;
}

double piece_volume(const Piece *piece)
{
    double volume = 0;
    for (const Facet *facet = piece->facets; facet < piece->facets + piece->count; facet++)
        volume -= winding_area(facet->winding)
                  * plane_height(facet->plane, piece->facets->winding.points[0]) / 3;
    return volume;
}

double piece_thickness(const Piece *piece)
{
    double largest = 0;
    for (uint32_t i = 0; i < piece->count; i++)
        largest = larger(largest, winding_area(piece->facets[i].winding));
    return largest > 0 ? piece_volume(piece) / largest : 0;
}

bool piece_holds(const Piece *piece, Vec3 point)
{
    for (uint32_t i = 0; i < piece->count; i++)
        if (plane_height(piece->facets[i].plane, point) > 0)
            return false;
    return piece->count > 0;
}

/* Whether some of the piece lies in `other`, once that one's sides are moved out. */
static bool reaches(Csg *csg, const Piece *piece, const Piece *other, double margin)
{
    Winding rest = {0};
    for (uint32_t i = 0; i < piece->count && !rest.count; i++) {
        ArenaMark mark = arena_mark(csg->scratch);
        rest = piece->facets[i].winding;
        for (uint32_t k = 0; k < other->count && rest.count; k++, csg->work.steps++) {
            Plane plane = other->facets[k].plane;
            rest = winding_behind(csg->scratch, rest,
                                  (Plane){plane.normal, plane.distance + margin + EXACT}, 0);
        }
        arena_rewind(csg->scratch, mark);
    }
    return rest.count || piece_holds(piece, other->facets->winding.points[0]);
}

/* Moving its sides out makes a sharp edge reach too far, so each must reach the other. */
bool pieces_touch(Csg *csg, const Piece *a, const Piece *b, double margin)
{
    return box_overlaps(box_grown(a->bounds, margin + EXACT), b->bounds)
           && reaches(csg, a, b, margin) && reaches(csg, b, a, margin);
}

bool facets_are_flush(const Facet *a, const Facet *b, double facing)
{
    return vec3_dot(a->plane.normal, b->plane.normal) * facing > 1 - 1e-12
           && winding_side(a->winding, b->plane, 10 * PIECE_EPSILON) == SIDE_ON;
}

Winding facet_contact(Arena *arena, const Facet *facet, const Piece *piece, const Facet *side)
{
    Winding contact = facet->winding;
    for (uint32_t i = 0; i < piece->count && contact.count; i++)
        if (&piece->facets[i] != side)
            contact = winding_behind(arena, contact, piece->facets[i].plane, PIECE_EPSILON);
    return winding_width(contact) > 10 * PIECE_EPSILON ? contact : (Winding){0};
}
