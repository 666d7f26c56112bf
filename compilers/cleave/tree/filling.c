#include "compilers/cleave/tree/filling.h"

#include "compilers/cleave/tree/csg.h"

/* Sky that the level never sees is just more wall. */
static bool is_seen_sky(const Solid *solid)
{
    for (uint32_t i = 0; i < solid->side_count && (solid->contents & CONTENTS_SKY); i++)
        if (solid->sides[i].faces_inside)
            return true;
    return false;
}

static uint32_t leaf_contents(const Solid *solid)
{
    uint32_t hard = MASK_SOLID | (solid->model ? CONTENTS_TRIGGER | CONTENTS_LADDER : 0);
    if (solid->passes_points)
        return 0;
    if (solid->contents & hard)
        return CONTENTS_SOLID
               | (solid->rank < RANK_WALL && !solid->model ? CONTENTS_SEE_THROUGH : 0);
    return solid->contents & (MASK_LIQUID | CONTENTS_LAVA | MASK_CURRENT);
}

static int strength_of(uint32_t contents)
{
    return contents == CONTENTS_SOLID  ? 6
           : contents & CONTENTS_SOLID ? 5
           : contents & CONTENTS_LAVA  ? 4
           : contents & CONTENTS_SLIME ? 3
           : contents & MASK_CURRENT   ? 2
                                       : contents != 0;
}

static Winding part_within(const Scene *scene, Arena *arena, Winding winding, const Solid *solid)
{
    for (uint32_t i = 0; i < solid->side_count && winding.count; i++)
        winding_split(arena, winding, scene_plane(scene, solid->sides[i].plane), CONTACT_EPSILON,
                      NULL, &winding);
    return winding;
}

/* Where it overlaps sky, the leaf is solid. */
static bool is_wall(const Solid *solid)
{
    return !solid->model && solid->rank >= RANK_WALL && !(solid->contents & CONTENTS_SKY);
}

/* Its own sides, and those of the walls that reach into it. */
static void add_sky_bounds(const Scene *scene, Arena *arena, uint32_t index, FacetList *out)
{
    const Solid *sky = &scene->solids.items[index];
    for (const SolidSide *side = sky->sides; side < sky->sides + sky->side_count; side++)
        LIST_PUSH(arena, out, (Facet){side->winding, side->plane});
    IndexList near = csg_neighbours(scene, arena, index);
    for (size_t i = 0; i < near.count; i++) {
        const Solid *wall = &scene->solids.items[near.items[i]];
        for (uint32_t k = 0; k < wall->side_count && is_wall(wall); k++) {
            Winding part = part_within(scene, arena, wall->sides[k].winding, sky);
            if (part.count)
                LIST_PUSH(arena, out, (Facet){part, wall->sides[k].plane});
        }
    }
}

static void add_undrawn_side(const Scene *scene, const Space *space, Arena *arena, uint32_t index,
                             uint32_t side, FacetList *out)
{
    const Solid *solid = &scene->solids.items[index];
    uint32_t plane = solid->sides[side].plane;
    WindingList parts =
        csg_visible_parts(scene, arena, index, side, csg_neighbours(scene, arena, index));
    for (size_t i = 0; i < parts.count; i++)
        if (solid->model
            || tree_faces(&space->tree, space->open, arena, parts.items[i],
                          scene_plane(scene, plane).normal))
            LIST_PUSH(arena, out, (Facet){parts.items[i], plane});
}

void filling_add_bounds(const Scene *scene, const Space *space, Arena *arena, uint32_t index,
                        FacetList *out)
{
    const Solid *solid = &scene->solids.items[index];
    if (is_seen_sky(solid))
        add_sky_bounds(scene, arena, index, out);
    if (solid->structural || !leaf_contents(solid))
        return;
    for (uint32_t i = 0; i < solid->side_count; i++) {
        const SolidSide *side = &solid->sides[i];
        /* No face parts a current from the water around it. */
        if (solid->contents & MASK_CURRENT)
            LIST_PUSH(arena, out, (Facet){side->winding, side->plane});
        else if (side->flags & SURFACE_NODRAW)
            add_undrawn_side(scene, space, arena, index, i, out);
    }
}

static uint32_t filling_of_wall(const Scene *scene, IndexList near, const Cell *cell)
{
    uint32_t contents = CONTENTS_SOLID;
    for (size_t i = 0; i < near.count; i++) {
        const Solid *solid = &scene->solids.items[near.items[i]];
        if (!(solid->structural || is_wall(solid))
            || !solid_holds(scene, solid, cell->centre, cell->margin))
            continue;
        if (is_wall(solid))
            return CONTENTS_SOLID;
        contents |= is_seen_sky(solid) ? CONTENTS_SKY : 0;
    }
    return contents;
}

uint32_t filling_of(const Scene *scene, Arena *scratch, uint32_t model, const Cell *cell,
                    bool in_wall)
{
    if (box_is_empty(cell->bounds))
        return CONTENTS_SOLID;
    IndexList near = scene_solids_near(scene, scratch, cell->centre);
    if (in_wall)
        return filling_of_wall(scene, near, cell);
    uint32_t contents = 0;
    for (size_t i = 0; i < near.count; i++) {
        const Solid *solid = &scene->solids.items[near.items[i]];
        if (solid->model == model && !solid->structural
            && strength_of(leaf_contents(solid)) > strength_of(contents)
            && solid_holds(scene, solid, cell->centre, cell->margin))
            contents = leaf_contents(solid);
    }
    return contents;
}
