#include "compilers/radiance/bake/indirect.h"

#include "compilers/radiance/bake/batches.h"
#include "compilers/radiance/bake/face_light.h"
#include "compilers/radiance/bake/gather.h"
#include "compilers/radiance/lights/keys.h"

/* Against a full light of 255. VPLs are many, so this is well below one lamp's. */
static const double UNSEEN_VPL = 0.02;

/* The sky is one colour, so its outline is all that rays have to find. */
static const double SKY_RAY_SHARE = 0.3;

/* Light has settled when a bounce adds less than this share to what the level reflects. */
static const double SETTLED = 0.004;

typedef struct {
    Bake *bake;
    IndexList blocks;
    Indirect *indirect;
    uint8_t style;
    bool *sees_style; /* by cluster; NULL if all may */
    bool shows;       /* its result is stored, and is not only the next pass's input */
} Pass;

static bool may_see_style(const Pass *pass, const Region *region)
{
    bool sees = !pass->sees_style;
    for (uint32_t i = 0; !sees && i < region->cluster_count; i++)
        sees = region->clusters[i] == NO_CLUSTER || pass->sees_style[region->clusters[i]];
    return sees;
}

static double byte_shown(const Pass *pass, BatchLane where, Vec3 minlight, Vec3 indirect)
{
    const Settings *settings = &pass->bake->settings;
    Vec3 of_role[ROLE_COUNT];
    lane_light(where, pass->style, of_role);
    of_role[ROLE_INDIRECT] = indirect;
    Vec3 shown =
        to_vec3(light_shown(settings, of_role, minlight, where.batch->occlusion[where.lane]));
    Vec3 bytes = colour_limited(settings_bytes(settings, shown), 255);
    return (bytes.x + bytes.y + bytes.z) / 3;
}

/* Adaptive sampling. A pilot of a few rays estimates the standard deviation of the light from one
 * direction to the next. That is converted to stored bytes, by the slope of the tone curve at this
 * luxel: none under a minimum light, say, or where the light is already full. The batch then gets
 * `rays_per_byte` rays for each byte of it. The pilot's rays are not reused, since a mean whose
 * count depends on its own first samples is biased. */
static int choose_direction_set(const Pass *pass, const LuxelBlock *block, Receivers *receivers,
                                Vec3Lanes light)
{
    const Settings *settings = &pass->bake->settings;
    if (settings->exhaustive || !pass->shows)
        return settings->exhaustive ? EXHAUSTIVE_SET : ROUGH_SET;
    float deviations[PACKET_LANES];
    gather_clamped(pass->indirect, receivers, PILOT_SET, &light, deviations);
    bool has_minlight = !pass->style && !block->rules->without_minlight;
    Vec3 minlight = vec3_scale(block->rules->minlight, has_minlight);
    double sum = 0, standard_error = 1 / sqrt(pass->indirect->sets[PILOT_SET].count);
    EACH_SLOT (lane, receivers->batch->lanes) {
        BatchLane where = {receivers->batch, (uint32_t)lane};
        Vec3 mean = lanes_get(&light, lane),
             step = vec3_scale(WHITE, deviations[lane] * standard_error);
        sum += byte_shown(pass, where, minlight, vec3_add(mean, step))
               - byte_shown(pass, where, minlight, vec3_sub(mean, step));
    }
    double deviation = sum / (2 * standard_error * PACKET_LANES);
    double wanted = deviation * settings->rays_per_byte
                    * (pass->indirect->reflected.clamped ? 1 : SKY_RAY_SHARE);
    int set = ROUGH_SET;
    while (set < FINEST_SET && pass->indirect->sets[set].count < wanted)
        set++;
    return set;
}

/* The error of evenly spread rays falls with their count to the power 3/4. */
static float likely_error(const float deviations[PACKET_LANES], uint32_t rays)
{
    float most = 0;
    EACH_LANE (lane)
        most = largerf(deviations[lane], most);
    return 0.5F * most * powf((float)rays, -0.75F);
}

