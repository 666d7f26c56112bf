/* The shadows of Half-Life's studio models, as triangles for the .ksurf. */
#include "base/text.h"
#include "compilers/cleave/scene/props.h"
#include "compilers/cleave/scene/scene_parts.h"
#include "compilers/formats/image/image.h"
#include "compilers/formats/quake/studio_model.h"
#include "compilers/input/dialects/keys.h"

/* A triangle with holes is halved until its pieces are this short, which is a quarter of a usual
 * luxel. Each piece then stays or goes whole. */
static const double PIECE_UNITS = 4;
enum { MOST_HALVINGS = 8, HOLE = 255 };

/* Holes and refused models yield no triangles, so the limit on those does not bound the work. A
 * step is a corner that is read or a piece that is tried, in any model of the map. */
enum { MOST_STEPS = 8 * MOST_PROP_TRIANGLES };

static bool casts_shadow(Keys keys, const Entity *entity)
{
    return key_is_on(keys, KEY_STUDIO_SHADOW)
           || (text_equal(entity_class(entity), "env_static")
               && !key_is_on(keys, KEY_NO_STATIC_SHADOW));
}

static void add_opaque_parts(Arena *arena, StudioTriangle triangle, int halvings, CornerList *out,
                             size_t *steps)
{
    if (++*steps > MOST_STEPS)
        return;
    int longest = 0;
    double length = 0;
    for (int i = 0; triangle.mask.indices && i < 3; i++) {
        double own = vec3_distance(triangle.corners[i], triangle.corners[(i + 1) % 3]);
        longest = own > length ? i : longest;
        length = larger(length, own);
    }
    if (length > PIECE_UNITS && halvings && out->count < (size_t)3 * MOST_PROP_TRIANGLES) {
        int next = (longest + 1) % 3;
        for (int side = 0; side < 2; side++) {
            StudioTriangle half = triangle;
            int moved = side ? longest : next;
            half.corners[moved] = vec3_mix(triangle.corners[longest], triangle.corners[next], 0.5);
            half.texels[moved] = vec3_mix(triangle.texels[longest], triangle.texels[next], 0.5);
            add_opaque_parts(arena, half, halvings - 1, out, steps);
        }
        return;
    }
    StudioMask mask = triangle.mask;
    Vec3 texel = winding_centre((Winding){triangle.texels, 3});
    if (!mask.indices
        || mask.indices[texel_index(mask.width, mask.height, texel.x, texel.y)] != HOLE)
        for (int i = 0; i < 3; i++)
            LIST_PUSH(arena, out, triangle.corners[i]);
}

static Transform transform_of_entity(Keys keys)
{
    double scale = key_number(keys, KEY_STUDIO_SCALE);
    Vec3 scales = key_vector(keys, KEY_STUDIO_SCALES), angles = key_vector(keys, KEY_ANGLES);
    if (vec3_length(scales) == 0)
        scales = vec3(1, 1, 1);
    angles.x = -angles.x; /* the game draws a model's pitch upward */
    return transform_of(vec3_scale(scales, scale > 0 ? scale : 1), angles,
                        key_vector(keys, KEY_ORIGIN));
}

static bool read_model(Arena *arena, Content *content, Keys keys, StudioTriangleList *out,
                       size_t *steps, Error *err)
{
    const char *path = key_text(keys, KEY_MODEL);
    StudioInput input = {.body = (uint32_t)key_integer(keys, KEY_STUDIO_BODY),
                         .skin = (uint32_t)key_integer(keys, KEY_STUDIO_SKIN)};
    if (!content || !content_read_into(content, arena, path, &input.model))
        return error_set(err, ERROR_INPUT, "missing_model", "it was not found");
    content_read_into(content, arena, text_with_extension(arena, path, "t.mdl"), &input.textures);
    return studio_model_read(arena, &input, out, steps, err);
}

/* False once there are too many triangles. */
static bool add_shadow(Scene *scene, Arena *scratch, Content *content, const MapEntity *entity,
                       size_t *steps)
{
    enum { WITH_HOLES = 1 };
    Keys keys = keys_in(scene->dialect, &entity->keys);
    StudioTriangleList triangles = {0};
    Error problem;
    if (!read_model(scratch, content, keys, &triangles, steps, &problem)) {
        findings_add(
            &scene->source->findings, TOPIC_MISSING_MODEL,
            (Where){map_key_place(entity, "model"), .hint = "Give the game's folder as content."},
            "the model %.200s casts no shadow, since %s", key_text(keys, KEY_MODEL),
            problem.message);
        return true;
    }
    Transform transform = transform_of_entity(keys);
    bool has_holes = key_integer(keys, KEY_SHADOW_MODE) == WITH_HOLES;
    CornerList corners = {0};
    for (size_t i = 0; i < triangles.count; i++) {
        StudioTriangle triangle = triangles.items[i];
        for (int k = 0; k < 3; k++)
            triangle.corners[k] = transform_point(&transform, triangle.corners[k]);
        if (!has_holes)
            triangle.mask = (StudioMask){0};
        add_opaque_parts(scratch, triangle, MOST_HALVINGS, &corners, steps);
    }
    return props_add(scene, entity, corners, NULL);
}

void studio_shadows_gather(Scene *scene, Content *content)
{
    const MapEntityList *entities = &scene->source->map.entities;
    bool has_room = scene->rules->has_zhlt_entities && !key_is_on(scene->flags, KEY_RAD_NO_STUDIO);
    size_t steps = 0;
    for (size_t i = 0; has_room && i < entities->count; i++) {
        const MapEntity *entity = &entities->items[i];
        Keys keys = keys_in(scene->dialect, &entity->keys);
        const char *path = key_text(keys, KEY_MODEL);
        if (!path || !text_ends_any_case(path, ".mdl") || !casts_shadow(keys, &entity->keys))
            continue;
        Arena scratch = arena_like(scene->arena);
        has_room = add_shadow(scene, &scratch, content, entity, &steps);
        arena_destroy(&scratch);
        if (has_room && steps > MOST_STEPS) {
            findings_add(
                &scene->source->findings, TOPIC_MAP_LIMIT,
                (Where){entity->place, .hint = "Let fewer or simpler models cast shadows."},
                "with this %.60s, the shadows of models have over %d corners and pieces, "
                "which is the limit",
                entity_class(&entity->keys), MOST_STEPS);
            return;
        }
    }
}
