#include "compilers/tools/preview/shader_look.h"

#include "base/text.h"

/* What stands for a stage that multiplies what lies behind, as tinted glass does. */
static const double FILTER_ALPHA = 0.35;

/* Lower is more like the surface itself. */
static int rank_of(const ShaderStage *stage)
{
    return 2 * (stage->blend == BLEND_ADD) + stage->is_effect;
}

static const ShaderStage *main_stage(const Shader *shader)
{
    const ShaderStage *best = NULL;
    for (size_t i = 0; i < shader->stages.count; i++) {
        const ShaderStage *stage = &shader->stages.items[i];
        if (stage->image && (!best || rank_of(stage) < rank_of(best)))
            best = stage;
    }
    return best;
}

/* Only the first stage meets what lies behind the surface. */
static void set_cover(const Shader *shader, const ShaderStage *drawn, Look *look)
{
    const ShaderStage *first = shader->stages.items;
    if (first->is_tested)
        look->cover = COVER_MASKED;
    else if (first->blend == BLEND_ADD && drawn->blend == BLEND_ADD)
        look->cover = COVER_ADDED;
    else if (first->blend != BLEND_REPLACE)
        look->cover = COVER_BLENDED;
    if (look->cover == COVER_BLENDED && drawn->blend != BLEND_ALPHA)
        look->alpha = FILTER_ALPHA;
}

static void take_stages(Looks *looks, const Shader *shader, const ShaderStage *drawn, Look *look)
{
    look->picture = gallery_add_file(&looks->gallery, drawn->image);
    look->lit = drawn->is_lit_by_vertex ? LIT_BY_VERTEX : LIT_FULLY;
    set_cover(shader, drawn, look);
    for (size_t i = 0; i < shader->stages.count && !look->is_sky; i++) {
        const ShaderStage *stage = &shader->stages.items[i];
        if (stage->is_lightmap)
            look->lit = LIT_BY_LIGHTMAP;
        if (stage > drawn && stage->image && stage->blend == BLEND_ADD && !stage->is_effect
            && look->glow_picture == NO_PICTURE)
            look->glow_picture = gallery_add_file(&looks->gallery, stage->image);
    }
}

bool shader_look(Looks *looks, Look *look)
{
    Arena *arena = looks->gallery.job->arena;
    if (!looks->shaders)
        return false;
    const char *name = looks->compiled->file.format->has_surfaces
                           ? look->name
                           : arena_printf(arena, "textures/%s", look->name);
    Shader shader;
    if (!shaders_find(looks->shaders, name, &shader))
        return (look->picture = gallery_add_file(&looks->gallery, name)) != NO_PICTURE;

    const ShaderStage *drawn = main_stage(&shader);
    look->is_sky |= (shader.flags & SHADER_SKY) || shader.sky_box;
    look->is_two_sided = shader.is_two_sided;
    look->is_hidden = !drawn && !look->is_sky; /* a fog's own surface, for one */
    if (shader.shape.is_sprite)
        look->facing = shader.is_upright ? FACING_UPRIGHT : FACING_SPRITE;
    if (shader.sky_box)
        looks_add_sky_box(looks, arena_printf(arena, "%s_", shader.sky_box));
    if (drawn)
        take_stages(looks, &shader, drawn, look);
    return true;
}
