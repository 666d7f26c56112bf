#include "compilers/radiance/lights/light_tree.h"

#include "compilers/core/geometry/sort.h"
#include "compilers/formats/lightmap.h"

/* A representative takes over at so many times its group's radius: at the first if it then brings
 * no more than FAINT_LIGHT, and by the second however bright it is. */
static const double SOONEST = 2, LATEST = 10, FAINT_LIGHT = 2;

typedef struct {
    Arena *arena, *scratch;
    LightList *lights;
} TreeBuild;

static const Light *light_of(const TreeBuild *build, uint64_t key)
{
    return &build->lights->items[(uint32_t)key];
}

/* It shines from the patch that is nearest the middle, since the middle itself may be in a wall. */
static Light representative_of(const TreeBuild *build, const uint64_t *keys, size_t count,
                               Box bounds)
{
    Light merged = *light_of(build, keys[0]);
    Vec3 flux = {0}, aim = {0}, middle = {0};
    double area = 0, total = 0;
    for (size_t i = 0; i < count; i++) {
        const Light *patch = light_of(build, keys[i]);
        double weight = vec3_length(patch->strength) * patch->area;
        flux = vec3_along(flux, patch->strength, patch->area);
        aim = vec3_along(aim, patch->aim, weight);
        middle = vec3_along(middle, patch->position, weight);
        area += patch->area;
        total += weight;
    }
    middle = vec3_scale(middle, 1 / total);
    for (size_t i = 1; i < count; i++)
        if (vec3_distance(light_of(build, keys[i])->position, middle)
            < vec3_distance(merged.position, middle))
            merged.position = light_of(build, keys[i])->position;
    merged.aim = vec3_unit(aim);
    merged.area = area * vec3_length(aim) / total;
    merged.strength = vec3_scale(flux, 1 / merged.area);
    merged.outline = (Winding){0};
    merged.parts = 1;
    merged.gap = merged.radius > 0 ? 0 : merged.gap;
    merged.radius = 0;
    double radius = vec3_length(box_size(bounds)) / 2;
    double faint = sqrt(larger(colour_brightest(flux), 0) / (M_PI * FAINT_LIGHT));
    merged.outside = (Sphere){box_centre(bounds), clamp(faint, SOONEST * radius, LATEST * radius)};
    merged.inside = (Sphere){0};
    return merged;
}

/* Each key ends in a light's index. Returns that of the light which stands for them all. */
static uint32_t grow(TreeBuild *build, uint64_t *keys, size_t count)
{
    if (count == 1)
        return (uint32_t)keys[0];
    Box bounds = box_empty();
    for (size_t i = 0; i < count; i++)
        bounds = box_union(bounds, winding_bounds(light_of(build, keys[i])->outline));
    int axis = vec3_major_axis(box_size(bounds));
    size_t below = 0;
    for (size_t i = 0; i < count; i++) {
        double share = (light_of(build, keys[i])->position.at[axis] - bounds.mins.at[axis])
                       / box_size(bounds).at[axis];
        keys[i] = (uint64_t)(clamp(share, 0, 1) * INT32_MAX) << 32 | (uint32_t)keys[i];
        below += share < 0.5;
    }
    sort_keys(build->scratch, keys, count);
    below = below && below < count ? below : count / 2;
    uint32_t halves[2] = {grow(build, keys, below)};
    halves[1] = grow(build, keys + below, count - below);

    Light merged = representative_of(build, keys, count, bounds);
    for (int i = 0; i < 2; i++) {
        Sphere inner = build->lights->items[halves[i]].outside;
        if (inner.radius > 0)
            merged.outside.radius =
                larger(merged.outside.radius,
                       vec3_distance(inner.centre, merged.outside.centre) + inner.radius);
    }
    for (int i = 0; i < 2; i++)
        build->lights->items[halves[i]].inside = merged.outside;
    LIST_PUSH(build->arena, build->lights, merged);
    return (uint32_t)build->lights->count - 1;
}

/* Equal for patches that may share a tree: those of one style and shape that look much the
 * same way. */
static uint64_t kind_of(const Light *patch)
{
    uint64_t kind = patch->style;
    for (int axis = 0; axis < 3; axis++)
        kind =
            kind * 3 + (uint64_t)(1 + (patch->aim.at[axis] > 0.5) - (patch->aim.at[axis] < -0.5));
    double shape[] = {patch->cone.inner, patch->cone.outer, patch->gap};
    if (patch->is_spot || patch->gap > 0)
        kind |= (bytes_hash((Bytes){(const uint8_t *)shape, sizeof shape}) | 1) << 16;
    return kind;
}

void light_tree_add(Arena *arena, LightList *lights)
{
    Arena scratch = arena_like(arena);
    uint64_t *keys = NEW(&scratch, uint64_t, lights->count);
    size_t count = 0;
    for (size_t i = 0; i < lights->count; i++) {
        const Light *light = &lights->items[i];
        if (light->kind == LIGHT_PATCH && light->outline.count && light->area > 0
            && light->role == ROLE_DIRECT && light->least == 0 && light->channels == 1)
            keys[count++] = kind_of(light) << 32 | i;
    }
    sort_keys(&scratch, keys, count);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && keys[end] >> 32 == keys[first] >> 32)
            end++;
        grow(&(TreeBuild){arena, &scratch, lights}, keys + first, end - first);
    }
    arena_destroy(&scratch);
}
