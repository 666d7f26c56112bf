#include "compilers/radiance/direct.h"

#include "compilers/radiance/bundles.h"
#include "compilers/radiance/dirt.h"
#include "compilers/radiance/placement.h"

/* Against a full light of 255. A light below the first is left out. One below the second cannot
 * show a jagged shadow, and one below the third cannot show the steps of four samples. */
static const double UNSEEN_LIGHT = 0.04, FAINT_LIGHT = 3, MODEST_LIGHT = 16;

/* A lamp above this is so near that a few samples miss its peak, which is most of its bounce. */
static const double GLARING_LIGHT = 2000;

typedef struct {
    Bake *bake;
    DirtRays dirt; /* none if nothing takes dirt */
} Direct;

/* One bundle while it is lit. */
typedef struct {
    Bundle *bundle;
    Receivers receivers;
    Dirt dirt;               /* of the last light that had any, */
    float clean[BEAM_LANES]; /* and the share of it that is left */
} Canvas;

static void apply_dirt(Canvas *canvas, Dirt dirt, float *shares)
{
    if (dirt.scale != canvas->dirt.scale || dirt.gain != canvas->dirt.gain)
        EACH_LANE (lane)
            canvas->clean[lane] = (float)dirt_factor(dirt, canvas->bundle->occlusion[lane]);
    canvas->dirt = dirt;
    EACH_LANE (lane)
        shares[lane] *= canvas->clean[lane];
}

/* The shares are 0 in all other lanes, and are used up. */
static void deposit(Canvas *canvas, const Light *light, uint8_t style, uint32_t lanes,
                    float *shares)
{
    if (!lanes)
        return;
    if (light->dirt.scale > 0)
        apply_dirt(canvas, light->dirt, shares);
    Term *term = bundle_term(canvas->receivers.tracer->results, canvas->bundle, style, light->role);
    term->lanes |= lanes;
    if (light->role != ROLE_FLOOR) {
        lanes_add_light(&term->light, light->strength, shares);
        return;
    }
    EACH_SLOT (lane, lanes)
        lanes_set(&term->light, lane,
                  unpacked(packed_larger(packed(lanes_get(&term->light, lane)),
                                         packed(vec3_scale(light->strength, shares[lane])))));
}

static Effort effort_for(const Settings *settings, const Light *light, Candidate candidate)
{
    uint32_t scouts = settings->pattern.scouts;
    if (settings->exhaustive)
        return (Effort){MOST_SAMPLES, MOST_SAMPLES};
    /* The parts of a soft light take turns at the samples, and so use them all between them. Where
     * few of a dome's suns arrive, though, one sample of each would leave blotches. */
    bool is_part = light->parts > 1 && light->kind != LIGHT_PATCH;
    bool is_strong = is_part && candidate.peak * (double)light->parts >= MODEST_LIGHT;
    if (is_part || candidate.peak < FAINT_LIGHT)
        return (Effort){1, light->is_sparse || candidate.peak >= FAINT_LIGHT ? scouts : 1,
                        is_strong ? MOST_SAMPLES : scouts, candidate.light};
    if (candidate.peak > GLARING_LIGHT && light->kind == LIGHT_POINT)
        return (Effort){MOST_SAMPLES, MOST_SAMPLES};
    if (candidate.peak < MODEST_LIGHT)
        return (Effort){scouts, scouts};
    return (Effort){scouts, MOST_SAMPLES};
}

static bool may_shade(const Shutter *shutter, const Light *light, Box region)
{
    Vec3 source = light->kind == LIGHT_SUN
                      ? vec3_along(box_centre(region), light->aim, -RAY_ENDLESS)
                      : light->position;
    return box_overlaps(shutter->bounds, box_with_point(region, source));
}

/* What each shutter takes from a steady light goes into the shutter's own style. */
static void add_light(Canvas *canvas, const Light *light, Effort effort)
{
    Receivers *receivers = &canvas->receivers;
    const Occluders *occluders = &receivers->tracer->bake->occluders;
    float shares[BEAM_LANES];
    receivers->shutters = light->style ? (uint32_t)occluders->shutters.count : 0;
    uint32_t lit = receivers_shares(receivers, light, ALL_LANES, effort, shares);
    while (lit && receivers->shutters < occluders->shutters.count) {
        const Shutter *shutter = &occluders->shutters.items[receivers->shutters++];
        if (!may_shade(shutter, light, receivers->region.bounds))
            continue;
        float left[BEAM_LANES], taken[BEAM_LANES];
        receivers_shares(receivers, light, lit, effort, left);
        EACH_LANE (lane) {
            taken[lane] = largerf(shares[lane] - left[lane], 0);
            shares[lane] -= taken[lane];
        }
        deposit(canvas, light, shutter->style, lanes_above_zero(taken), taken);
    }
    deposit(canvas, light, light->style, lit, shares);
}

static void add_lights(Canvas *canvas, CandidateList of_block, uint32_t channels)
{
    Receivers *receivers = &canvas->receivers;
    const Bake *bake = receivers->tracer->bake;
    CandidateList candidates =
        light_index_narrow(receivers->tracer->scratch, &bake->index, of_block, &receivers->region);
    for (size_t k = 0; k < candidates.count; k++) {
        const Light *light = &bake->lighting.lights.items[candidates.items[k].light];
        if (light->channels & channels)
            add_light(canvas, light, effort_for(&bake->settings, light, candidates.items[k]));
    }
}

static void add_ambient(Canvas *canvas, const Lighting *lighting)
{
    Light ambient = {.strength = lighting->ambient, .dirt = lighting->ambient_dirt};
    float shares[BEAM_LANES];
    EACH_LANE (lane)
        shares[lane] = 1;
    deposit(canvas, &ambient, 0, ALL_LANES, shares);
}

static void light_block(void *context, size_t index, Tracer *tracer)
{
    const Direct *direct = context;
    Bake *bake = direct->bake;
    LuxelBlock *block = &bake->blocks.items[index];
    const Luxel *luxels = bundles_form(tracer, bake, block);
    Region region = region_of_block(block);
    region.bounds = box_grown(region.bounds, placement_spread(bake, block));
    CandidateList candidates = {0};
    if (block->bundle_count && !block->rules->ignores_lights)
        candidates = light_index_find(tracer->scratch, &bake->index, &region);
    for (uint32_t i = 0; i < block->bundle_count; i++) {
        ArenaMark mark = arena_mark(tracer->scratch);
        Canvas canvas;
        canvas.bundle = &block->bundles[i];
        canvas.dirt = (Dirt){0};
        receivers_start(&canvas.receivers, tracer, canvas.bundle, block->model, block->facing);
        receivers_spread(&canvas.receivers, &luxels[i * BEAM_LANES]);
        if (direct->dirt.count && block->rules->takes_dirt && block->facing == FACING_FRONT)
            dirt_measure(&direct->dirt, &canvas.receivers, block->rules->channels,
                         canvas.bundle->occlusion);
        add_lights(&canvas, candidates, block->rules->channels);
        if (vec3_length(bake->lighting.ambient) > 0 && !block->rules->ignores_lights)
            add_ambient(&canvas, &bake->lighting);
        arena_rewind(tracer->scratch, mark);
    }
}

void direct_run(Bake *bake)
{
    bake->index =
        light_index_of(bake->job->arena, bake->job->pool, &bake->sight, bake->lighting.lights,
                       bake->settings.exhaustive ? 0 : UNSEEN_LIGHT);
    Direct direct = {bake, dirt_rays_of(bake)};
    bake_step(bake, bake->blocks.count, light_block, &direct);
}
