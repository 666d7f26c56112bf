/* A `_skybox` stores the room round it a second time, enlarged, to be seen through the sky. */
#include "base/text.h"
#include "compilers/cleave/faces/listing.h"
#include "compilers/cleave/targets/quake3_parts.h"
#include "compilers/core/geometry/disjoint_sets.h"
#include "compilers/core/geometry/transform.h"
#include "compilers/core/model/shader_flags.h"
#include "compilers/input/dialects/keys.h"

static const double MOST_SCALE = 1024;

static IndexList faces_of_leaf(const Level *level, const Leaf *leaf)
{
    return (IndexList){level->leaf_faces.items + leaf->faces.first, leaf->faces.count};
}

/* The world's surfaces in the space that is open to the point. */
static IndexList surfaces_round(Arena *arena, const Level *level, const Portals *portals,
                                Vec3 point)
{
    IndexList found = {0};
    int32_t home = level->leaves.items[level_leaf_at(level, point)].cluster;
    if (home == NO_CLUSTER)
        return found;
    uint32_t *parents = sets_create(arena, level->cluster_count);
    for (size_t i = 0; i < portals->portals.count; i++)
        parents[sets_root(parents, portals->portals.items[i].clusters[0])] =
            sets_root(parents, portals->portals.items[i].clusters[1]);
    bool *is_inside = NEW(arena, bool, level->faces.count);
    for (size_t i = 0; i < level->leaves.count; i++) {
        const Leaf *leaf = &level->leaves.items[i];
        if (leaf->cluster == NO_CLUSTER
            || sets_root(parents, (uint32_t)leaf->cluster) != sets_root(parents, (uint32_t)home))
            continue;
        IndexList faces = faces_of_leaf(level, leaf);
        for (size_t k = 0; k < faces.count; k++)
            is_inside[faces.items[k]] = true;
    }
    for (uint32_t i = 0; i < level->models.items[0].faces.count; i++)
        if (is_inside[i] && level->drawings.of_face[i].kind != DRAWING_FLARE)
            LIST_PUSH(arena, &found, i);
    return found;
}

static Transform enlargement_of(Keys keys)
{
    Vec3 scale = key_vector(keys, KEY_SKYBOX_SCALE),
         angles = vec3(0, key_number(keys, KEY_MODEL_YAW), 0);
    for (int axis = 0; axis < 3; axis++)
        scale.at[axis] = clamp(scale.at[axis], 1 / MOST_SCALE, MOST_SCALE);
    key_read_vector(keys, KEY_ANGLES, &angles);
    Transform transform = transform_of(scale, angles, (Vec3){0});
    transform.shift = transform_direction(&transform, vec3_scale(key_vector(keys, KEY_ORIGIN), -1));
    return transform;
}

static Drawing enlarged(Arena *arena, Drawings *drawings, Drawing drawing,
                        const Transform *transform)
{
    uint32_t first = drawing.vertices.first;
    drawing.vertices.first = (uint32_t)drawings->vertices.count;
    for (uint32_t i = 0; i < drawing.vertices.count; i++) {
        DrawVertex vertex = drawings->vertices.items[first + i];
        vertex.position = transform_point(transform, vertex.position);
        vertex.normal = vec3_unit(transform_gradient(transform, vertex.normal));
        LIST_PUSH(arena, &drawings->vertices, vertex);
    }
    drawing.fog = NO_FOG;
    drawing.vectors[2] = vec3_unit(transform_gradient(transform, drawing.vectors[2]));
    if (drawing.kind == DRAWING_PATCH) {
        Box bounds = drawing_bounds(drawings, &drawing);
        drawing.vectors[0] = bounds.mins;
        drawing.vectors[1] = bounds.maxs;
    }
    return drawing;
}

