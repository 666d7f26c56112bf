#include "compilers/radiance/direct.h"

#include "compilers/radiance/dirt.h"
#include "compilers/radiance/placement.h"

/* Against a full light of 255. A light below the first is left out. One below the second cannot
 * show a jagged shadow, and one below the third cannot show the steps of four samples. */
static const double UNSEEN_LIGHT = 0.04, FAINT_LIGHT = 3, MODEST_LIGHT = 16;

/* Every fifth slot, which makes no straight line in a tile of eight or four. */
static const uint64_t GLIMPSE_SLOTS = 0x1084210842108421;
enum { GLIMPSE_STRIDE = 5 };

typedef struct {
    Bake *bake;
    DirtRays dirt; /* none if nothing takes dirt */
} Direct;

/* One tile while it is lit. */
typedef struct {
    Tile *tile;
    Receivers receivers;
    float occlusion[RAY_BATCH];
} Canvas;

static void deposit(Canvas *canvas, const Light *light, uint8_t style, uint64_t slots,
                    const double *shares)
{
    if (!slots)
        return;
    Packed *sums = tile_term(canvas->receivers.tracer->results, canvas->tile, style, light->role);
    EACH_SLOT (slot, slots) {
        double share = shares[slot] * dirt_factor(light->dirt, canvas->occlusion[slot]);
        Packed amount = packed(vec3_scale(light->strength, share));
        sums[slot] = light->role == ROLE_FLOOR ? packed_larger(sums[slot], amount)
                                               : packed_sum(sums[slot], amount);
    }
}

static Effort effort_for(const Settings *settings, const Light *light, Candidate candidate)
{
    uint32_t scouts = settings->pattern.scouts;
    if (settings->exhaustive)
        return (Effort){MOST_SAMPLES, MOST_SAMPLES};
    /* The parts of a soft light take turns at the scouts, and so use them all between them. Where
     * few of a dome's suns arrive, though, one sample of each would leave blotches. */
    bool is_part = light->parts > 1 && light->kind != LIGHT_PATCH;
    if (is_part || candidate.peak < FAINT_LIGHT)
        return (Effort){1, light->is_sparse || candidate.peak >= FAINT_LIGHT ? scouts : 1,
                        candidate.light};
    if (candidate.peak < MODEST_LIGHT)
        return (Effort){scouts < 2 ? 1 : 2, scouts, candidate.light};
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
    double shares[RAY_BATCH];
    receivers->shutters = light->style ? (uint32_t)occluders->shutters.count : 0;
    uint64_t lit = receivers_shares(receivers, light, receivers->slots, effort, shares);
    while (lit && receivers->shutters < occluders->shutters.count) {
        const Shutter *shutter = &occluders->shutters.items[receivers->shutters++];
        if (!may_shade(shutter, light, receivers->region.bounds))
            continue;
        double left[RAY_BATCH], taken[RAY_BATCH];
        uint64_t shaded = 0;
        receivers_shares(receivers, light, lit, effort, left);
        EACH_SLOT (slot, lit) {
            taken[slot] = larger(shares[slot] - left[slot], 0);
            shares[slot] -= taken[slot];
            shaded |= (uint64_t)(taken[slot] > 0) << slot;
        }
        deposit(canvas, light, shutter->style, shaded, taken);
    }
    deposit(canvas, light, light->style, lit, shares);
}

/* Whether a few of the receivers get the light. Other lights try other receivers. */
static bool is_glimpsed(Receivers *receivers, const Light *light, uint32_t turn)
{
    double shares[RAY_BATCH];
    uint64_t few = receivers->slots & GLIMPSE_SLOTS << turn % GLIMPSE_STRIDE;
    receivers->shutters = 0;
    return receivers_shares(receivers, light, few ? few : receivers->slots, (Effort){1, 1, turn},
                            shares);
}

static void add_lights(Canvas *canvas, uint32_t channels)
{
    Receivers *receivers = &canvas->receivers;
    const Bake *bake = receivers->tracer->bake;
    CandidateList candidates =
        light_index_find(receivers->tracer->scratch, &bake->index, &receivers->region);
    bool outdoors = bake->settings.exhaustive;
    for (size_t k = 0; k < candidates.count; k++) {
        Candidate candidate = candidates.items[k];
        const Light *light = &bake->lighting.lights.items[candidate.light];
        if (!(light->channels & channels))
            continue;
        /* Most tiles that may see sky do not. Until one does, the many parts of a dome or a soft
         * sun each try only a few of its luxels. */
        if (light->kind == LIGHT_SUN && light->parts > 1 && !outdoors) {
            outdoors = is_glimpsed(receivers, light, candidate.light);
            if (!outdoors)
                continue;
        }
        add_light(canvas, light, effort_for(&bake->settings, light, candidate));
    }
}

static void add_ambient(Canvas *canvas, const Lighting *lighting)
{
    Light ambient = {.strength = lighting->ambient, .dirt = lighting->ambient_dirt};
    double shares[RAY_BATCH];
    EACH_SLOT (slot, canvas->tile->placed)
        shares[slot] = 1;
    deposit(canvas, &ambient, 0, canvas->tile->placed, shares);
}

static void light_tile(void *context, size_t index, Tracer *tracer)
{
    const Direct *direct = context;
    const Bake *bake = direct->bake;
    Canvas canvas;
    Tile *tile = canvas.tile = &bake->tiles.items[index];
    const FaceRules *rules = bake->lightmaps[tile->face].rules;
    placement_of_tile(tracer, tile);
    if (!tile->placed)
        return;
    receivers_of_tile(&canvas.receivers, tracer, tile);
    receivers_spread(&canvas.receivers, tile);
    memset(canvas.occlusion, 0, sizeof canvas.occlusion);
    if (direct->dirt.count && rules->takes_dirt && canvas.receivers.facing == FACING_FRONT) {
        dirt_measure(&direct->dirt, &canvas.receivers, rules->channels, canvas.occlusion);
        EACH_SLOT (slot, tile->placed)
            bake_luxel(bake, tile, slot)->occlusion = canvas.occlusion[slot];
    }
    if (rules->ignores_lights)
        return;
    add_lights(&canvas, rules->channels);
    if (vec3_length(bake->lighting.ambient) > 0)
        add_ambient(&canvas, &bake->lighting);
}

void direct_run(Bake *bake)
{
    bake->index =
        light_index_of(bake->job->arena, bake->job->pool, &bake->sight, bake->lighting.lights,
                       bake->settings.exhaustive ? 0 : UNSEEN_LIGHT);
    Direct direct = {bake, dirt_rays_of(bake)};
    bake_step(bake, bake->tiles.count, light_tile, &direct);
}
