#include "compilers/radiance/indirect.h"

#include "compilers/radiance/gather.h"
#include "compilers/radiance/sites.h"

enum { MOST_ROUNDS = 8, USUAL_LUXEL_SIDE = 16, UNSEEN_PASS_THINNING = 4 };

/* Against a full light of 255. Hot spots are many, so this is well below one lamp's. */
static const double UNSEEN_HOT_SPOT = 0.02;

typedef struct {
    Bake *bake;
    Sites sites; /* none in an exhaustive bake, where each luxel gathers for itself */
    uint8_t style;
    bool *sees_style; /* by cluster; NULL if all may */
    Indirect indirect;
} Pass;

/* A level whose luxels are coarse asks for no finer bounce, and is often vast. */
static double coarseness(const Bake *bake)
{
    double area = 0;
    for (size_t face = 0; face < bake->level->faces.count; face++)
        area += luxel_grid_area(&bake->lightmaps[face].grid)
                * (double)lightmap_size(&bake->lightmaps[face]);
    return larger(round(sqrt(area / larger((double)bake->luxel_count, 1)) / USUAL_LUXEL_SIDE), 1);
}

static bool may_see_style(const Pass *pass, const Region *region)
{
    bool sees = !pass->sees_style;
    for (uint32_t i = 0; !sees && i < region->cluster_count; i++)
        sees = region->clusters[i] == NO_CLUSTER || pass->sees_style[region->clusters[i]];
    return sees;
}

static void gather_sites(const Pass *pass, Tracer *tracer, Site *sites, uint32_t count)
{
    Receivers receivers;
    Vec3 light[RAY_BATCH] = {0};
    double area = 0, spacing = pass->sites.spacing;
    receivers_start(&receivers, tracer);
    for (uint32_t i = 0; i < count; i++) {
        receivers_add(&receivers, i, &sites[i].luxel);
        area += luxel_grid_area(&pass->bake->lightmaps[sites[i].face].grid) / count;
    }
    /* Where luxels are further apart than sites, each has fewer to blend, and needs more rays. */
    uint32_t rounds = (uint32_t)clamp(area / (spacing * spacing), 1, MOST_ROUNDS);
    if (may_see_style(pass, &receivers.region))
        gather(&pass->indirect, &receivers, rounds, light);
    for (uint32_t i = 0; i < count; i++)
        sites[i].light = packed(light[i]);
}

static void gather_block(void *context, size_t block, Tracer *tracer)
{
    const Pass *pass = context;
    SiteList sites = pass->sites.of_block[block];
    for (size_t first = 0; first < sites.count; first += RAY_BATCH)
        gather_sites(pass, tracer, &sites.items[first],
                     (uint32_t)smaller((double)(sites.count - first), RAY_BATCH));
}

static void blend_tile(void *context, size_t index, Tracer *tracer)
{
    const Pass *pass = context;
    const Bake *bake = pass->bake;
    Tile *tile = &bake->tiles.items[index];
    if (!tile->placed || !takes_indirect_light(&bake->lightmaps[tile->face]))
        return;
    Receivers receivers;
    receivers_of_tile(&receivers, tracer, tile);
    if (!may_see_style(pass, &receivers.region))
        return;
    receivers.model = 0;
    receivers.facing = FACING_FRONT;
    Vec3 light[RAY_BATCH];
    /* A luxel in a nook, which sees no site, gathers for itself. */
    if (pass->sites.of_block)
        receivers.slots = sites_blend(&pass->sites, &receivers, light);
    if (receivers.slots)
        gather(&pass->indirect, &receivers, 1, light);
    Packed *term = tile_term(tracer->results, tile, pass->style, ROLE_INDIRECT);
    EACH_SLOT (slot, tile->placed)
        term[slot] = packed(light[slot]);
}

/* What a pass finds is seen only as a blur in the next, unless it `shows` in the result itself. */
static void run_pass(Arena *arena, Pass *pass, bool shows)
{
    Bake *bake = pass->bake;
    bool is_thinned = (!shows || pass->style) && !bake->settings.exhaustive;
    gather_choose_rays(arena, &pass->indirect,
                       bake->settings.site_rays / (is_thinned ? UNSEEN_PASS_THINNING : 1));
    bake_step(bake, pass->sites.blocks.ranges.count, gather_block, pass);
    bake_step(bake, bake->tiles.count, blend_tile, pass);
}