/* The copies become the world's last surfaces. Returns their bounds. */
static Box insert_copies(Arena *arena, Level *level, IndexList originals,
                         const Transform *transform)
{
    size_t place = level->models.items[0].faces.count, count = level->faces.count + originals.count;
    Face *faces = NEW(arena, Face, count);
    Drawing *drawings = NEW(arena, Drawing, count);
    Box bounds = box_empty();
    for (size_t i = 0; i < count; i++) {
        bool is_copy = i >= place && i < place + originals.count;
        size_t from = is_copy ? originals.items[i - place] : i < place ? i : i - originals.count;
        faces[i] = level->faces.items[from];
        drawings[i] = level->drawings.of_face[from];
        if (is_copy) {
            drawings[i] = enlarged(arena, &level->drawings, drawings[i], transform);
            bounds = box_union(bounds, drawing_bounds(&level->drawings, &drawings[i]));
        }
    }
    level->faces.items = faces;
    level->faces.count = level->faces.capacity = count;
    level->drawings.of_face = drawings;
    level->drawings.skybox_originals = originals;
    level->models.items[0].faces.count += (uint32_t)originals.count;
    for (size_t i = 1; i < level->models.count; i++)
        level->models.items[i].faces.first += (uint32_t)originals.count;
    for (size_t i = 0; i < level->leaf_faces.count; i++)
        if (level->leaf_faces.items[i] >= place)
            level->leaf_faces.items[i] += (uint32_t)originals.count;
    return bounds;
}

/* Lists the copies in each leaf below that holds sky, and returns whether there is one. The engine
 * culls by the bounds of leaves and nodes, so those grow. */
static bool list_copies(Arena *arena, Level *level, int32_t child, Box bounds)
{
    if (child >= 0) {
        Node *node = &level->nodes.items[child];
        bool is_in_front = list_copies(arena, level, node->children[0], bounds),
             is_behind = list_copies(arena, level, node->children[1], bounds);
        node->bounds = is_in_front || is_behind ? box_union(node->bounds, bounds) : node->bounds;
        return is_in_front || is_behind;
    }
    Leaf *leaf = &level->leaves.items[-1 - child];
    IndexList own = faces_of_leaf(level, leaf), listed = {0};
    bool holds_sky = false;
    for (size_t i = 0; i < own.count; i++)
        holds_sky |= (level->materials.items[level->faces.items[own.items[i]].mapping].shader_flags
                      & SHADER_SKY)
                     != 0;
    if (!holds_sky)
        return false;
    for (size_t i = 0; i < own.count; i++)
        LIST_PUSH(arena, &listed, own.items[i]);
    for (uint32_t i = drawings_first_copy(&level->drawings, level->models.items[0].faces);
         i < level->models.items[0].faces.count; i++)
        LIST_PUSH(arena, &listed, i);
    leaf->faces = listing_append(arena, &level->leaf_faces, listed);
    leaf->bounds = box_union(leaf->bounds, bounds);
    return true;
}

void quake3_add_skybox(IbspBuilder *builder, const Portals *portals)
{
    const Scene *scene = builder->scene;
    Level *level = builder->level;
    for (size_t i = scene->entities.count; scene->dialect == DIALECT_QUAKE3 && i--;) {
        if (!text_equal_any_case(entity_class(&scene->entities.items[i]), "_skybox"))
            continue;
        Keys keys = keys_in(scene->dialect, &scene->entities.items[i]);
        Vec3 origin = key_vector(keys, KEY_ORIGIN);
        bool is_second = level->drawings.skybox_originals.count > 0;
        IndexList originals =
            is_second ? (IndexList){0} : surfaces_round(scene->arena, level, portals, origin);
        if (!originals.count) {
            job_warn(scene->job, "dropped_entity", origin.at,
                     "Keep one _skybox, in the open space of a sealed room of its own.",
                     "this _skybox is left out, since %s",
                     is_second ? "a later one counts" : "no surface is round it");
            continue;
        }
        Transform transform = enlargement_of(keys);
        list_copies(scene->arena, level, level->models.items[0].head,
                    insert_copies(scene->arena, level, originals, &transform));
    }
}
