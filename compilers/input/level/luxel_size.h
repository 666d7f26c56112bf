/* How wide a luxel of Quake 3's formats is, and how it lies. Cleave fits surfaces to a page by
 * that, and Radiance lays them out by it. */
#pragma once
#include "compilers/core/model/level.h"
#include "compilers/input/dialects/keys.h"
#include "compilers/input/dialects/rules.h"

/* The axis along which a lightmap is projected. On a slope of 45 degrees Z beats X, and X beats Y.
 */
static inline int lightmap_axis_of(Vec3 normal)
{
    return vec3_major_axis(vec3(fabs(normal.x) + 1e-4, normal.y, fabs(normal.z) + 2e-4));
}

/* In units. `usual` serves where neither the shader nor any key says. */
static inline double luxel_size_of(const Material *material, const Group *own, Keys world,
                                   double usual)
{
    /* In q3map2 worldspawn's keys are those of its own brushes, whose group has none. */
    bool inherits = !dialect_rules(world.dialect)->has_shaders
                    || (own->kind != GROUP_MODEL && !own->keys.count);
    Keys group = {&own->keys, world.dialect};
    double sizes[] = {material->light.luxel_size, key_number(group, KEY_SAMPLE_SIZE),
                      inherits ? key_number(world, KEY_SAMPLE_SIZE) : 0,
                      key_number(world, KEY_USUAL_SAMPLE_SIZE), usual};
    size_t first = 0;
    while (first + 1 < COUNT_OF(sizes) && !(sizes[first] > 0))
        first++;
    double scale = 0;
    key_read_number(group, KEY_LIGHTMAP_SCALE, &scale);
    scale = scale > 0 || !inherits ? scale : key_number(world, KEY_WORLD_LIGHTMAP_SCALE);
    double size = floor(sizes[first] * (scale > 0 ? clamp(scale, 1.0 / 16, 64) : 1));
    return clamp(larger(size, key_number(world, KEY_LEAST_SAMPLE_SIZE)), 1, 1 << 16);
}
