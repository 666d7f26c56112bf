#include "compilers/preview/preview.h"

#include "base/text.h"
#include "compilers/content/materials.h"
#include "compilers/formats/png.h"
#include "compilers/model/target.h"
#include "compilers/preview/camera.h"
#include "compilers/preview/scenery.h"
#include "compilers/rays/standing_level.h"

enum { PIXEL_SAMPLES = 4, PIXELS_IN_BATCH = RAY_BATCH / PIXEL_SAMPLES, TONE_STEPS = 16384 };

/* A turned grid, so that no two share a row or a column. */
static const double SAMPLE_PLACES[PIXEL_SAMPLES][2] = {
    {0.375, 0.125}, {0.875, 0.375}, {0.625, 0.875}, {0.125, 0.625}};

/* Half the picture's height, one unit ahead: 90 degrees across a 4:3 picture. */
static const double HALF_HEIGHT = 0.75;

typedef struct {
    Scenery scenery;
    Camera camera;
    Image image;
    uint8_t byte_of_linear[TONE_STEPS + 1];
} Shot;

static bool parse_size(const char *text, Image *image, Error *err)
{
    double width = PREVIEW_WIDTH, height = PREVIEW_HEIGHT;
    if (text) {
        const char *end = text + strlen(text), *cross = text_scan_number(text, end, &width);
        if (!cross || (*cross != 'x' && *cross != 'X')
            || text_scan_number(cross + 1, end, &height) != end || width != floor(width)
            || height != floor(height) || smaller(width, height) < 1
            || larger(width, height) > PREVIEW_MOST_SIDE)
            return error_set(err, ERROR_USAGE, "invalid_option",
                             "size must be WxH, each from 1 to %d, not \"%.60s\"",
                             PREVIEW_MOST_SIDE, text);
    }
    *image = (Image){(uint32_t)width, (uint32_t)height};
    return true;
}

static Vec3 direction_through(const Shot *shot, double x, double y)
{
    double step = 2 * HALF_HEIGHT / shot->image.height;
    return frame_apply(&shot->camera.frame, vec3((x - shot->image.width / 2.0) * step,
                                                 (y - shot->image.height / 2.0) * step, 1));
}

static Texel pixel_of(const Shot *shot, const Vec3 *samples)
{
    uint8_t bytes[3];
    for (int channel = 0; channel < 3; channel++) {
        double sum = 0;
        for (int i = 0; i < PIXEL_SAMPLES; i++)
            sum += clamp(samples[i].at[channel], 0, 1);
        bytes[channel] = shot->byte_of_linear[(int)(sum * TONE_STEPS / PIXEL_SAMPLES + 0.5)];
    }
    return (Texel){bytes[0], bytes[1], bytes[2], 255};
}

static void draw_row(void *context, size_t row, Worker *worker)
{
    (void)worker;
    const Shot *shot = context;
    for (uint32_t first = 0; first < shot->image.width; first += PIXELS_IN_BATCH) {
        Vec3 directions[RAY_BATCH], colours[RAY_BATCH];
        uint32_t count = 0;
        for (uint32_t x = first; x < shot->image.width && count < RAY_BATCH; x++)
            for (int i = 0; i < PIXEL_SAMPLES; i++)
                directions[count++] = direction_through(shot, x + SAMPLE_PLACES[i][0],
                                                        (double)row + SAMPLE_PLACES[i][1]);
        scenery_look(&shot->scenery, shot->camera.eye, directions, count, colours);
        for (uint32_t i = 0; i < count; i += PIXEL_SAMPLES)
            shot->image.texels[row * shot->image.width + first + i / PIXEL_SAMPLES] =
                pixel_of(shot, &colours[i]);
    }
}

/* A texture that the level holds comes before one of the content. */
static const Image *find_textures(Job *job, Content *content, const Level *level,
                                  LevelFormat format, const EntityList *entities)
{
    PairList world = entities->count ? entities->items[0].pairs : (PairList){0};
    const char *wads = pairs_get(&world, "_wad");
    MaterialLibrary *library = materials_open(job, content, level->dialect,
                                              wads && *wads ? wads : pairs_get(&world, "wad"));
    Image *textures = NEW(job->arena, Image, level->materials.count);
    for (size_t i = 0; i < level->materials.count; i++) {
        const Material *material = &level->materials.items[i];
        Miptex miptex;
        Error ignored;
        if (miptex_open(material->miptex, format == FORMAT_BSP30, &miptex, &ignored))
            textures[i] = miptex_decode(job->arena, &miptex,
                                        miptex.palette ? miptex.palette
                                                       : wad_set_palette(materials_wads(library)),
                                        material->masked);
        else
            materials_image(library, job->arena, material->name, &textures[i]);
    }
    return textures;
}

static bool open_level(Bytes bytes, LevelFile *file, Error *err)
{
    return level_file_open(bytes, file, err)
           && (target_of_format(file->format)->family != FAMILY_QUAKE3
               || error_set(err, ERROR_INPUT, "unsupported", "there is no preview of %s levels",
                            level_format_name(file->format)));
}

bool preview_run(Job *job, const PreviewInput *input, Bytes *png, Error *err)
{
    Arena *arena = job->arena;
    Shot *shot = NEW(arena, Shot, 1);
    LevelFile file;
    Level level;
    EntityList entities;
    if (!parse_size(input->size, &shot->image, err)
        || (input->camera && !camera_parse(input->camera, &shot->camera, err))
        || !open_level(input->level, &file, err)
        || !level_file_read_entities(arena, &file, &entities, err)
        || !standing_level_read(arena, &file, input->surfaces, &entities, &level, err))
        return false;
    if (!input->camera)
        shot->camera = camera_at_spawn(&level, file.format, &entities);
    for (int i = 0; i <= TONE_STEPS; i++)
        shot->byte_of_linear[i] = (uint8_t)lround(255 * linear_to_srgb((double)i / TONE_STEPS));

    shot->scenery = (Scenery){
        &level, shown_light_of(arena, &file, input->lit, &level, &entities),
        file.format == FORMAT_KBSP,
        input->light_only ? NULL
                          : find_textures(job, input->content, &level, file.format, &entities)};
    if (!scenery_create(job, &shot->scenery, err))
        return false;
    shot->image.texels =
        arena_take(arena, (size_t)shot->image.width * shot->image.height, sizeof(Texel));
    job_parallel_for(job, shot->image.height, draw_row, shot, 0, shot->image.height);
    scenery_destroy(&shot->scenery);
    return png_encode(arena, shot->image, png, err);
}
