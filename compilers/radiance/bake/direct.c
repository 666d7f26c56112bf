#include "compilers/radiance/bake/direct.h"

#include "compilers/radiance/bake/ambient_occlusion.h"
#include "compilers/radiance/bake/batches.h"

/* Against a full light of 255. A light below the first cannot show a jagged shadow, and one below
 * the second cannot show the steps of four samples. */
static const double FAINT_LIGHT = 3, MODEST_LIGHT = 16;

/* A lamp above this is so near that a few samples miss its peak, which is most of its bounce. */
static const double VERY_BRIGHT_LIGHT = 2000;

typedef struct {
    Bake *bake;
    AoRays ao; /* none if nothing takes ambient occlusion */
    AoRays flood;
} Direct;

/* One batch while it is lit. */
typedef struct {
    LuxelBatch *batch;
    Receivers receivers;
    AoStrength ao;                  /* of the last light that had any, */
    float unoccluded[PACKET_LANES]; /* and the share of it that is left */
} DirectBatch;

static void apply_ao(DirectBatch *direct, AoStrength ao, float *shares)
{
    if (!ao_equal(ao, direct->ao))
        EACH_LANE (lane)
            direct->unoccluded[lane] = (float)ao_factor(ao, direct->batch->occlusion[lane]);
    direct->ao = ao;
    EACH_LANE (lane)
        shares[lane] *= direct->unoccluded[lane];
}

static void apply_fading_ao(const LuxelBatch *batch, const Light *light, float *shares)
{
    EACH_LANE (lane) {
        double distance = vec3_distance(light->position, lanes_get(&batch->positions, lane));
        double strength =
            (distance - light->ao_off_radius) / (light->ao_on_radius - light->ao_off_radius);
        shares[lane] *=
            (float)(1 - clamp(strength, 0, 1) * (1 - ao_factor(light->ao, batch->occlusion[lane])));
    }
}

/* The shares are 0 in all other lanes, and are used up. */
static void accumulate(DirectBatch *direct, const Light *light, uint8_t style, uint32_t lanes,
                       float *shares)
{
    if (!lanes)
        return;
    if (light->ao.scale > 0 && light->ao_on_radius != light->ao_off_radius)
        apply_fading_ao(direct->batch, light, shares);
    else if (light->ao.scale > 0)
        apply_ao(direct, light->ao, shares);
    LightSum *light_sum =
        batch_light_sum(direct->receivers.tracer->kept, direct->batch, style, light->role);
    light_sum->lanes |= lanes;
    if (light->role != ROLE_MINLIGHT) {
        lanes_add_light(&light_sum->light, light->strength, shares);
        return;
    }
    EACH_SLOT (lane, lanes)
        lanes_set(&light_sum->light, lane,
                  to_vec3(vec3f_max(to_vec3f(lanes_get(&light_sum->light, lane)),
                                    to_vec3f(vec3_scale(light->strength, shares[lane])))));
}

static SampleBudget budget_for(const Bake *bake, const Light *light, Candidate candidate)
{
    uint32_t initial = bake->pattern.initial;
    if (bake->settings.exhaustive)
        return (SampleBudget){MOST_SAMPLES, MOST_SAMPLES};
    /* The parts of a soft light take turns at the samples, and so use them all between them. Where
     * few of a dome's suns arrive, though, one sample of each would leave blotches. */
    bool is_part = light->parts > 1 && light->kind != LIGHT_PATCH;
    bool is_strong = is_part && candidate.peak * (double)light->parts >= MODEST_LIGHT;
    if (is_part || candidate.peak < FAINT_LIGHT)
        return (SampleBudget){1, light->is_sparse || candidate.peak >= FAINT_LIGHT ? initial : 1,
                              is_strong ? MOST_SAMPLES : initial, candidate.light};
    if (candidate.peak > VERY_BRIGHT_LIGHT && light->kind == LIGHT_POINT)
        return (SampleBudget){MOST_SAMPLES, MOST_SAMPLES};
    if (candidate.peak < MODEST_LIGHT)
        return (SampleBudget){initial, initial};
    return (SampleBudget){initial, MOST_SAMPLES};
}

static bool may_shade(Box caster, const Light *light, Box region)
{
    Vec3 source = light->kind == LIGHT_SUN
                      ? vec3_along(box_centre(region), light->aim, -RAY_ENDLESS)
                      : light->position;
    return box_overlaps(caster, box_with_point(region, source));
}

/* Traces the light again, now that one more caster stops it, and moves what that takes from
 * `shares` to `taken`. Returns the lanes that have any. */
