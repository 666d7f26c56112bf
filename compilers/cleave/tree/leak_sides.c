/* The narrowest surface between the entities and the void is usually the hole, and it tells the
 * sides of nearly all walls. But it may lie too far in, at the mouth of a niche, or too far out,
 * between the backs of two rooms. So the walls then pull the leaves before them to one side:
 *
 * - a texture that is more often inside than the others pulls inwards, and otherwise outwards;
 * - a wall with the level behind it pulls outwards, since a wall is there to part the two;
 * - for the same reason, a brush that has the void all around it pulls inwards. */
#include "compilers/cleave/tree/leak_sides.h"

#include "compilers/cleave/tree/leak_cut.h"

/* A pull is a share of the wall's area. All are under 1, or it would pay to wrap any wall in a cut.
 */
typedef struct {
    double by_texture, by_level_behind, by_idle_brush;
} Pulls;

/* Tried in turn, and the gentler first: a strong pull also peels the hole off its rim. */
static const Pulls ROUNDS[] = {{0.25}, {0.25, 0.125}, {0.25, 0.375}, {0.25, 0, 0.75}};

/* A cut that is moved for the walls' sake must make this much more of them part the sides, as a
 * share of its own area. */
static const double LEAST_GAIN = 0.5;

/* A patch of a structural side, with the open leaves before it and behind the solid. */
typedef struct {
    uint32_t before, behind;
    uint32_t solid, texture;
    double area;
} Wall;

typedef struct {
    const Scene *scene;
    Arena *arena;
    const Space *space;
    const Flood *flood;
    double *areas; /* for each portal */
    LIST(Wall) walls;
} Survey;

static uint32_t first_open_leaf(const Space *space, int32_t child, Vec3 from, Vec3 to)
{
    while (child >= 0) {
        const Node *node = &space->tree.nodes[child];
        Plane plane = planes_at(space->tree.planes, node->plane);
        double start = plane_height(plane, from), end = plane_height(plane, to);
        if ((start < 0) != (end < 0)) {
            Vec3 middle = vec3_mix(from, to, start / (start - end));
            uint32_t leaf = first_open_leaf(space, node->children[start < 0], from, middle);
            if (leaf != NO_LEAF)
                return leaf;
            from = middle;
        }
        child = node->children[end < 0];
    }
    return space->open[-1 - child] ? (uint32_t)(-1 - child) : NO_LEAF;
}

/* Names the solid that holds the point, and the texture of its nearest side. */
static bool identify(const Survey *survey, Vec3 point, Wall *wall)
{
    const Scene *scene = survey->scene;
    IndexList near = scene_solids_near(scene, survey->arena, point);
    double highest = -INFINITY;
    for (size_t i = 0; i < near.count; i++) {
        const Solid *solid = &scene->solids.items[near.items[i]];
        if (!solid->structural || !solid_holds(scene, solid, point, 0))
            continue;
        for (const SolidSide *side = solid->sides; side < solid->sides + solid->side_count;
             side++) {
            double height = plane_height(scene_plane(scene, side->plane), point);
            if (height > highest) {
                highest = height;
                wall->solid = near.items[i];
                wall->texture = scene->mappings.items[side->mapping].material;
            }
        }
    }
    return isfinite(highest);
}

/* A hollow that neither the void nor an entity reaches is on no side. */
static bool has_side(const Flood *flood, uint32_t leaf)
{
    return leaf != NO_LEAF && (flood->outside[leaf] || flood->inside[leaf]);
}

/* One for each corner of a portal that has the open leaf `before` on one side only. */
static void add_walls(Survey *survey, const LeafPortal *portal, uint32_t before)
{
    const Space *space = survey->space;
    Winding winding = portal->winding;
    Vec3 inward = vec3_scale(portal->plane.normal, before == portal->leaves[0] ? -1 : 1);
    Vec3 centre = winding_centre(winding);
    double reach = vec3_length(box_size(space->bounds));
    Wall wall = {before, .area = winding_area(winding) / winding.count};
    for (uint32_t k = 0; k < winding.count; k++) {
        Vec3 from =
            vec3_along(vec3_mix(centre, winding.points[k], 0.5), inward, 2.5 * CONTACT_EPSILON);
        wall.behind =
            first_open_leaf(space, space->tree.head, from, vec3_along(from, inward, reach));
        if (has_side(survey->flood, wall.behind) && identify(survey, from, &wall))
            LIST_PUSH(survey->arena, &survey->walls, wall);
    }
}

