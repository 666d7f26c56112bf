#include "compilers/formats/lightmap.h"

/* Axes flatter than this against the plane put a luxel's neighbour off the map. */
static const double LEAST_AXIS_VOLUME = 1e-4;

static const uint8_t LIT_HEADER[8] = {'Q', 'L', 'I', 'T', 1};

void colour_to_bytes(Vec3 colour, uint8_t out[3])
{
    /* So that a sum which is whole but for rounding is not stored as one less. */
    static const double SLACK = 1e-3;
    colour = colour_limited(colour, 255);
    for (int channel = 0; channel < 3; channel++)
        out[channel] = colour.at[channel] > 0 ? (uint8_t)(colour.at[channel] + SLACK) : 0;
}

uint8_t *lit_create(Arena *arena, size_t samples, Bytes *file)
{
    size_t size = sizeof LIT_HEADER + 3 * samples;
    uint8_t *data = memcpy(NEW(arena, uint8_t, size), LIT_HEADER, sizeof LIT_HEADER);
    *file = (Bytes){data, size};
    return data + sizeof LIT_HEADER;
}

Bytes lit_samples(Bytes file, size_t samples)
{
    bool fits = file.size == sizeof LIT_HEADER + 3 * samples
                && memcmp(file.data, LIT_HEADER, sizeof LIT_HEADER) == 0;
    return fits ? (Bytes){file.data + sizeof LIT_HEADER, 3 * samples} : (Bytes){0};
}

void light_sample_encode(Vec3 light, uint8_t out[LIGHT_SAMPLE_BYTES])
{
    double most = 0;
    for (int channel = 0; channel < 3; channel++) {
        light.at[channel] = light.at[channel] > 0 ? smaller(light.at[channel], 1e38) : 0;
        most = larger(most, light.at[channel]);
    }
    int exponent = 0;
    if (frexp(most / FULL_LIGHT, &exponent) == 0.5)
        exponent--;
    exponent = exponent < INT8_MIN ? INT8_MIN : exponent;
    double scale = ldexp(1, -exponent);
    for (int channel = 0; channel < 3; channel++)
        out[channel] = (uint8_t)smaller(light.at[channel] * scale + 0.5, 255);
    out[3] = (uint8_t)exponent;
}

Vec3 light_sample_decode(const uint8_t sample[LIGHT_SAMPLE_BYTES])
{
    /* Two to the power, built from its bits: a picture decodes millions of samples. */
    uint64_t bits = (uint64_t)(1023 + (int8_t)sample[3]) << 52;
    double scale;
    memcpy(&scale, &bits, sizeof scale);
    return vec3_scale(vec3(sample[0], sample[1], sample[2]), scale);
}

static bool grid_of(const Level *level, const Face *face, bool is_stretched, LuxelGrid *out)
{
    *out = (LuxelGrid){face->lightmap_size[0], face->lightmap_size[1]};
    const Projection *axes = level->mappings.items[face->mapping].lightmap;
    Plane plane = level->planes.items[face->plane];
    Vec3 across[2] = {vec3_cross(axes[1].axis, plane.normal),
                      vec3_cross(plane.normal, axes[0].axis)};
    double volume = vec3_dot(axes[0].axis, across[0]);
    if (!out->width || !out->height || face->corners.count < 3
        || !(fabs(volume)
             > LEAST_AXIS_VOLUME * vec3_length(axes[0].axis) * vec3_length(axes[1].axis)))
        return false;

    const uint32_t *corners = &level->corners.items[face->corners.first];
    Vec3 start = level->vertices.items[corners[0]];
    out->origin = start = vec3_along(start, plane.normal, -plane_height(plane, start));
    for (int i = 0; i < 2; i++) {
        double least = INFINITY, most = -INFINITY;
        for (uint32_t corner = 0; corner < face->corners.count; corner++) {
            double at = projection_at(axes[i], level->vertices.items[corners[corner]]);
            least = smaller(least, at);
            most = larger(most, at);
        }
        uint32_t gaps = face->lightmap_size[i] - 1;
        double stretch = !is_stretched ? 1 : gaps ? (most - least) / gaps : 0;
        double shrink = stretch > 0 ? 1 / stretch : 0;
        least = is_stretched ? least : face->lightmap_mins[i];
        out->units[i] = vec3_scale(across[i], 1 / volume);
        out->steps[i] = vec3_scale(out->units[i], stretch);
        out->origin = vec3_along(out->origin, out->units[i], least - projection_at(axes[i], start));
        out->to_grid[i] =
            (Projection){vec3_scale(axes[i].axis, shrink), (axes[i].offset - least) * shrink};
    }
    return true;
}

bool luxel_grid_of(const Level *level, const Face *face, LuxelGrid *out)
{
    return grid_of(level, face, true, out);
}

bool luxel_grid_on_lattice(const Level *level, const Face *face, LuxelGrid *out)
{
    return grid_of(level, face, false, out);
}
