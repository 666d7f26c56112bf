#include "compilers/input/recipe/building.h"

#include "contract/map_limits.h"

/* What a part costs each instance of it. */
typedef struct {
    Body *bodies; /* one for each element; NULL for a part that no instance uses */
    double brushes, sides;
} PartCost;

static bool check_segments(const RonDocument *document, const Geometry *node)
{
    bool is_round = node->kind == SHAPE_CYLINDER || node->kind == SHAPE_REVOLVE;
    if (is_round && node->count > RECIPE_MOST_SEGMENTS)
        return recipe_refuse_size(document, node->at, "it has %u segments, and the limit is %d",
                                  node->count, RECIPE_MOST_SEGMENTS);
    for (size_t i = 0; i < node->children.count; i++)
        if (!check_segments(document, &node->children.items[i]))
            return false;
    return true;
}

/* `total` is of all that has been checked. */
static bool check_expansion(const RonDocument *document, const Geometry *root, double *total)
{
    *total += root->triangles;
    if (!check_segments(document, root))
        return false;
    if (root->triangles > RECIPE_MOST_TRIANGLES)
        return recipe_refuse_size(document, root->at,
                                  "it would expand to %.10g triangles, and the limit is %d",
                                  root->triangles, RECIPE_MOST_TRIANGLES);
    return *total <= RECIPE_MOST_FACETS_MADE
           || recipe_refuse_size(document, root->at,
                                 "with this, the shapes would expand to %.10g triangles in all, "
                                 "and the limit is %d",
                                 *total, RECIPE_MOST_FACETS_MADE);
}

static bool check_totals(const Recipe *recipe, const PartCost *costs, size_t brushes_before)
{
    double brushes = (double)brushes_before, sides = 0;
    for (size_t i = 0; i < recipe->instances.count; i++) {
        brushes += costs[recipe->instances.items[i].part].brushes;
        sides += costs[recipe->instances.items[i].part].sides;
    }
    const Ron *at = ron_field(recipe->document.root, "instances");
    if (brushes > MAP_MOST_BRUSHES)
        return recipe_refuse_size(&recipe->document, at,
                                  "they would make at least %.10g brushes, and the limit is %d",
                                  brushes, MAP_MOST_BRUSHES);
    return sides <= RECIPE_MOST_SIDES
           || recipe_refuse_size(&recipe->document, at,
                                 "their brushes would have %.10g sides, and the limit is %d", sides,
                                 RECIPE_MOST_SIDES);
}

/* From the counts alone, so that a few lines which stand for billions cost nothing. */
static bool estimate(Arena *arena, const Recipe *recipe, PartCost *costs)
{
    double triangles = 0;
    for (size_t i = 0; i < recipe->instances.count; i++) {
        const Part *part = &recipe->parts.items[recipe->instances.items[i].part];
        PartCost *cost = &costs[recipe->instances.items[i].part];
        if (cost->bodies)
            continue;
        cost->bodies = NEW(arena, Body, part->elements.count);
        for (size_t k = 0; k < part->elements.count; k++) {
            if (!check_expansion(&recipe->document, &part->elements.items[k].geometry, &triangles))
                return false;
            cost->brushes += part->elements.items[k].geometry.brushes;
        }
    }
    for (size_t i = 0; i < recipe->hits.count; i++)
        if (!check_expansion(&recipe->log, &recipe->hits.items[i].solid, &triangles))
            return false;
    return true;
}

static bool fill_cost(Csg *csg, const Recipe *recipe, const Part *part, PartCost *cost)
{
    cost->brushes = 0;
    for (size_t i = 0; cost->bodies && i < part->elements.count; i++) {
        Body *body = &cost->bodies[i];
        if (!evaluate(csg, &recipe->document, &part->elements.items[i].geometry, body))
            return false;
        cost->brushes += (double)body->pieces.count;
        for (size_t k = 0; k < body->pieces.count; k++)
            cost->sides += body->pieces.items[k].count;
    }
    return true;
}

static void place_instance(Building *building, const Instance *instance, const PartCost *cost)
{
    Csg *csg = building->csg;
    const Part *part = &building->recipe->parts.items[instance->part];
    for (size_t i = 0; i < part->elements.count; i++) {
        const Body *body = &cost->bodies[i];
        Member *member = &building->members.items[building->members.count++];
        *member =
            (Member){instance, &part->elements.items[i], body, pose_transform(instance->pose)};
        member->pieces.capacity = body->pieces.count;
        member->pieces.items = arena_take(csg->arena, body->pieces.count, sizeof(Piece));
        pieces_add_moved(csg, &member->pieces, body->pieces, &member->transform);
        building->bounds = box_union(building->bounds, pieces_bounds(member->pieces));
        for (size_t k = 0; k < body->openings.count; k++)
            LIST_PUSH(
                csg->arena, &building->doorways,
                (Doorway){member, opening_moved(body->openings.items[k], &member->transform)});
    }
}

bool building_raise(Csg *csg, const Recipe *recipe, size_t brushes_before, Building *out)
{
    *out = (Building){recipe, csg, .bounds = box_empty(),
                      .is_damaged = NEW(csg->arena, bool, recipe->groups.count)};
    PartCost *costs = NEW(csg->arena, PartCost, recipe->parts.count);
    if (!estimate(csg->arena, recipe, costs) || !check_totals(recipe, costs, brushes_before))
        return false;
    for (size_t i = 0; i < recipe->parts.count; i++)
        if (!fill_cost(csg, recipe, &recipe->parts.items[i], &costs[i]))
            return false;
    if (!check_totals(recipe, costs, brushes_before))
        return false;
    size_t members = 0;
    for (size_t i = 0; i < recipe->instances.count; i++)
        members += recipe->parts.items[recipe->instances.items[i].part].elements.count;
    LIST_RESERVE(csg->arena, &out->members, members); /* doorways point into it */
    for (size_t i = 0; i < recipe->instances.count; i++)
        place_instance(out, &recipe->instances.items[i], &costs[recipe->instances.items[i].part]);
    return evaluate_may_go_on(csg, &recipe->document,
                              ron_field(recipe->document.root, "instances"));
}

PieceList building_pieces(const Building *building, Arena *arena, IndexList *owners)
{
    PieceList all = {0};
    size_t count = 0;
    for (size_t i = 0; i < building->members.count; i++)
        count += building->members.items[i].pieces.count;
    *owners = (IndexList){0};
    LIST_RESERVE(arena, &all, count);
    LIST_RESERVE(arena, owners, count);
    for (uint32_t i = 0; i < building->members.count; i++) {
        for (size_t k = 0; k < building->members.items[i].pieces.count; k++) {
            LIST_PUSH(arena, &all, building->members.items[i].pieces.items[k]);
            LIST_PUSH(arena, owners, i);
        }
    }
    return all;
}

const Binding *building_binding(const Building *building, const Member *member, const Facet *facet)
{
    return facet->slot & SLOT_OF_HIT
               ? &building->recipe->hits.items[facet->slot & ~SLOT_OF_HIT].binding
               : &member->instance->bindings[facet->slot];
}
