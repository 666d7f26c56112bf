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
} Grounds;

static Vec3 whole(Vec3 point)
{
    return vec3(round(point.x) + 0.0, round(point.y) + 0.0, round(point.z) + 0.0);
}

/* `keys` are pairs, and end with NULL. */
static void add_entity(const Grounds *grounds, Place place, const char *class_name, Vec3 origin,
                       const char *const *keys)
{
    Arena *arena = grounds->site->map->arena;
    MapEntity entity = {.place = place};
    pairs_set(arena, &entity.keys.pairs, "classname", class_name);
    pairs_set_vector(arena, &entity.keys.pairs, "origin", origin);
    for (; *keys; keys += 2)
        pairs_set(arena, &entity.keys.pairs, keys[0], keys[1]);
    LIST_PUSH(arena, grounds->entities, entity);
}

/* A building that fits the target gets less ground, sooner than an error. */
static Box inside_of_sky(const Grounds *grounds)
{
    const Options *options = grounds->site->findings->job->options;
    double edge = target_rules((Target)options->target)->most_coordinate - SHELL;
    Box inside = box_grown(grounds->bounds, grounds->view + ELBOW_ROOM);
    inside.maxs.z = grounds->bounds.maxs.z + HEADROOM;
    for (int axis = 0; axis < 3; axis++) {
        inside.mins.at[axis] = floor(inside.mins.at[axis] / GRID) * GRID;
        inside.maxs.at[axis] = ceil(inside.maxs.at[axis] / GRID) * GRID;
        if (box_holds(box_grown((Box){0}, edge - GRID), grounds->bounds.mins))
            inside.mins.at[axis] = larger(inside.mins.at[axis], -edge);
        if (box_holds(box_grown((Box){0}, edge - GRID), grounds->bounds.maxs))
            inside.maxs.at[axis] = smaller(inside.maxs.at[axis], edge);
    }
    inside.mins.z = grounds->bounds.mins.z;
    return inside;
}

static void add_shell(const Grounds *grounds)
{
    enum { BOTTOM = 4 };
    for (int side = 0; side < 6; side++) {
        int axis = side / 2;
        Box wall = grounds->inside;
        wall.mins.at[axis] = side % 2 ? grounds->inside.maxs.at[axis] : wall.mins.at[axis] - SHELL;
        wall.maxs.at[axis] = wall.mins.at[axis] + SHELL;
        for (int earlier = 0; earlier < axis; earlier++) {
            wall.mins.at[earlier] -= SHELL;
            wall.maxs.at[earlier] += SHELL;
        }
        brushes_add_box(grounds->site, wall, side == BOTTOM ? "dev/floor" : "tools/skybox");
    }
}

/* Of the bounds, as box_side numbers them: the one nearest the lowest portal that stands upright,
 * which is taken for the front door. Without one it is +X, the recipe's +Z. */
