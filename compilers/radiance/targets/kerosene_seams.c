/* Points along each shared edge give equations: what one face filters there must equal what the
 * other does. They are met in turn, each by the least change to its eight luxels (Kaczmarz's
 * method). A luxel's share of a change grows with its light, so that black stays black. */
#include "compilers/radiance/targets/kerosene_seams.h"

#include "base/index_table.h"

enum { ROUNDS = 32, POINTS_PER_LUXEL = 2, MOST_POINTS = 256, TAPS = 8 };

/* No luxel moves by more than this factor, so a real edge of light is never smeared far. */
static const double MOST_CHANGE = 3;

typedef struct {
    uint32_t luxels[TAPS]; /* among those of the plane that are in play */
    float weights[TAPS];   /* the second face's are negative */
} Equation;

typedef struct {
    size_t index; /* in the level */
    Vec3 baked, light;
} Unknown;

typedef struct {
    const Bake *bake;
    const uint8_t *baked;
    uint8_t *mended;
    IndexList *faces_of_plane;
} Seams;

typedef struct {
    const Seams *seams;
    Arena *arena;
    IndexTable unknown_of_luxel;
    LIST(Unknown) unknowns;
    LIST(Equation) equations;
} SeamSolver;

static uint32_t unknown_for(SeamSolver *solver, size_t luxel)
{
    uint32_t index = (uint32_t)solver->unknowns.count;
    if (!index_table_get(&solver->unknown_of_luxel, luxel, &index)) {
        Vec3 light = light_sample_decode(solver->seams->baked + luxel * LIGHT_SAMPLE_BYTES);
        index_table_add(&solver->unknown_of_luxel, luxel, index);
        LIST_PUSH(solver->arena, &solver->unknowns, (Unknown){luxel, light, light});
    }
    return index;
}

static void add_taps(SeamSolver *solver, uint32_t face, Vec3 point, int side, Equation *equation)
{
    const Lightmap *lightmap = &solver->seams->bake->lightmaps[face];
    const LuxelGrid *grid = &lightmap->grid;
    double column = clamp(projection_at(grid->to_grid[0], point), 0, grid->width - 1);
    double row = clamp(projection_at(grid->to_grid[1], point), 0, grid->height - 1);
    size_t left = (size_t)smaller(column, grid->width - 2),
           top = (size_t)smaller(row, grid->height - 2);
    for (int tap = 0; tap < 4; tap++) {
        size_t x = left + tap % 2, y = top + tap / 2;
        double weight = (1 - fabs(column - (double)x)) * (1 - fabs(row - (double)y));
        equation->luxels[4 * side + tap] =
            unknown_for(solver, lightmap->first + y * grid->width + x);
        equation->weights[4 * side + tap] = (float)(side ? -weight : weight);
    }
}

/* Under a wall, or along its foot, the two sides of an edge are rightly different. */
static bool is_in_the_open(const SeamSolver *solver, const Surface *surface, Vec3 point,
                           Vec3 across)
{
    const Bake *bake = solver->seams->bake;
    point = vec3_along(point, surface->plane.normal, bake->settings.lift);
    Vec3 sides[2] = {vec3_along(point, across, 0.5), vec3_along(point, across, -0.5)};
    uint32_t leaves[2];
    return !occluders_bury(&bake->occluders, solver->arena, surface->model, sides, first_slots(2),
                           leaves);
}

static void add_edge(SeamSolver *solver, const uint32_t faces[2], Vec3 from, Vec3 to)
{
    const Bake *bake = solver->seams->bake;
    const Surface *surface = &bake->occluders.surfaces.items[faces[0]];
    Vec3 edge = vec3_sub(to, from), across = vec3_unit(vec3_cross(edge, surface->plane.normal));
    double luxels = 0;
    for (int i = 0; i < 4; i++)
        luxels = larger(
            luxels, fabs(vec3_dot(bake->lightmaps[faces[i / 2]].grid.to_grid[i % 2].axis, edge)));
    int points = (int)clamp(ceil(luxels * POINTS_PER_LUXEL), 2, MOST_POINTS);
    for (int i = 0; i < points; i++) {
        Vec3 point = vec3_along(from, edge, (i + 0.5) / points);
        if (!is_in_the_open(solver, surface, point, across))
            continue;
        Equation equation;
        for (int side = 0; side < 2; side++)
            add_taps(solver, faces[side], point, side, &equation);
        LIST_PUSH(solver->arena, &solver->equations, equation);
    }
}

