/* Warnings about brushes that compile, and what is stuck in them. */
#include "base/text.h"
#include "compilers/cleave/scene/scene_parts.h"
#include "compilers/core/rays/sampling.h"

#include <inttypes.h>

static const double MICROSCOPIC_VOLUME = 0.1;

/* Volume over the largest side's area is near the thickness. */
static bool is_microscopic(const Scene *scene, const Solid *solid)
{
    Vec3 inside = solid->sides[0].winding.points[0];
    double volume = 0, largest_side = 0;
    for (uint32_t i = 0; i < solid->side_count; i++) {
        double area = winding_area(solid->sides[i].winding);
        volume -= area * plane_height(scene_plane(scene, solid->sides[i].plane), inside) / 3;
        largest_side = larger(largest_side, area);
    }
    return volume < MICROSCOPIC_VOLUME || volume / largest_side < CONTACT_EPSILON;
}

static void check_duplicate(Scene *scene, IndexTable *shapes, uint32_t index)
{
    const Solid *solid = &scene->solids.items[index];
    uint64_t key = scene_shape_key(solid, 0);
    uint32_t first;
    if (!index_table_get(shapes, key, &first)) {
        index_table_add(shapes, key, index);
        return;
    }
    Place twin = scene->solids.items[first].place;
    Vec3 centre = box_centre(solid->bounds);
    findings_add(&scene->source->findings, TOPIC_DUPLICATE_BRUSH, (Where){solid->place, &centre},
                 "this brush has the same shape as %s",
                 twin.brush == NO_ID
                     ? "an earlier one"
                     : arena_printf(scene->arena, "brush %" PRId64 " of entity %" PRId64,
                                    twin.brush, twin.entity));
}

/* An editor cuts a side in two when one of its corners is a little off its plane. */
static void check_bent_sides(Scene *scene, const Solid *solid)
{
    static const double SLIGHT_DEGREES = 0.1;
    double most = radians(SLIGHT_DEGREES);
    for (uint32_t i = 1; i < solid->side_count; i++) {
        Vec3 normal = scene_plane(scene, solid->sides[i].plane).normal;
        for (uint32_t k = 0; k < i; k++) {
            double angle = vec3_distance(normal, scene_plane(scene, solid->sides[k].plane).normal);
            if (angle >= most)
                continue;
            Vec3 centre = winding_centre(solid->sides[i].winding);
            findings_add(
                &scene->source->findings, TOPIC_BENT_SIDE, (Where){solid->place, &centre},
                "two sides of this brush are only %.2g degrees from one plane, so SDHLT may "
                "let players into it, where kiln keeps it solid",
                angle / radians(1));
            return;
        }
    }
}

/* Markers and logic work as well inside a wall, and a tree is planted in the ground. */
static bool needs_room(const char *class_name)
{
    static const char *const PREFIXES[] = {"path_",       "info_null", "info_notnull",
                                           "info_target", "target_",   "trigger_",
                                           "logic_",      "ambient_",  "misc_model"};
    for (size_t i = 0; i < COUNT_OF(PREFIXES); i++)
        if (text_starts_any_case(class_name, PREFIXES[i]))
            return false;
    return true;
}

static void check_room_for(Scene *scene, const Seed *seed)
{
    const char *class_name = entity_class(&seed->entity->keys);
    Where where = {seed->entity->place, &seed->origin};
    if (seed->may_be_outside || !needs_room(class_name))
        return;
    if (solids_bury(scene, (Box){seed->origin, seed->origin}, CONTACT_EPSILON, CONTENTS_SOLID))
        findings_add(&scene->source->findings, TOPIC_ENTITY_IN_SOLID, where,
                     "this %.60s is inside a solid brush", class_name);
    else if (!box_is_empty(seed->body)
             && solids_bury(scene, box_grown(seed->body, -CONTACT_EPSILON), 0, CONTENTS_SOLID))
        findings_add(
            &scene->source->findings, TOPIC_ENTITY_IN_SOLID, where,
            "a player at this %.60s, %g units wide and %g tall, would be stuck in a solid brush",
            class_name, box_size(scene->target->player).x, box_size(scene->target->player).z);
}

void advice_on_solids(Scene *scene)
{
    IndexTable shapes = {.arena = scene->arena};
    for (uint32_t i = 0; i < scene->solids.count; i++) {
        const Solid *solid = &scene->solids.items[i];
        if (solid->is_slab)
            continue;
        Vec3 centre = box_centre(solid->bounds);
        if (!solid->is_offcut && is_microscopic(scene, solid))
            findings_add(&scene->source->findings, TOPIC_MICROSCOPIC_BRUSH,
                         (Where){solid->place, &centre},
                         "this brush is too small or thin to seal or to stop anything");
        if (scene->rules->bent_sides_open_hulls && !solid->is_offcut
            && (solid->contents & MASK_PLAYER))
            check_bent_sides(scene, solid);
        check_duplicate(scene, &shapes, i);
    }
    for (size_t i = 0; i < scene->seeds.count; i++)
        check_room_for(scene, &scene->seeds.items[i]);
}
