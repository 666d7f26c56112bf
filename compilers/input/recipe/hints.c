#include "compilers/input/recipe/hints.h"

/* Traces, and the engine's collision, go through all the brushes of a leaf. */
enum { MOST_DETAIL_IN_A_BLOCK = 400 };

/* In metres. */
static const double DEPTH = 0.05, LEAST_BLOCK = 2;

typedef struct {
    const Building *building;
    Csg *csg;
    HintList hints;
} HintBuilder;

/* The corners run anticlockwise about the normal. */
static void add_hint(HintBuilder *builder, const Member *member, const Vec3 corners[4], Vec3 normal)
{
    double distance = vec3_dot(normal, corners[0]);
    Facet sides[6] = {{{normal, distance}}, {plane_flipped((Plane){normal, distance - DEPTH})}};
    for (int i = 0; i < 4; i++) {
        Vec3 outward = vec3_unit(vec3_cross(vec3_sub(corners[(i + 1) % 4], corners[i]), normal));
        sides[2 + i].plane = (Plane){outward, vec3_dot(outward, corners[i])};
    }
    Piece slab = piece_of_sides(builder->csg, sides, 6, winding_bounds((Winding){corners, 4}));
    if (slab.count == 6)
        LIST_PUSH(builder->csg->arena, &builder->hints, (Hint){member, slab});
}

static void hint_portals(HintBuilder *builder)
{
    const Building *building = builder->building;
    NameSet listed = {0};
    for (size_t i = 0; i < building->recipe->rooms.count; i++)
        for (const Ron *name = ron_first(ron_field(building->recipe->rooms.items[i].at, "portals"));
             name; name = name->next)
            name_set_add(builder->csg->arena, &listed, name->text);
    for (size_t i = 0; i < building->doorways.count; i++) {
        const Doorway *doorway = &building->doorways.items[i];
        uint32_t unused;
        if (name_set_find(&listed, doorway->opening.cutter->portal, &unused))
            add_hint(builder, doorway->member, doorway->opening.corners, doorway->opening.normal);
    }
}

/* Halves the block while too many of the centres lie in it. Reorders them. */
static void hint_blocks(HintBuilder *builder, Box block, Vec3 *centres, size_t count)
{
    int axis = vec3_major_axis(box_size(block));
    if (count <= MOST_DETAIL_IN_A_BLOCK || box_size(block).at[axis] < 2 * LEAST_BLOCK)
        return;
    Opening cut = opening_across(block, axis);
    add_hint(builder, builder->building->members.items, cut.corners, cut.normal);
    double middle = cut.corners[0].at[axis];
    size_t below = 0;
    for (size_t i = 0; i < count; i++) {
        Vec3 centre = centres[i];
        if (centre.at[axis] < middle) {
            centres[i] = centres[below];
            centres[below++] = centre;
        }
    }
    Box low = block, high = block;
    low.maxs.at[axis] = high.mins.at[axis] = middle;
    hint_blocks(builder, low, centres, below);
    hint_blocks(builder, high, centres + below, count - below);
}

HintList hints_find(const Building *building, bool has_structure)
{
    HintBuilder builder = {building, building->csg};
    if (has_structure)
        hint_portals(&builder);
    PointList centres = {0};
    for (size_t i = 0; i < building->members.count; i++) {
        PieceList pieces = building->members.items[i].pieces;
        for (size_t k = 0; k < pieces.count; k++)
            if (pieces.items[k].is_detail || !has_structure)
                LIST_PUSH(builder.csg->arena, &centres, box_centre(pieces.items[k].bounds));
    }
    hint_blocks(&builder, building->bounds, centres.items, centres.count);
    return builder.hints;
}
