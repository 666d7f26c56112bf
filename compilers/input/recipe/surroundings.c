#include "compilers/input/recipe/surroundings.h"

#include "compilers/core/model/target.h"

/* In units. */
enum {
    GRID = 64,
    SHELL = 16,
    LEAST_VIEW = 192,
    MOST_VIEW = 1024,
    ELBOW_ROOM = 128,
    HEADROOM = 256,
    EYE_HEIGHT = 64
};

/* In degrees. Any higher, and a picture of 16 by 9 would lose the building's foot. */
enum { MOST_LOOK_UP = 24 };

typedef struct {
    const Site *site;
    const Building *building;
    MapEntityList *entities;
    Box bounds;  /* of the building */
    Box inside;  /* of the sky, standing on the ground */
    double view; /* the distance from which it is first seen */
} Surroundings;

static Vec3 whole(Vec3 point)
{
    return vec3(round(point.x) + 0.0, round(point.y) + 0.0, round(point.z) + 0.0);
}

/* `keys` are pairs, and end with NULL. */
static void add_entity(const Surroundings *surroundings, Place place, const char *class_name,
                       Vec3 origin, const char *const *keys)
{
    Arena *arena = surroundings->site->map->arena;
    MapEntity entity = {.place = place};
    pairs_set(arena, &entity.keys.pairs, "classname", class_name);
    pairs_set_vector(arena, &entity.keys.pairs, "origin", origin);
    for (; *keys; keys += 2)
        pairs_set(arena, &entity.keys.pairs, keys[0], keys[1]);
    LIST_PUSH(arena, surroundings->entities, entity);
}

/* A building that fits the target gets less ground, sooner than an error. */
static Box inside_of_sky(const Surroundings *surroundings)
{
    const Options *options = surroundings->site->findings->job->options;
    double edge = target_rules((Target)options->target)->most_coordinate - SHELL;
    Box inside = box_grown(surroundings->bounds, surroundings->view + ELBOW_ROOM);
    inside.maxs.z = surroundings->bounds.maxs.z + HEADROOM;
    for (int axis = 0; axis < 3; axis++) {
        inside.mins.at[axis] = floor(inside.mins.at[axis] / GRID) * GRID;
        inside.maxs.at[axis] = ceil(inside.maxs.at[axis] / GRID) * GRID;
        if (box_holds(box_grown((Box){0}, edge - GRID), surroundings->bounds.mins))
            inside.mins.at[axis] = larger(inside.mins.at[axis], -edge);
        if (box_holds(box_grown((Box){0}, edge - GRID), surroundings->bounds.maxs))
            inside.maxs.at[axis] = smaller(inside.maxs.at[axis], edge);
    }
    inside.mins.z = surroundings->bounds.mins.z;
    return inside;
}

static void add_shell(const Surroundings *surroundings)
{
    enum { BOTTOM = 4 };
    for (int side = 0; side < 6; side++) {
        int axis = side / 2;
        Box wall = surroundings->inside;
        wall.mins.at[axis] =
            side % 2 ? surroundings->inside.maxs.at[axis] : wall.mins.at[axis] - SHELL;
        wall.maxs.at[axis] = wall.mins.at[axis] + SHELL;
        for (int earlier = 0; earlier < axis; earlier++) {
            wall.mins.at[earlier] -= SHELL;
            wall.maxs.at[earlier] += SHELL;
        }
        brushes_add_box(surroundings->site, wall, side == BOTTOM ? "dev/floor" : "tools/skybox");
    }
}

/* Of the bounds, as box_side numbers them: the one nearest the lowest portal that stands upright,
 * which is taken for the front door. Without one it is +X, the recipe's +Z. */
static int front_side(const Surroundings *surroundings)
{
    double best = INFINITY;
    int front = 1;
    for (size_t i = 0; i < surroundings->building->doorways.count; i++) {
        const Opening *opening = &surroundings->building->doorways.items[i].opening;
        Box box = winding_bounds((Winding){opening->corners, 4});
        Vec3 centre = site_point(surroundings->site, box_centre(box));
        Vec3 normal = site_direction(surroundings->site, opening->normal);
        for (int side = 3; side >= 0; side--) {
            Plane plane = box_side(surroundings->bounds, side);
            double cost = round(4 * box.mins.y * UNITS_PER_METRE - plane_height(plane, centre));
            if (fabs(vec3_dot(normal, plane.normal)) > 0.7 && cost < best) {
                best = cost;
                front = side;
            }
        }
    }
    return front;
}

/* Halfway between the foot of the front and its top, so that both are in sight. Up is negative. */
static int pitch_to_face(const Surroundings *surroundings)
{
    double top = atan2(box_size(surroundings->bounds).z - EYE_HEIGHT, surroundings->view);
    double foot = atan2(-EYE_HEIGHT, surroundings->view);
    return -(int)round(clamp((top + foot) / 2 * 180 / M_PI, 0, MOST_LOOK_UP));
}