static void gather_block(void *context, size_t index, Tracer *tracer)
{
    const Pass *pass = context;
    const LuxelBlock *block = &pass->bake->blocks.items[index];
    if (!block->batch_count || !takes_indirect_light(block->rules))
        return;
    Facing facing =
        block->facing == FACING_BOTH_SIDES && pass->bake->settings.dialect->liquids_face_all_bounce
            ? FACING_THE_LIGHT
            : FACING_FRONT;
    Region region = region_of_block(block);
    CandidateList candidates = gather_candidates(pass->indirect, tracer, &region);
    for (LuxelBatch *batch = block->batches; batch < block->batches + block->batch_count; batch++) {
        if (bake_is_cancelled(pass->bake))
            return;
        Receivers receivers;
        receivers_start(&receivers, tracer, batch, 0, facing);
        if (!may_see_style(pass, &receivers.region))
            continue;
        Vec3Lanes light = gather_vpls(pass->indirect, &receivers, candidates);
        int set = choose_direction_set(pass, block, &receivers, light);
        float deviations[PACKET_LANES];
        gather_clamped(pass->indirect, &receivers, set, &light, deviations);
        uint32_t lit =
            lanes_above_zero(light.x) | lanes_above_zero(light.y) | lanes_above_zero(light.z);
        if (!lit && pass->style)
            continue;
        LightSum *light_sum = batch_light_sum(tracer->kept, batch, pass->style, ROLE_INDIRECT);
        light_sum->light = light;
        light_sum->lanes = lit;
        light_sum->error = pass->bake->settings.exhaustive
                               ? 0
                               : likely_error(deviations, pass->indirect->sets[set].count);
    }
}

static bool run_pass(Pass *pass, bool shows)
{
    pass->shows = shows;
    return bake_each_block(pass->bake, pass->blocks, gather_block, pass);
}

static void turn_sky_into_fill(void *context, size_t index, Tracer *tracer)
{
    const Pass *pass = context;
    const LuxelBlock *block = &pass->bake->blocks.items[pass->blocks.items[index]];
    for (LuxelBatch *batch = block->batches; batch < block->batches + block->batch_count; batch++) {
        Vec3Lanes *sky = &batch_light_sum(tracer->kept, batch, 0, ROLE_INDIRECT)->light;
        batch_light_sum(tracer->kept, batch, 0, ROLE_SKY_FILL)->light = *sky;
        *sky = (Vec3Lanes){0};
    }
}

static bool gather_sky(Pass *pass)
{
    Bake *bake = pass->bake;
    bool only_fills = bake->lighting.sky_only_fills;
    pass->indirect->sky_glow = bake->lighting.sky_glow;
    if (!run_pass(pass, !bake->settings.bounces || only_fills))
        return false;
    if (!only_fills)
        return true;
    pass->indirect->sky_glow = (Vec3){0};
    return bake_each(bake, pass->blocks.count, turn_sky_into_fill, pass);
}

static void mark_clusters_of_style(const LuxelBlock *block, uint8_t style, bool *holds)
{
    for (uint32_t i = 0; i < block->batch_count; i++) {
        const LuxelBatch *batch = &block->batches[i];
        for (const LightSum *light_sum = batch->light_sums; light_sum; light_sum = light_sum->next)
            EACH_SLOT (lane, light_sum->style == style ? light_sum->lanes : 0)
                if (batch->clusters[lane] != NO_CLUSTER)
                    holds[batch->clusters[lane]] = true;
    }
}

/* A style is mostly one flickering lamp, whose bounce only a few clusters can see. */
static bool *clusters_seeing_style(Arena *arena, const Bake *bake, uint8_t style)
{
    const Visibility *visibility = &bake->pvs.visibility;
    if (!style || !visibility->cluster_count || bake->pvs.stops_at_liquids)
        return NULL;
    bool *holds = NEW(arena, bool, visibility->cluster_count);
    bool *sees = NEW(arena, bool, visibility->cluster_count);
    for (size_t i = 0; i < bake->blocks.count; i++)
        mark_clusters_of_style(&bake->blocks.items[i], style, holds);
    for (int32_t cluster = 0; cluster < (int32_t)visibility->cluster_count; cluster++)
        for (uint32_t other = 0; holds[cluster] && other < visibility->cluster_count; other++)
            sees[other] |= visibility_sees(visibility, cluster, (int32_t)other);
    return sees;
}

typedef struct {
    const Pass *pass;
    float factor;
} Boost;

static void boost_block(void *context, size_t index, Tracer *tracer)
{
    const Boost *boost = context;
    const LuxelBlock *block = &tracer->bake->blocks.items[boost->pass->blocks.items[index]];
    for (uint32_t i = 0; i < block->batch_count; i++) {
        for (LightSum *sum = block->batches[i].light_sums; sum; sum = sum->next) {
            if (sum->style != boost->pass->style || sum->role != ROLE_INDIRECT)
                continue;
            EACH_SLOT (lane, sum->lanes)
                lanes_set(&sum->light, lane,
                          vec3_scale(lanes_get(&sum->light, lane), boost->factor));
        }
    }
}