static void fill_with_sky(void *context, size_t index, Tracer *tracer)
{
    Tile *tile = &((Bake *)context)->tiles.items[index];
    Packed *steady = tile_term(tracer->results, tile, 0, ROLE_STEADY);
    Packed *sky = tile_term(tracer->results, tile, 0, ROLE_INDIRECT);
    EACH_SLOT (slot, tile->placed) {
        steady[slot] = packed_larger(steady[slot], sky[slot]);
        sky[slot] = (Packed){0};
    }
}

static void gather_sky(Arena *arena, Pass *pass)
{
    Bake *bake = pass->bake;
    bool only_fills = bake->lighting.sky_only_fills;
    pass->indirect.sky_glow = bake->lighting.sky_glow;
    run_pass(arena, pass, !bake->settings.bounces || only_fills);
    if (only_fills) {
        bake_each(bake, bake->tiles.count, fill_with_sky, bake);
        pass->indirect.sky_glow = (Vec3){0};
    }
}

/* A style is mostly one flickering lamp, whose bounce only a few clusters can see. */
static bool *clusters_seeing_style(Arena *arena, const Bake *bake, uint8_t style)
{
    const Visibility *visibility = &bake->sight.visibility;
    if (!style || !visibility->cluster_count || bake->sight.stops_at_liquids)
        return NULL;
    bool *holds = NEW(arena, bool, visibility->cluster_count);
    bool *sees = NEW(arena, bool, visibility->cluster_count);
    for (size_t i = 0; i < bake->tiles.count; i++) {
        const Tile *tile = &bake->tiles.items[i];
        for (const Term *term = tile->terms; term; term = term->next) {
            EACH_SLOT (slot, term->style == style ? tile->placed : 0) {
                int32_t cluster = bake_luxel(bake, tile, slot)->cluster;
                if (cluster == NO_CLUSTER || holds[cluster])
                    continue;
                holds[cluster] = true;
                for (uint32_t other = 0; other < visibility->cluster_count; other++)
                    sees[other] |= visibility_sees(visibility, cluster, (int32_t)other);
            }
        }
    }
    return sees;
}

/* The last pass stays in `arena`. */
static void bounce(Arena *arena, Pass *pass)
{
    Bake *bake = pass->bake;
    Indirect *indirect = &pass->indirect;
    ArenaMark mark = arena_mark(arena);
    for (uint32_t left = bake->settings.bounces; left--;) {
        arena_rewind(arena, mark);
        pass->sees_style = clusters_seeing_style(arena, bake, pass->style);
        indirect->reflected = reflected_light(
            arena, bake, pass->sites.of_block ? &pass->sites.blocks : NULL, pass->style);
        indirect->hot_spots = light_index_of(arena, bake->job->pool, &bake->sight,
                                             indirect->reflected.hot_spots, UNSEEN_HOT_SPOT);
        run_pass(arena, pass, !left);
    }
}

static bool sky_glows(const Bake *bake)
{
    return vec3_length(bake->lighting.sky_glow) > 0;
}

static bool style_bounces(const Bake *bake, unsigned style)
{
    return bake->settings.styles_bounce && bake->lighting.has_style[style];
}

uint32_t indirect_step_count(const Bake *bake)
{
    uint32_t styles = 1;
    for (unsigned style = 1; style < NO_STYLE; style++)
        styles += style_bounces(bake, style);
    return 2 * (styles * bake->settings.bounces + sky_glows(bake));
}

void indirect_run(Arena *arena, Bake *bake)
{
    if (!indirect_step_count(bake))
        return;
    Pass *pass = NEW(arena, Pass, 1);
    pass->bake = bake;
    if (!bake->settings.exhaustive)
        pass->sites = sites_choose(arena, bake, bake->settings.site_spacing * coarseness(bake));
    ArenaMark mark = arena_mark(arena);
    for (unsigned style = 1; style < NO_STYLE; style++) {
        if (style_bounces(bake, style))
            bounce(arena, &(Pass){bake, pass->sites, (uint8_t)style});
        arena_rewind(arena, mark);
    }
    if (sky_glows(bake))
        gather_sky(arena, pass);
    bounce(arena, pass);
    bake->indirect = &pass->indirect;
}