static int front_side(const Grounds *grounds)
{
    double best = INFINITY;
    int front = 1;
    for (size_t i = 0; i < grounds->building->doorways.count; i++) {
        const Opening *opening = &grounds->building->doorways.items[i].opening;
        Box box = winding_bounds((Winding){opening->corners, 4});
        Vec3 centre = site_point(grounds->site, box_centre(box));
        Vec3 normal = site_direction(grounds->site, opening->normal);
        for (int side = 3; side >= 0; side--) {
            Plane plane = box_side(grounds->bounds, side);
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
static int pitch_to_face(const Grounds *grounds)
{
    double top = atan2(box_size(grounds->bounds).z - EYE_HEIGHT, grounds->view);
    double foot = atan2(-EYE_HEIGHT, grounds->view);
    return -(int)round(clamp((top + foot) / 2 * 180 / M_PI, 0, MOST_LOOK_UP));
}

/* The player stands before the front and a little aside, with the sun over one shoulder. */
static void add_spawn_and_sun(const Grounds *grounds)
{
    Arena *arena = grounds->site->map->arena;
    Vec3 out = box_side(grounds->bounds, front_side(grounds)).normal;
    Vec3 centre = box_centre(grounds->bounds);
    double away = box_reach(grounds->bounds, out) + grounds->view;
    Vec3 spawn = vec3_along(vec3_along(centre, out, away), vec3(-out.y, out.x, 0),
                            smaller(away / 3, grounds->view));
    for (int axis = 0; axis < 2; axis++)
        spawn.at[axis] = clamp(spawn.at[axis], grounds->inside.mins.at[axis] + GRID / 2.0,
                               grounds->inside.maxs.at[axis] - GRID / 2.0);
    spawn.z = ceil(grounds->inside.mins.z) + 1;
    int yaw = (int)round(atan2(centre.y - spawn.y, centre.x - spawn.x) * 180 / M_PI + 360) % 360;
    Place place = grounds->site->entity->place;
    const char *angles = arena_printf(arena, "%d %d 0", pitch_to_face(grounds), yaw);
    add_entity(grounds, place, "info_player_start", whole(spawn),
               (const char *[]){"angles", angles, NULL});
    centre.z = grounds->inside.maxs.z - GRID / 2.0;
    add_entity(grounds, place, "light_environment", whole(centre),
               (const char *[]){"angles", arena_printf(arena, "0 %d 0", (yaw + 305) % 360), "pitch",
                                "-45", "_light", "255 240 214 280", "_ambient", "170 185 220 12",
                                "_sky", "170 195 255 120", NULL});
}

static bool is_open(const Grounds *grounds, const BoxTree *index, PieceList pieces, Vec3 point)
{
    enum { CLEARANCE_CENTIMETRES = 10 };
    Workshop *shop = grounds->building->shop;
    Box box = box_grown((Box){point, point}, CLEARANCE_CENTIMETRES / 100.0);
    Piece probe = piece_of_box(shop, box, 0);
    IndexList near = box_tree_search(index, shop->arena, box);
    for (size_t i = 0; i < near.count; i++)
        if (pieces_touch(shop, &probe, &pieces.items[near.items[i]], 0))
            return false;
    return box_holds(box_grown(grounds->inside, -1), site_point(grounds->site, point));
}

/* A lamp falls to half its strength at the room's corners, so rooms of any size are lit alike. */
static void add_lamp(const Grounds *grounds, const BoxTree *index, PieceList pieces,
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
        if (!is_open(grounds, index, pieces, point))
            continue;
        const char *fading = arena_printf(grounds->site->map->arena, "%.3g", 1e4 / (reach * reach));
        add_entity(grounds, site_place(grounds->site, room->at), "light",
                   whole(site_point(grounds->site, point)),
                   (const char *[]){"_light", "255 232 200 260", "_constant_attn", "1",
                                    "_quadratic_attn", fading, NULL});
        return;
    }
}

void surroundings_add(const Site *site, const Building *building, MapEntityList *entities)
{
    Box bounds = box_is_empty(building->bounds) ? (Box){0} : building->bounds;
    Grounds grounds = {site, building, entities,
                       (Box){site_point(site, bounds.mins), site_point(site, bounds.maxs)}};
    Vec3 size = box_size(grounds.bounds);
    grounds.view =
        clamp(larger(1.15 * size.z, 0.75 * larger(size.x, size.y)), LEAST_VIEW, MOST_VIEW);
    grounds.inside = inside_of_sky(&grounds);
    add_shell(&grounds);
    add_spawn_and_sun(&grounds);
    if (!building->recipe->rooms.count)
        return;
    IndexList owners;
    PieceList pieces = building_pieces(building, building->shop->arena, &owners);
    const BoxTree *index = pieces_index(building->shop->arena, pieces);
    for (size_t i = 0; i < building->recipe->rooms.count; i++)
        add_lamp(&grounds, index, pieces, &building->recipe->rooms.items[i]);
}