/* Faces of two groups or models may be lit apart on purpose. */
static bool are_lit_alike(const Bake *bake, const uint32_t faces[2])
{
    const FaceRules *a = bake->lightmaps[faces[0]].rules, *b = bake->lightmaps[faces[1]].rules;
    return bake->occluders.surfaces.items[faces[0]].model
               == bake->occluders.surfaces.items[faces[1]].model
           && a->channels == b->channels && a->ignores_lights == b->ignores_lights
           && vec3_distance(a->minlight, b->minlight) == 0 && !a->without_minlight
           && !b->without_minlight;
}

static void find_equations(SeamSolver *solver, IndexList faces)
{
    const Level *level = solver->seams->bake->level;
    IndexTable face_of_edge = {.arena = solver->arena};
    for (size_t i = 0; i < faces.count; i++) {
        Range corners = level->faces.items[faces.items[i]].corners;
        for (uint32_t k = 0; k < corners.count; k++) {
            uint64_t from = level->corners.items[corners.first + k];
            uint64_t to = level->corners.items[corners.first + (k + 1) % corners.count];
            uint32_t pair[2] = {faces.items[i]};
            if (!index_table_get(&face_of_edge, to << 32 | from, &pair[1]))
                index_table_add(&face_of_edge, from << 32 | to, pair[0]);
            else if (pair[0] != pair[1] && are_lit_alike(solver->seams->bake, pair))
                add_edge(solver, pair, level->vertices.items[from], level->vertices.items[to]);
        }
    }
}

static void relax(const Equation *equation, Unknown *unknowns, int channel)
{
    double error = 0, give = 0;
    for (int tap = 0; tap < TAPS; tap++) {
        const Unknown *luxel = &unknowns[equation->luxels[tap]];
        error += equation->weights[tap] * luxel->light.at[channel];
        give += equation->weights[tap] * equation->weights[tap] * luxel->baked.at[channel];
    }
    double step = give > 1e-9 ? error / give : 0;
    for (int tap = 0; tap < TAPS; tap++) {
        Unknown *luxel = &unknowns[equation->luxels[tap]];
        double baked = luxel->baked.at[channel];
        luxel->light.at[channel] =
            clamp(luxel->light.at[channel] - step * equation->weights[tap] * baked,
                  baked * (1 / MOST_CHANGE), baked * MOST_CHANGE);
    }
}

static void mend_plane(void *context, size_t plane, Tracer *tracer)
{
    const Seams *seams = context;
    SeamSolver solver = {seams, tracer->scratch, {.arena = tracer->scratch}};
    if (seams->faces_of_plane[plane].count > 1)
        find_equations(&solver, seams->faces_of_plane[plane]);
    for (int round = 0; round < ROUNDS; round++)
        for (size_t i = 0; i < solver.equations.count; i++)
            for (int channel = 0; channel < 3; channel++)
                relax(&solver.equations.items[i], solver.unknowns.items, channel);
    for (size_t i = 0; i < solver.unknowns.count; i++)
        light_sample_encode(solver.unknowns.items[i].light,
                            seams->mended + solver.unknowns.items[i].index * LIGHT_SAMPLE_BYTES);
}

bool seams_mend(Bake *bake, const Selection *selection, const uint8_t *baked, uint8_t *mended)
{
    const Level *level = bake->level;
    Arena arena = arena_like(bake->job->arena);
    bool *is_selected = NEW(&arena, bool, level->planes.count);
    for (uint32_t face = 0; face < level->faces.count; face++)
        is_selected[level->faces.items[face].plane] |= selection->faces[face];
    Seams seams = {bake, baked, mended, NEW(&arena, IndexList, level->planes.count)};
    for (uint32_t face = 0; face < level->faces.count; face++) {
        const Lightmap *lightmap = &bake->lightmaps[face];
        uint32_t plane = level->faces.items[face].plane;
        if (is_selected[plane] && lightmap->tiles.count && lightmap->grid.width > 1
            && lightmap->grid.height > 1)
            LIST_PUSH(&arena, &seams.faces_of_plane[plane], face);
    }
    bool ok = bake_each(bake, level->planes.count, mend_plane, &seams);
    arena_destroy(&arena);
    return ok;
}