static void survey_portals(Survey *survey)
{
    const Space *space = survey->space;
    survey->areas = NEW(survey->arena, double, space->portals.count);
    for (size_t i = 0; i < space->portals.count; i++) {
        const LeafPortal *portal = &space->portals.items[i];
        const uint32_t *pair = portal->leaves;
        if (flood_passes(space, portal))
            survey->areas[i] = winding_area(portal->winding);
        else if (pair[0] != OUTSIDE && space->open[pair[0]] != space->open[pair[1]]
                 && has_side(survey->flood, pair[space->open[pair[1]]]))
            add_walls(survey, portal, pair[space->open[pair[1]]]);
    }
}

static void add_pulls_of_walls(const Survey *survey, const bool *in_void, Pulls by, double *pulls)
{
    const Scene *scene = survey->scene;
    double *all = NEW(survey->arena, double, scene->source->textures.count),
           *inner = NEW(survey->arena, double, scene->source->textures.count);
    double area = 0, inner_area = 0;
    bool *is_seen = NEW(survey->arena, bool, scene->solids.count);
    for (size_t i = 0; i < survey->walls.count; i++) {
        Wall wall = survey->walls.items[i];
        all[wall.texture] += wall.area;
        inner[wall.texture] += in_void[wall.before] ? 0 : wall.area;
        area += wall.area;
        inner_area += in_void[wall.before] ? 0 : wall.area;
        is_seen[wall.solid] |= !in_void[wall.before];
    }
    for (size_t i = 0; i < survey->walls.count; i++) {
        Wall wall = survey->walls.items[i];
        if (!survey->flood->outside[wall.before] || !(wall.area > 0))
            continue;
        double share =
            by.by_texture * 2 * (inner[wall.texture] / all[wall.texture] - inner_area / area);
        if (!in_void[wall.behind])
            share -= by.by_level_behind;
        else if (!is_seen[wall.solid])
            share += by.by_idle_brush;
        pulls[wall.before] += share * wall.area;
    }
}

/* Without the `in_void` of an earlier cut, only the entities pull. */
static const bool *cut_again(const Survey *survey, const bool *in_void, Pulls by)
{
    double *pulls = NEW(survey->arena, double, survey->space->tree.leaf_count);
    if (in_void)
        add_pulls_of_walls(survey, in_void, by, pulls);
    for (size_t i = 0; i < survey->scene->seeds.count; i++) {
        uint32_t leaf = survey->flood->seed_leaves[i];
        if (leaf != NO_LEAF && survey->flood->outside[leaf])
            pulls[leaf] = INFINITY;
    }
    return leak_cut_find(survey->arena, survey->space, survey->areas, pulls);
}

/* Pulls are to choose between narrows, and not to dent the cut. So the new one must give more wall
 * a new side than its own area. */
static bool is_better(const Survey *survey, const bool *next, const bool *last, double least_gain)
{
    double moved = 0, gain = 0, area = 0;
    for (size_t i = 0; i < survey->walls.count; i++) {
        Wall wall = survey->walls.items[i];
        if (next[wall.before] == last[wall.before])
            continue;
        moved += wall.area;
        gain +=
            wall.area
            * ((next[wall.before] != next[wall.behind]) - (last[wall.before] != last[wall.behind]));
    }
    for (size_t i = 0; i < survey->space->portals.count; i++) {
        const uint32_t *pair = survey->space->portals.items[i].leaves;
        area += (pair[0] == OUTSIDE || next[pair[0]]) != next[pair[1]] ? survey->areas[i] : 0;
    }
    return moved > area && gain > least_gain * area;
}

const bool *leak_sides_find(const Scene *scene, Arena *arena, const Space *space,
                            const Flood *flood)
{
    Survey survey = {scene, arena, space, flood};
    survey_portals(&survey);
    const bool *in_void = cut_again(&survey, NULL, (Pulls){0});
    for (size_t i = 0; i < COUNT_OF(ROUNDS); i++) {
        const bool *next = cut_again(&survey, in_void, ROUNDS[i]);
        if (is_better(&survey, next, in_void, i ? LEAST_GAIN : -INFINITY))
            in_void = next;
    }
    return in_void;
}