static uint32_t take_shade(Receivers *receivers, const Light *light, SampleBudget budget,
                           float *shares, float *taken)
{
    float left[PACKET_LANES];
    receivers_shares(receivers, light, lanes_above_zero(shares), budget, left);
    EACH_LANE (lane) {
        taken[lane] = largerf(shares[lane] - left[lane], 0);
        shares[lane] -= taken[lane];
    }
    return lanes_above_zero(taken);
}

static void add_direction(DirectBatch *direct, const Light *light, uint32_t lanes,
                          const float *shares)
{
    LightSum *sum =
        batch_light_sum(direct->receivers.tracer->kept, direct->batch, 0, ROLE_DIRECTION);
    double luma = larger(vec3_dot(light->strength, vec3(0.3, 0.59, 0.11)), 0);
    EACH_SLOT (lane, lanes) {
        Vec3 toward =
            light->kind == LIGHT_SUN
                ? vec3_scale(light->aim, -1)
                : vec3_unit(vec3_sub(light->position, lanes_get(&direct->batch->positions, lane)));
        lanes_set(&sum->light, lane,
                  vec3_along(lanes_get(&sum->light, lane), toward, luma * shares[lane]));
    }
}

/* What a switched shadow takes from a lamp of style 0 goes into that shadow's own style. A least
 * light cannot be split so, since styles add up. What a pane takes arrives in its colour. */
static void add_light(DirectBatch *direct, const Light *light, SampleBudget budget)
{
    Receivers *receivers = &direct->receivers;
    const Occluders *occluders = &receivers->tracer->bake->occluders;
    float shares[PACKET_LANES], taken[PACKET_LANES];
    receivers->switched_shadows = receivers->panes = 0;
    uint32_t lit = receivers_shares(receivers, light, ALL_LANES, budget, shares);
    if (lit && receivers->tracer->bake->settings.keeps_directions)
        add_direction(direct, light, lit, shares);
    bool is_switched = lit && !light->style && !light->is_emitter && light->role != ROLE_MINLIGHT;
    while (is_switched && receivers->switched_shadows < occluders->switched_shadows.count) {
        const SwitchedShadow *shadow =
            &occluders->switched_shadows.items[receivers->switched_shadows++];
        if (may_shade(shadow->bounds, light, receivers->region.bounds))
            accumulate(direct, light, shadow->style,
                       take_shade(receivers, light, budget, shares, taken), taken);
    }
    while (lit && receivers->panes < occluders->panes.count) {
        const Pane *pane = &occluders->panes.items[receivers->panes++];
        if (!may_shade(pane->bounds, light, receivers->region.bounds))
            continue;
        Light tinted = *light;
        tinted.strength = colour_product(light->strength, pane->tint);
        accumulate(direct, &tinted, light->style,
                   take_shade(receivers, light, budget, shares, taken), taken);
    }
    accumulate(direct, light, light->style, lit, shares);
}

static void add_lights(DirectBatch *direct, CandidateList of_block, uint32_t channels)
{
    Receivers *receivers = &direct->receivers;
    const Bake *bake = receivers->tracer->bake;
    CandidateList candidates =
        light_index_narrow(receivers->tracer->scratch, &bake->index, of_block, &receivers->region);
    for (size_t k = 0; k < candidates.count; k++) {
        const Light *light = &bake->lighting.lights.items[candidates.items[k].light];
        if ((light->channels & channels) && !light->skips_faces)
            add_light(direct, light, budget_for(bake, light, candidates.items[k]));
    }
}

static void add_ambient(DirectBatch *direct, const Lighting *lighting)
{
    Light ambient = {.strength = lighting->ambient, .ao = lighting->ambient_ao};
    float shares[PACKET_LANES];
    EACH_LANE (lane)
        shares[lane] = 1;
    accumulate(direct, &ambient, 0, ALL_LANES, shares);
}

static void add_flood(DirectBatch *direct, const AoRays *rays, const Lighting *lighting)
{
    float shares[PACKET_LANES] = {0};
    ao_measure(rays, &direct->receivers, 1, shares);
    EACH_LANE (lane)
        shares[lane] = 1 - shares[lane];
    accumulate(direct, &(Light){.strength = lighting->flood, .ao = lighting->ambient_ao}, 0,
               ALL_LANES, shares);
}