/* Raises the indirect light by what `more` bounces would add. `means` are what the level reflected
 * after none, one and two, and each further bounce is taken to shrink as the second did. */
static bool infer_bounces(const Pass *pass, const double means[3], uint32_t more)
{
    static const double MOST_FACTOR = 1000;
    double step = means[2] - means[1], gain = step / (means[1] - means[0]), sum = 0;
    for (uint32_t i = 0; i < more; i++)
        sum += step *= gain;
    double factor = clamp(1 + sum / (means[2] - means[0]), 1, MOST_FACTOR);
    return bake_each(pass->bake, pass->blocks.count, boost_block, &(Boost){pass, (float)factor});
}

/* The last pass stays in `arena`. */
static bool bounce(Arena *arena, Pass *pass)
{
    Bake *bake = pass->bake;
    Indirect *indirect = pass->indirect;
    ArenaMark mark = arena_mark(arena);
    double means[3] = {0}; /* of the last three passes */
    for (uint32_t left = bake->settings.bounces; left--;) {
        arena_rewind(arena, mark);
        pass->sees_style = clusters_seeing_style(arena, bake, pass->style);
        if (!reflected_light(arena, bake, pass->style, &indirect->reflected))
            return false;
        means[0] = means[1];
        means[1] = means[2];
        means[2] = indirect->reflected.mean;
        if (!bake->settings.exhaustive && means[2] <= means[1] * (1 + SETTLED))
            left = 0;
        if (bake->settings.is_draft && means[0] > 0 && left) {
            arena_rewind(arena, mark);
            if (!infer_bounces(pass, means, left)
                || !reflected_light(arena, bake, pass->style, &indirect->reflected))
                return false;
            pass->sees_style = clusters_seeing_style(arena, bake, pass->style);
            left = 0;
        }
        indirect->vpls =
            light_index_of(arena, bake->job->pool, &bake->pvs, indirect->reflected.vpls,
                           bake->settings.exhaustive ? 0 : UNSEEN_VPL);
        if (!run_pass(pass, !left))
            return false;
    }
    return true;
}

static bool sky_glows(const Bake *bake)
{
    return vec3_length(bake->lighting.sky_glow) > 0;
}

static bool style_bounces(const Bake *bake, unsigned style)
{
    return bake->settings.styles_bounce && bake->lighting.has_style[style];
}

uint32_t indirect_pass_count(const Bake *bake)
{
    uint32_t styles = 1;
    for (unsigned style = 1; style < NO_STYLE; style++)
        styles += style_bounces(bake, style);
    return styles * bake->settings.bounces + sky_glows(bake);
}

static bool run_passes(Arena *arena, Bake *bake, IndexList blocks, Indirect *indirect)
{
    if (!gather_prepare(arena, bake, indirect))
        return false;
    bake->has_gathered = true;
    ArenaMark mark = arena_mark(arena);
    for (unsigned style = 1; style < NO_STYLE; style++) {
        Indirect of_style = *indirect;
        if (style_bounces(bake, style)
            && !bounce(arena, &(Pass){bake, blocks, &of_style, (uint8_t)style}))
            return false;
        arena_rewind(arena, mark);
    }
    Pass pass = {bake, blocks, indirect};
    return (!sky_glows(bake) || gather_sky(&pass)) && bounce(arena, &pass);
}

static void drop_indirect(void *context, size_t index, Tracer *tracer)
{
    const IndexList *blocks = context;
    const LuxelBlock *block = &tracer->bake->blocks.items[blocks->items[index]];
    for (uint32_t i = 0; i < block->batch_count; i++)
        batch_drop_light(&block->batches[i], 1U << ROLE_INDIRECT | 1U << ROLE_SKY_FILL);
}

void indirect_forget(Bake *bake)
{
    bake->indirect = NULL;
    arena_destroy(&bake->indirect_arena);
}

bool indirect_run(Bake *bake, const Selection *selection)
{
    /* Each pass reflects what the one before left, so the first must find none. */
    IndexList blocks = selection->blocks;
    if (bake->has_gathered && !bake_each(bake, blocks.count, drop_indirect, &blocks))
        return false;
    if (!indirect_pass_count(bake)) {
        indirect_forget(bake);
        return true;
    }
    Arena arena = arena_like(bake->job->arena);
    Indirect *indirect = NEW(&arena, Indirect, 1);
    if (!run_passes(&arena, bake, blocks, indirect)) {
        arena_destroy(&arena);
        return false;
    }
    indirect_forget(bake);
    bake->indirect = indirect;
    bake->indirect_arena = arena;
    return true;
}
