#include "compilers/tools/preview/painter.h"

/* Tables stand in for powers: this many steps for each stored byte, and from black to white. */
enum { BYTE_STEPS = 16, LIGHT_BYTES = 1024, TONE_STEPS = 16384, HALF_ALPHA = 128 };

/* An overview is a map, on which dark rooms must show too. */
static const float OVERVIEW_LEAST_LIGHT = 0.5F;

static const double WIRE_WIDTH = 1.2, DOME_REPEATS = 3, DOME_FLATNESS = 3;
static const Colour WIRE = {0.85F, 0.9F, 0.95F, 1}, BEHIND_WIRES = {0.025F, 0.032F, 0.045F, 1};

struct Painter {
    const Scenery *scenery;
    Mips *mips; /* of each picture */
    float styles[NO_STYLE + 1];
    float linear[(UINT8_MAX + 1) * BYTE_STEPS], light[LIGHT_BYTES * BYTE_STEPS];
    uint8_t bytes[TONE_STEPS + 1];
};

static void make_mips(void *context, size_t index, Worker *worker)
{
    Painter *painter = context;
    painter->mips[index] =
        mips_of(worker->results, painter->scenery->looks.gallery.pictures.items[index].image);
}

const Painter *painter_of(Job *job, const Scenery *scenery)
{
    size_t pictures = scenery->looks.gallery.pictures.count;
    LightCurve curve = scenery->curve;
    Painter *painter = NEW(job->arena, Painter, 1);
    painter->scenery = scenery;
    painter->mips = NEW(job->arena, Mips, pictures);
    parallel_for(job->pool, pictures, make_mips, painter);
    for (size_t i = 0; i < COUNT_OF(painter->styles); i++)
        painter->styles[i] = (float)styles_value(&scenery->styles, (uint8_t)i);
    for (size_t i = 0; i < COUNT_OF(painter->linear); i++)
        painter->linear[i] = (float)srgb_to_linear((double)i / (UINT8_MAX * BYTE_STEPS));
    for (size_t i = 0; i < COUNT_OF(painter->light); i++)
        painter->light[i] =
            (float)(scenery->exposure
                    * larger(pow((double)i / BYTE_STEPS / curve.neutral, curve.gamma),
                             curve.least));
    for (size_t i = 0; i < COUNT_OF(painter->bytes); i++)
        painter->bytes[i] = (uint8_t)lround(UINT8_MAX * linear_to_srgb((double)i / TONE_STEPS));
    return painter;
}

uint8_t painter_byte(const Painter *painter, float linear)
{
    return painter->bytes[(int)(clamp(linear, 0, 1) * TONE_STEPS + 0.5)];
}

static Colour look_up(const float *table, size_t size, Colour bytes)
{
    Colour out = bytes / UINT8_MAX;
    for (int channel = 0; channel < 3; channel++)
        out[channel] = table[(int)clamp(bytes[channel] * BYTE_STEPS + 0.5, 0, (double)size - 1)];
    return out;
}

static Colour linear_of(const Painter *painter, Colour stored)
{
    return look_up(painter->linear, COUNT_OF(painter->linear), stored);
}

static Colour opaque(Vec3 colour)
{
    return (Colour){(float)colour.x, (float)colour.y, (float)colour.z, 1};
}

/* A place on a triangle: its corners' weights, and where its texture is. */
typedef struct {
    double weights[3];
    Footprint footprint;
} Spot;

static Spot spot_at(const Triangle *triangle, double x, double y)
{
    Spot spot = {0};
    double sum = 0;
    for (int i = 0; i < 3; i++)
        sum += spot.weights[i] = larger(at_pixel(triangle->edges[i], x, y), 0);
    double share = 1 / larger(sum, 1e-30);
    for (int i = 0; i < 3; i++) {
        spot.weights[i] *= share;
        for (int row = 0; row < 2; row++)
            spot.footprint.at[row] += spot.weights[i] * triangle->corners[i]->uv[row];
    }
    for (int i = 0; i < 3; i++) {
        for (int row = 0; row < 2; row++) {
            double away = (triangle->corners[i]->uv[row] - spot.footprint.at[row]) * share;
            spot.footprint.steps[0][row] += triangle->edges[i].x * away;
            spot.footprint.steps[1][row] += triangle->edges[i].y * away;
        }
    }
    return spot;
}

static Colour light_at(const Painter *painter, const Triangle *triangle, const Spot *spot)
{
    Colour sum = {0};
    double u = 0, v = 0;
    for (int i = 0; i < 3; i++) {
        const Vertex *corner = triangle->corners[i];
        u += spot->weights[i] * corner->light_uv[0];
        v += spot->weights[i] * corner->light_uv[1];
        if (triangle->batch->page == NO_PAGE)
            sum += (Colour){corner->light[0], corner->light[1], corner->light[2]}
                   * (float)spot->weights[i];
    }
    const Vertex *first = triangle->corners[0];
    for (int layer = 0; triangle->batch->page != NO_PAGE && layer < MOST_STYLES; layer++)
        if (painter->styles[first->light[layer]] > 0)
            sum += filter_clamped(painter->scenery->pages.items[triangle->batch->page],
                                  u + layer * (double)first->style_step, v)
                   * painter->styles[first->light[layer]];
    Colour light = look_up(painter->light, COUNT_OF(painter->light), sum);
    light[3] = 1;
    return light;
}

