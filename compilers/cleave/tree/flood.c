#include "compilers/cleave/tree/flood.h"

bool flood_passes(const Space *space, const LeafPortal *portal)
{
    return (portal->leaves[0] == OUTSIDE || space->open[portal->leaves[0]])
           && space->open[portal->leaves[1]]
           && winding_width(portal->winding) > CONTACT_EPSILON / 2;
}

static void spread(const Space *space, uint32_t *stack, bool *reached, uint32_t start)
{
    if (reached[start])
        return;
    reached[start] = true;
    stack[0] = start;
    for (size_t count = 1; count;) {
        uint32_t leaf = stack[--count];
        for (uint32_t i = space->first_portal[leaf]; i < space->first_portal[leaf + 1]; i++) {
            const LeafPortal *portal = &space->portals.items[space->leaf_portals[i]];
            uint32_t next = portal_beyond(portal, leaf);
            if (next != OUTSIDE && !reached[next] && flood_passes(space, portal)) {
                reached[next] = true;
                stack[count++] = next;
            }
        }
    }
}

/* An entity often lies exactly on a wall or floor. It then belongs to the level if the level is
 * beside it. With only the void beside it, it is `doubtful`. */
static uint32_t leaf_of_seed(const Space *space, const bool *outside, Vec3 origin, bool *doubtful)
{
    uint32_t found = tree_leaf_at(&space->tree, origin);
    *doubtful = false;
    for (int corner = 0; corner < 8 && (!space->open[found] || outside[found]); corner++) {
        Vec3 step = vec3(corner & 1 ? 1 : -1, corner & 2 ? 1 : -1, corner & 4 ? 1 : -1);
        uint32_t leaf = tree_leaf_at(&space->tree, vec3_along(origin, step, CONTACT_EPSILON / 2));
        found = space->open[leaf] ? leaf : found;
        *doubtful |= !space->open[leaf];
    }
    return space->open[found] ? found : NO_LEAF;
}

Flood flood_space(const Scene *scene, Arena *arena, const Space *space)
{
    uint32_t leaves = space->tree.leaf_count, *stack = arena_take(arena, leaves, sizeof *stack);
    Flood flood = {NEW(arena, bool, leaves), NEW(arena, bool, leaves),
                   NEW(arena, uint32_t, scene->seeds.count)};
    for (size_t i = 0; i < space->portals.count; i++) {
        const LeafPortal *portal = &space->portals.items[i];
        if (portal->leaves[0] == OUTSIDE && flood_passes(space, portal))
            spread(space, stack, flood.outside, portal->leaves[1]);
    }
    bool *excusable = NEW(arena, bool, scene->seeds.count), any_sealed = false;
    for (size_t i = 0; i < scene->seeds.count; i++) {
        const Seed *seed = &scene->seeds.items[i];
        uint32_t leaf = flood.seed_leaves[i] =
            leaf_of_seed(space, flood.outside, seed->origin, &excusable[i]);
        excusable[i] |= seed->may_be_outside;
        any_sealed |= leaf != NO_LEAF && !flood.outside[leaf];
    }
    for (size_t i = 0; i < scene->seeds.count; i++) {
        uint32_t *leaf = &flood.seed_leaves[i];
        if (*leaf != NO_LEAF && flood.outside[*leaf] && excusable[i] && any_sealed)
            *leaf = NO_LEAF;
        if (*leaf == NO_LEAF)
            continue;
        flood.leaking_seeds += flood.outside[*leaf];
        flood.sealed_seeds += !flood.outside[*leaf];
        spread(space, stack, flood.inside, *leaf);
    }
    return flood;
}
