#include "compilers/tools/preview/looks.h"

#include "base/text.h"
#include "compilers/input/dialects/rules.h"
#include "compilers/input/level/level_surfaces.h"
#include "compilers/radiance/lights/keys.h"
#include "compilers/tools/preview/shader_look.h"
#include "compilers/tools/preview/texture_look.h"

enum { FLAGS_OF_HIDDEN = SURFACE_NODRAW | SURFACE_TRIGGER | SURFACE_HINT | SURFACE_SKIP };

/* Half-Life's `rendermode`. */
enum { RENDER_COLOUR = 1, RENDER_TEXTURE, RENDER_GLOW, RENDER_SOLID, RENDER_ADDITIVE };

void looks_add_sky_box(Looks *looks, const char *start)
{
    static const char *const SIDES[SKY_SIDES] = {"rt", "lf", "bk", "ft", "up", "dn"};
    int32_t box[SKY_SIDES];
    for (size_t i = 0; i < SKY_SIDES; i++) {
        const char *name = arena_printf(looks->gallery.job->arena, "%s%s", start, SIDES[i]);
        if (looks->sky_box[0] != NO_PICTURE
            || (box[i] = gallery_add_file(&looks->gallery, name)) == NO_PICTURE)
            return;
    }
    memcpy(looks->sky_box, box, sizeof box);
}

Looks looks_open(Job *job, Content *content, const Compiled *compiled)
{
    const char *wads = compiled_world_key(compiled, "_wad"), *sky = compiled_sky(compiled);
    Looks looks = {.compiled = compiled, .gallery = {job, content}, .known = {job->arena}};
    looks.library = materials_open(job, content, compiled->level.dialect,
                                   wads && *wads ? wads : compiled_world_key(compiled, "wad"));
    if (compiled->file.format->has_surfaces || dialect_rules(compiled->level.dialect)->has_shaders)
        looks.shaders = shaders_open(job->arena, content, NULL);
    for (size_t i = 0; i < SKY_SIDES; i++)
        looks.sky_box[i] = NO_PICTURE;
    if (sky) {
        looks_add_sky_box(&looks, arena_printf(job->arena, "gfx/env/%s", sky));
        looks_add_sky_box(&looks, arena_printf(job->arena, "gfx/env/%s_", sky));
    }
    return looks;
}

static Look look_of_mapping(Looks *looks, const Mapping *mapping)
{
    const Level *level = &looks->compiled->level;
    const Material *material = &level->materials.items[mapping->material];
    Look look = {.name = material->name,
                 .picture = NO_PICTURE,
                 .glow_picture = NO_PICTURE,
                 .alpha = 1,
                 .is_hidden =
                     mapping->flags & FLAGS_OF_HIDDEN || has_trigger_texture(level, mapping),
                 .is_sky = mapping->flags & SURFACE_SKY,
                 .is_liquid = mapping->flags & SURFACE_WARP};
    if (!look.is_hidden && !shader_look(looks, &look))
        texture_look(looks, material, &look);
    look.is_missing = look.picture == NO_PICTURE && !look.is_sky && !look.is_hidden;
    if (look.is_missing)
        look.picture = gallery_placeholder(&looks->gallery);
    if (look.is_sky)
        look = (Look){look.name,     look.picture,     NO_PICTURE,
                      .alpha = 1,    .lit = LIT_FULLY, .is_hidden = look.is_hidden,
                      .is_sky = true};
    return look;
}

static bool recall(const Looks *looks, uint64_t key, uint32_t *index)
{
    *index = (uint32_t)looks->looks.count;
    return index_table_get(&looks->known, key, index);
}

static void remember(Looks *looks, uint64_t key, Look look)
{
    index_table_add(&looks->known, key, (uint32_t)looks->looks.count);
    LIST_PUSH(looks->gallery.job->arena, &looks->looks, look);
}

/* Quake's engines take `alpha`, of which 0 means opaque, and Half-Life's a mode and an amount. */
static Look look_on_entity(Look look, const TargetRules *target, const PairList *keys)
{
    int mode = target->has_render_modes ? key_integer(keys, "rendermode", 0) : 0;
    double alpha = clamp(pairs_number(keys, "alpha", 0), 0, 1);
    if (mode && mode != RENDER_SOLID) {
        look.alpha = clamp(pairs_number(keys, "renderamt", 0) / UINT8_MAX, 0, 1);
        look.cover = mode == RENDER_ADDITIVE || mode == RENDER_GLOW ? COVER_ADDED : COVER_BLENDED;
        look.lit = LIT_FULLY;
        look.is_hidden |= look.alpha == 0;
    } else if (target->has_entity_alpha && alpha > 0 && alpha < 1) {
        look.alpha = alpha;
        look.cover = COVER_BLENDED;
    }
    return look;
}

uint32_t looks_find(Looks *looks, size_t face, const Entity *entity)
{
    const Compiled *compiled = looks->compiled;
    const Level *level = &compiled->level;
    const Mapping *mapping = &level->mappings.items[level->faces.items[face].mapping];
    uint32_t flags = mapping->flags & (FLAGS_OF_HIDDEN | SURFACE_SKY | SURFACE_WARP), plain, own;
    uint64_t key = index_key(index_key(1, mapping->material), flags);
    if (!recall(looks, key, &plain))
        remember(looks, key, look_of_mapping(looks, mapping));
    if (!entity)
        return plain;

    Look base = looks->looks.items[plain];
    Look look = look_on_entity(base, compiled->target, &entity->pairs);
    if (base.is_sky || (look.cover == base.cover && look.alpha == base.alpha))
        return plain;
    key = index_key(index_key(key, look.cover), (uint64_t)lround(look.alpha * UINT8_MAX));
    if (!recall(looks, key, &own))
        remember(looks, key, look);
    return own;
}
