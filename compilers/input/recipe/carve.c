#include "compilers/input/recipe/carve.h"

/* A hole with more sides than this is round. */
enum { MOST_PLAIN_SIDES = 8 };

Csg *trial_open(ScratchCsg *trial, Csg *outer)
{
    *trial = (ScratchCsg){*outer, outer, arena_like(outer->arena)};
    trial->csg.arena = &trial->arena;
    return &trial->csg;
}

void trial_close(ScratchCsg *trial)
{
    trial->outer->work.steps = trial->csg.work.steps;
    if (csg_is_spent(&trial->csg))
        trial->outer->work.facets_made = trial->csg.work.facets_made;
    arena_destroy(&trial->arena);
}

Box pieces_bounds(PieceList pieces)
{
    Box bounds = box_empty();
    for (size_t i = 0; i < pieces.count; i++)
        bounds = box_union(bounds, pieces.items[i].bounds);
    return bounds;
}

const BoxTree *pieces_index(Arena *arena, PieceList pieces)
{
    Box *boxes = arena_take(arena, pieces.count, sizeof *boxes);
    for (size_t i = 0; i < pieces.count; i++)
        boxes[i] = pieces.items[i].bounds;
    return box_tree_build(arena, boxes, pieces.count);
}

static void add_piece(Csg *csg, PieceList *out, Piece piece)
{
    if (piece.count)
        LIST_PUSH(csg->arena, out, piece);
}

void pieces_add_moved(Csg *csg, PieceList *out, PieceList pieces, const Transform *transform)
{
    for (size_t i = 0; i < pieces.count && !csg_is_spent(csg); i++)
        add_piece(csg, out, piece_moved(csg, pieces.items[i], transform));
}

void pieces_drop_empty(PieceList *pieces)
{
    size_t kept = 0;
    for (size_t i = 0; i < pieces->count; i++)
        if (pieces->items[i].count)
            pieces->items[kept++] = pieces->items[i];
    pieces->count = kept;
}

/* Appends what lies in front of the blade, and leaves the rest in `piece`. */
static void slice_off(Csg *csg, Piece *piece, const Facet *blade, PieceList *out)
{
    Piece front = {0};
    if (piece->count)
        piece_split(csg, *piece, blade, &front, piece);
    add_piece(csg, out, front);
}

/* The sides of the cutter that bound its share of the piece. Any other would only split it. */
static FacetList blades_of(Csg *csg, Piece piece, const Piece *cutter)
{
    ScratchCsg trial;
    Piece core = piece_common(trial_open(&trial, csg), piece, cutter);
    FacetList blades = {0};
    for (uint32_t i = 0; i < cutter->count && core.count; i++) {
        const Facet *side = &cutter->facets[i];
        for (const Facet *facet = core.facets; facet < core.facets + core.count; facet++)
            if (facet->plane.distance == side->plane.distance
                && vec3_distance(facet->plane.normal, side->plane.normal) == 0)
                LIST_PUSH(csg->arena, &blades, *side);
    }
    trial_close(&trial);
    /* A piece that lies wholly inside needs no blade, but is told from a miss by having one. */
    if (core.count && !blades.count)
        LIST_PUSH(csg->arena, &blades, cutter->facets[0]);
    return blades;
}

/* Appends the piece's parts outside the cutter, and returns the part inside. If that is none,
 * nothing is appended. */
static Piece cut(Csg *csg, Piece piece, const Piece *cutter, PieceList *out)
{
    csg->work.steps++;
    if (!boxes_intersect(piece.bounds, cutter->bounds))
        return (Piece){0};
    FacetList blades = blades_of(csg, piece, cutter);
    if (!blades.count)
        return (Piece){0};
    /* A round hole leaves many wedges, which a box about it keeps short and out of the tree. */
    if (blades.count > MOST_PLAIN_SIDES) {
        Box box = box_grown(cutter->bounds, vec3_length(box_size(cutter->bounds)) / 32);
        for (int side = 0; side < 6; side++) {
            Facet blade = {box_side(box, side), .slot = blades.items->slot};
            Plane beyond = {blade.plane.normal, blade.plane.distance + 0.05};
            if (piece.count && piece_side(&piece, beyond, 0) & SIDE_FRONT)
                slice_off(csg, &piece, &blade, out);
        }
        piece.is_detail = true;
    }
    for (size_t i = 0; i < blades.count; i++)
        slice_off(csg, &piece, &blades.items[i], out);
    return piece;
}

/* Gives the slot to the part of the piece's facet that lay against `side` of the core. The piece is
 * split if that is not all of it. */
static void repaint(Csg *csg, PieceList *solid, size_t index, const Facet *facet, const Piece *core,
                    const Facet *side, uint32_t slot)
{
    Piece piece = solid->items[index];
    for (const Facet *rim = core->facets; rim < core->facets + core->count; rim++)
        if (rim != side && winding_side(facet->winding, rim->plane, PIECE_EPSILON) == SIDE_BOTH)
            slice_off(csg, &piece, &(Facet){rim->plane, .slot = facet->slot}, solid);
    Facet *facets = arena_copy(csg->arena, piece.facets, piece.count, sizeof *facets);
    for (uint32_t i = 0; i < piece.count; i++)
        if (facets_are_flush(&facets[i], side, -1))
            facets[i].slot = slot;
    piece.facets = facets;
    solid->items[index] = piece;
}