/* Occlusion does not depend on the lights, so it is measured once, unless they stop wanting it. */
static void update_occlusion(const AoRays *rays, const LuxelBlock *block, DirectBatch *direct)
{
    LuxelBatch *batch = direct->batch;
    bool is_wanted = rays->count && block->rules->takes_ao && !block->is_liquid;
    if (is_wanted == batch->has_occlusion)
        return;
    batch->has_occlusion = is_wanted;
    memset(batch->occlusion, 0, sizeof batch->occlusion);
    if (is_wanted)
        ao_measure(rays, &direct->receivers,
                   block->rules->channels | block->rules->is_on_first_channel_too,
                   batch->occlusion);
}

static void light_block(void *context, size_t index, Tracer *tracer)
{
    const Direct *step = context;
    Bake *bake = step->bake;
    LuxelBlock *block = &bake->blocks.items[index];
    const LuxelId *luxels = batches_luxels(tracer->scratch, bake, block);
    Region region = region_of_block(block);
    region.bounds = block->bounds;
    CandidateList candidates = {0};
    if (block->batch_count && !block->rules->ignores_lights)
        candidates = light_index_find(tracer->scratch, &bake->index, &region);
    for (uint32_t i = 0; i < block->batch_count && !bake_is_cancelled(bake); i++) {
        ArenaMark mark = arena_mark(tracer->scratch);
        DirectBatch direct;
        direct.batch = &block->batches[i];
        direct.ao = (AoStrength){0};
        batch_drop_light(direct.batch, ~0U);
        receivers_start(&direct.receivers, tracer, direct.batch, block->model, block->facing);
        direct.receivers.is_smooth = block->rules->phong_convex <= 1;
        receivers_spread(&direct.receivers, &luxels[i * PACKET_LANES]);
        update_occlusion(&step->ao, block, &direct);
        add_lights(&direct, candidates, block->rules->channels);
        if (vec3_length(bake->lighting.ambient) > 0 && !block->rules->ignores_lights)
            add_ambient(&direct, &bake->lighting);
        if (step->flood.count && !block->rules->ignores_lights)
            add_flood(&direct, &step->flood, &bake->lighting);
        arena_rewind(tracer->scratch, mark);
    }
}

bool direct_run(Bake *bake, const Selection *selection)
{
    Direct direct = {bake, ao_rays_of(bake), ao_rays_of_flood(bake)};
    return bake_each_block(bake, selection->blocks, light_block, &direct);
}

LightIndex direct_index_of(Arena *arena, const Bake *bake, LightList lights)
{
    return light_index_of(arena, bake->job->pool, &bake->pvs, lights,
                          bake->settings.exhaustive ? 0 : bake->settings.unseen_light);
}

/* Whether they agree in all that is not a light with a place. */
static bool same_background(const Settings *settings, const Lighting *a, const Lighting *b)
{
    return !a->glows && !b->glows && !a->bounce_styles && !b->bounce_styles
           && a->is_dark == b->is_dark && vec3_distance(a->ambient, b->ambient) == 0
           && ao_equal(a->ambient_ao, b->ambient_ao) && vec3_distance(a->flood, b->flood) == 0
           && a->flood_depth == b->flood_depth && vec3_distance(a->sky_glow, b->sky_glow) == 0
           && a->sky_only_fills == b->sky_only_fills
           && ao_is_wanted(settings, a) == ao_is_wanted(settings, b);
}

/* False for a sun, which has no bounds. */
static bool add_reach(Arena *arena, const LightIndex *index, size_t light, BoxList *boxes)
{
    if (index->lights.items[light].kind == LIGHT_SUN)
        return false;
    LIST_PUSH(arena, boxes, index->reach_of_light[light]);
    return true;
}

bool direct_bound_changes(Arena *arena, const Bake *bake, const Lighting *lighting,
                          const LightIndex *index, BoxList *boxes)
{
    const Light *before = bake->lighting.lights.items, *after = lighting->lights.items;
    size_t before_count = bake->lighting.lights.count, after_count = lighting->lights.count;
    /* Adding or removing a lamp shifts those after it, so the lists' ends are matched first. */
    while (before_count && after_count
           && light_equal(&before[before_count - 1], &after[after_count - 1])) {
        before_count--;
        after_count--;
    }
    bool is_bounded = same_background(&bake->settings, &bake->lighting, lighting);
    for (size_t i = 0; is_bounded && (i < before_count || i < after_count); i++)
        if (i >= before_count || i >= after_count || !light_equal(&before[i], &after[i]))
            is_bounded = (i >= before_count || add_reach(arena, &bake->index, i, boxes))
                         && (i >= after_count || add_reach(arena, index, i, boxes));
    return is_bounded;
}