/* The player stands before the front and a little aside, with the sun over one shoulder. */
static void add_spawn_and_sun(const Surroundings *surroundings)
{
    Arena *arena = surroundings->site->map->arena;
    Vec3 out = box_side(surroundings->bounds, front_side(surroundings)).normal;
    Vec3 centre = box_centre(surroundings->bounds);
    double away = box_reach(surroundings->bounds, out) + surroundings->view;
    Vec3 spawn = vec3_along(vec3_along(centre, out, away), vec3(-out.y, out.x, 0),
                            smaller(away / 3, surroundings->view));
    for (int axis = 0; axis < 2; axis++)
        spawn.at[axis] = clamp(spawn.at[axis], surroundings->inside.mins.at[axis] + GRID / 2.0,
                               surroundings->inside.maxs.at[axis] - GRID / 2.0);
    spawn.z = ceil(surroundings->inside.mins.z) + 1;
    int yaw = (int)round(atan2(centre.y - spawn.y, centre.x - spawn.x) * 180 / M_PI + 360) % 360;
    Place place = surroundings->site->entity->place;
    const char *angles = arena_printf(arena, "%d %d 0", pitch_to_face(surroundings), yaw);
    add_entity(surroundings, place, "info_player_start", whole(spawn),
               (const char *[]){"angles", angles, NULL});
    centre.z = surroundings->inside.maxs.z - GRID / 2.0;
    add_entity(surroundings, place, "light_environment", whole(centre),
               (const char *[]){"angles", arena_printf(arena, "0 %d 0", (yaw + 305) % 360), "pitch",
                                "-45", "_light", "255 240 214 280", "_ambient", "170 185 220 12",
                                "_sky", "170 195 255 120", NULL});
}

static bool is_open(const Surroundings *surroundings, const BoxTree *index, PieceList pieces,
                    Vec3 point)
{
    enum { CLEARANCE_CENTIMETRES = 10 };
    Csg *csg = surroundings->building->csg;
    Box box = box_grown((Box){point, point}, CLEARANCE_CENTIMETRES / 100.0);
    Piece probe = piece_of_box(csg, box, 0);
    IndexList near = box_tree_search(index, csg->arena, box);
    for (size_t i = 0; i < near.count; i++)
        if (pieces_touch(csg, &probe, &pieces.items[near.items[i]], 0))
            return false;
    return box_holds(box_grown(surroundings->inside, -1), site_point(surroundings->site, point));
}

/* A lamp falls to half its strength at the room's corners, so rooms of any size are lit alike. */
static void add_lamp(const Surroundings *surroundings, const BoxTree *index, PieceList pieces,
                     const RecipeRoom *room)
{
    static const double SHARES[] = {0.5, 0.35, 0.65, 0.2, 0.8};
    enum { COUNT = COUNT_OF(SHARES) };
    Transform transform = pose_transform(room->pose);
    double reach = larger(vec3_length(room->size) / 2 * UNITS_PER_METRE, 1);
    for (int i = 0; i < COUNT * COUNT; i++) {
        Vec3 point =
            transform_point(&transform, vec3(room->size.x * SHARES[i % COUNT], room->size.y * 0.65,
                                             room->size.z * SHARES[i / COUNT]));
        if (!is_open(surroundings, index, pieces, point))
            continue;
        const char *fading =
            arena_printf(surroundings->site->map->arena, "%.3g", 1e4 / (reach * reach));
        add_entity(surroundings, site_place(surroundings->site, room->at), "light",
                   whole(site_point(surroundings->site, point)),
                   (const char *[]){"_light", "255 232 200 260", "_constant_attn", "1",
                                    "_quadratic_attn", fading, NULL});
        return;
    }
}

void surroundings_add(const Site *site, const Building *building, MapEntityList *entities)
{
    Box bounds = box_is_empty(building->bounds) ? (Box){0} : building->bounds;
    Surroundings surroundings = {
        site, building, entities,
        (Box){site_point(site, bounds.mins), site_point(site, bounds.maxs)}};
    Vec3 size = box_size(surroundings.bounds);
    surroundings.view =
        clamp(larger(1.15 * size.z, 0.75 * larger(size.x, size.y)), LEAST_VIEW, MOST_VIEW);
    surroundings.inside = inside_of_sky(&surroundings);
    add_shell(&surroundings);
    add_spawn_and_sun(&surroundings);
    if (!building->recipe->rooms.count)
        return;
    IndexList owners;
    PieceList pieces = building_pieces(building, building->csg->arena, &owners);
    const BoxTree *index = pieces_index(building->csg->arena, pieces);
    for (size_t i = 0; i < building->recipe->rooms.count; i++)
        add_lamp(&surroundings, index, pieces, &building->recipe->rooms.items[i]);
}