static void repaint_against(Csg *csg, PieceList *solid, const Piece *core, const Facet *side,
                            uint32_t slot)
{
    Box near = box_grown(winding_bounds(side->winding), 10 * PIECE_EPSILON);
    csg->work.steps += solid->count / 4;
    for (size_t i = 0, count = solid->count; i < count; i++) {
        if (!box_overlaps(near, solid->items[i].bounds))
            continue;
        Piece piece = solid->items[i];
        for (const Facet *facet = piece.facets; facet < piece.facets + piece.count; facet++)
            if (facet->slot != slot && facets_are_flush(facet, side, -1)
                && facet_contact(csg->arena, facet, core, side).count)
                repaint(csg, solid, i, facet, core, side, slot);
    }
}

/* Where a side of the cutter runs along a seam between two pieces, it takes one and only touches
 * the other, whose facet is now a cut face too. */
static void paint_bared(Csg *csg, PieceList *solid, const Piece *core, const Piece *cutter)
{
    csg->work.steps += (uint64_t)core->count * cutter->count / 8;
    for (const Facet *side = core->facets; side < core->facets + core->count; side++)
        for (const Facet *own = cutter->facets; own < cutter->facets + cutter->count; own++)
            if (facets_are_flush(side, own, 1))
                repaint_against(csg, solid, core, side, own->slot);
}

/* The pieces that the cutter meets become empty, and their remains are appended. */
static void cut_each(Csg *csg, PieceList *solid, const Piece *cutter, PieceList *cores)
{
    for (size_t i = 0, count = solid->count; i < count && !csg_is_spent(csg); i++) {
        size_t before = solid->count;
        Piece core = solid->items[i].count ? cut(csg, solid->items[i], cutter, solid) : (Piece){0};
        if (core.count || solid->count > before)
            solid->items[i].count = 0;
        if (cores)
            add_piece(csg, cores, core);
    }
    pieces_drop_empty(solid);
}

void carve_subtract(Csg *csg, PieceList *solid, PieceList cutter, PieceList *removed)
{
    PieceList cores = {0};
    for (size_t i = 0; i < cutter.count && !csg_is_spent(csg); i++) {
        cores.count = 0;
        cut_each(csg, solid, &cutter.items[i], &cores);
        for (size_t k = 0; k < cores.count && !csg_is_spent(csg); k++) {
            paint_bared(csg, solid, &cores.items[k], &cutter.items[i]);
            if (removed)
                add_piece(csg, removed, cores.items[k]);
        }
    }
    pieces_drop_empty(solid);
}

/* Leaves in `remains` what the pieces before that one do not hold of it. */
static void find_remains(Csg *csg, PieceList pieces, const BoxTree *index, size_t own,
                         PieceList *remains)
{
    ArenaMark mark = arena_mark(csg->scratch);
    IndexList near =
        box_tree_search(index, csg->scratch, box_grown(pieces.items[own].bounds, -PIECE_EPSILON));
    remains->count = 0;
    add_piece(csg, remains, pieces.items[own]);
    csg->work.steps += near.count;
    for (size_t i = 0; i < near.count && near.items[i] < own && remains->count; i++)
        cut_each(csg, remains, &pieces.items[near.items[i]], NULL);
    arena_rewind(csg->scratch, mark);
}

PieceList carve_disjoint(Csg *csg, PieceList pieces)
{
    ArenaMark mark = arena_mark(csg->scratch);
    const BoxTree *index = pieces_index(csg->scratch, pieces);
    PieceList out = {0}, remains = {0};
    for (size_t i = 0; i < pieces.count && !csg_is_spent(csg); i++) {
        find_remains(csg, pieces, index, i, &remains);
        for (size_t k = 0; k < remains.count; k++)
            add_piece(csg, &out, remains.items[k]);
    }
    arena_rewind(csg->scratch, mark);
    return out;
}

double carve_volume(Csg *csg, PieceList pieces)
{
    ArenaMark mark = arena_mark(csg->scratch);
    const BoxTree *index = pieces_index(csg->scratch, pieces);
    double volume = 0;
    for (size_t i = 0; i < pieces.count && !csg_is_spent(csg); i++) {
        ScratchCsg trial;
        PieceList remains = {0};
        find_remains(trial_open(&trial, csg), pieces, index, i, &remains);
        for (size_t k = 0; k < remains.count; k++)
            volume += piece_volume(&remains.items[k]);
        trial_close(&trial);
    }
    arena_rewind(csg->scratch, mark);
    return volume;
}

/* Appends the part's pieces outside, unless none of it is inside. `skipped` lies in its plane. */
static bool hide_part(Arena *arena, Winding part, const Piece *piece, const Facet *skipped,
                      WindingList *out)
{
    size_t before = out->count;
    for (uint32_t i = 0; i < piece->count && part.count; i++) {
        Winding front;
        if (&piece->facets[i] == skipped)
            continue;
        winding_split(arena, part, piece->facets[i].plane, PIECE_EPSILON, &front, &part);
        if (front.count)
            LIST_PUSH(arena, out, front);
    }
    out->count = part.count ? out->count : before;
    return part.count > 0;
}

void carve_hide(Csg *csg, WindingList *parts, const Facet *facet, const Piece *piece,
                bool wins_ties)
{
    const Facet *flush = NULL;
    csg->work.steps += piece->count;
    for (const Facet *side = piece->facets; side < piece->facets + piece->count; side++) {
        if (facets_are_flush(facet, side, -1) || (wins_ties && facets_are_flush(facet, side, 1)))
            flush = side;
        else if (!(winding_side(facet->winding, side->plane, 10 * PIECE_EPSILON) & SIDE_BACK))
            return;
    }
    csg->work.steps += (uint64_t)piece->count * parts->count;
    for (size_t i = parts->count; i-- > 0;)
        if (hide_part(csg->arena, parts->items[i], piece, flush, parts))
            parts->items[i] = parts->items[--parts->count];
}