static Colour sky_box_toward(const Painter *painter, Vec3 way)
{
    /* Of each side, the ways right and down in its picture. */
    static const Vec3 AXES[SKY_SIDES][2] = {
        {{{0, -1, 0}}, {{0, 0, -1}}}, {{{0, 1, 0}}, {{0, 0, -1}}}, {{{1, 0, 0}}, {{0, 0, -1}}},
        {{{-1, 0, 0}}, {{0, 0, -1}}}, {{{0, -1, 0}}, {{1, 0, 0}}}, {{{0, -1, 0}}, {{-1, 0, 0}}}};
    int axis = vec3_major_axis(way), side = 2 * axis + (way.at[axis] < 0);
    double reach = 2 * fabs(way.at[axis]);
    return filter_clamped(*painter->mips[painter->scenery->looks.sky_box[side]].levels,
                          0.5 + vec3_dot(way, AXES[side][0]) / reach,
                          0.5 + vec3_dot(way, AXES[side][1]) / reach);
}

static Colour sky_at(const Painter *painter, const Lens *lens, const Look *look, double x, double y)
{
    Vec3 way = frame_apply(&lens->frame, vec3(x, y, lens->scale));
    if (painter->scenery->looks.sky_box[0] != NO_PICTURE)
        return linear_of(painter, sky_box_toward(painter, way));
    if (look->picture == NO_PICTURE)
        return opaque(SKY_COLOUR);
    way = vec3_scale(vec3_unit(vec3(way.x, way.y, DOME_FLATNESS * way.z)), DOME_REPEATS);
    return linear_of(painter, filter_repeating(*painter->mips[look->picture].levels, way.x, way.y));
}

static Colour wire_at(const Painter *painter, const Triangle *triangle, double x, double y)
{
    double nearest = WIRE_WIDTH;
    for (int i = 0; i < 3; i++) {
        Vec3 edge = triangle->edges[i];
        if (triangle->outline >> i & 1)
            nearest =
                smaller(nearest, at_pixel(edge, x, y) / sqrt(edge.x * edge.x + edge.y * edge.y));
    }
    bool is_sky = painter->scenery->looks.looks.items[triangle->batch->look].is_sky;
    float share = (float)clamp(1 - nearest / WIRE_WIDTH, 0, 1);
    return BEHIND_WIRES + (WIRE - BEHIND_WIRES) * share * share * (is_sky ? 0.2F : 1);
}

static Colour overview_light(const Painter *painter, Colour light)
{
    const Scenery *scenery = painter->scenery;
    if (scenery->is_lit)
        light = (light / (1 + light / 2) + OVERVIEW_LEAST_LIGHT) * (float)scenery->brightening;
    light[3] = 1;
    return light;
}

static Colour texture_at(const Painter *painter, int32_t picture, const Spot *spot)
{
    return linear_of(painter, filter_footprint(&painter->mips[picture], &spot->footprint));
}

Colour painter_colour(const Painter *painter, const Lens *lens, Mode mode, const Triangle *triangle,
                      double x, double y)
{
    const Look *look = &painter->scenery->looks.looks.items[triangle->batch->look];
    if (mode == MODE_WIREFRAME)
        return wire_at(painter, triangle, x, y);
    if (look->is_sky)
        return sky_at(painter, lens, look, x, y);
    Spot spot = spot_at(triangle, x, y);
    Colour light = light_at(painter, triangle, &spot), colour;
    if (mode == MODE_LIGHT_ONLY) {
        /* Full light is mid grey and none is white, so that a fault shows in sunlight too. */
        colour = light / (float)(1 + larger(larger(light[0], light[1]), light[2]));
        colour[3] = look->cover > COVER_MASKED ? texture_at(painter, look->picture, &spot)[3] : 1;
    } else {
        if (lens->depth)
            light = overview_light(painter, light);
        colour = texture_at(painter, look->picture, &spot) * light;
        if (look->glow_picture != NO_PICTURE)
            colour += texture_at(painter, look->glow_picture, &spot) * (Colour){1, 1, 1};
    }
    colour[3] *= (float)look->alpha;
    return colour;
}

bool painter_has_hole(const Painter *painter, const Triangle *triangle, double x, double y)
{
    const Look *look = &painter->scenery->looks.looks.items[triangle->batch->look];
    const double *at = (Spot[])
    {
        spot_at(triangle, x, y)
        } -> footprint.at;
    return filter_repeating(*painter->mips[look->picture].levels, at[0], at[1])[3] < HALF_ALPHA;
}
