#include "compilers/radiance/targets/outside_pages.h"

#include "compilers/formats/archive/vault.h"
#include "compilers/formats/image/picture.h"
#include "compilers/formats/quake3/ibsp.h"
#include "contract/games.h"

enum { MOST_SIDE = 4096 };

/* A page of light and its page of directions go into the same place of two images. */
typedef struct {
    uint32_t side;   /* of a page */
    uint32_t across; /* pages in a row of an image */
    uint32_t pair;   /* 2 with directions, otherwise 1 */
} Mosaic;

typedef struct {
    uint32_t image, corner[2];
} Spot;

static Spot spot_of(Mosaic mosaic, uint32_t page)
{
    uint32_t per_image = mosaic.across * mosaic.across, index = page / mosaic.pair;
    return (Spot){
        index / per_image * mosaic.pair + page % mosaic.pair,
        {index % mosaic.across * mosaic.side, index % per_image / mosaic.across * mosaic.side}};
}

static void move_surface(Mosaic mosaic, Drawings *drawings, Drawing *drawing)
{
    for (int layer = 0; layer < MOST_STYLES && drawing->pages[layer] >= 0; layer++) {
        Spot spot = spot_of(mosaic, (uint32_t)drawing->pages[layer]);
        drawing->pages[layer] = (int32_t)spot.image;
        for (int way = 0; way < 2; way++) {
            drawing->page_corners[layer][way] += spot.corner[way];
            for (uint32_t i = 0; i < drawing->vertices.count; i++) {
                float *share =
                    &drawings->vertices.items[drawing->vertices.first + i].light_uv[layer][way];
                *share =
                    (*share + (float)spot.corner[way] / (float)mosaic.side) / (float)mosaic.across;
            }
        }
    }
}

static Bytes draw_image(Arena *arena, Mosaic mosaic, const Drawings *drawings, uint32_t number)
{
    Arena scratch = arena_like(arena);
    size_t side = mosaic.side, width = side * mosaic.across;
    Image image = {(uint32_t)width, (uint32_t)width, NEW(&scratch, Texel, width * width)};
    for (size_t i = 0; i < width * width; i++)
        image.texels[i].alpha = UINT8_MAX;
    for (uint32_t page = 0; page < drawings->page_count; page++) {
        Spot spot = spot_of(mosaic, page);
        const uint8_t *from = drawings->pages.data + 3 * side * side * page;
        for (size_t i = 0; i < side * side && spot.image == number; i++, from += 3)
            image.texels[(spot.corner[1] + i / side) * width + spot.corner[0] + i % side] =
                (Texel){from[0], from[1], from[2], UINT8_MAX};
    }
    Bytes file = picture_as_tga(arena, image);
    arena_destroy(&scratch);
    return file;
}

/* Without the page that only pads the lump. */
static uint32_t count_used_pages(const Level *level, uint32_t pair)
{
    double count = 0;
    for (size_t i = 0; i < level->faces.count; i++)
        for (int layer = 0; layer < MOST_STYLES; layer++)
            if (level->drawings.of_face[i].pages[layer] >= 0)
                count = larger(count, (double)level->drawings.of_face[i].pages[layer] + pair);
    return (uint32_t)count;
}

bool outside_pages_make(const Bake *bake, Encoding *encoding, Error *err)
{
    Arena *arena = encoding->arena;
    Mosaic mosaic = {ibsp_page_side(encoding->file.format), 1, 1 + bake->settings.keeps_directions};
    double asked = key_number_or(bake->settings.world, KEY_PAGE_SIDE, mosaic.side);
    if (asked == mosaic.side && !key_is_on(bake->settings.world, KEY_PAGES_OUTSIDE))
        return true;
    if (game_rules((GameName)bake->job->options->game)->needs_pages_inside) {
        job_warn(bake->job, "unsupported", NULL, "Leave out -external and -lightmapsize.",
                 "this game's engine reads no lightmaps from images, so they stay in the level");
        return true;
    }
    Level level;
    if (!ibsp_read_level(arena, &encoding->file, &level, err))
        return false;
    Drawings *drawings = &level.drawings;
    drawings->page_count = count_used_pages(&level, mosaic.pair);
    while (2.0 * mosaic.across * mosaic.side <= smaller(asked, MOST_SIDE)
           && mosaic.across * mosaic.across * mosaic.pair < drawings->page_count)
        mosaic.across *= 2;
    Vault images = {0};
    for (uint32_t i = 0;
         drawings->page_count && i <= spot_of(mosaic, drawings->page_count - 1).image; i++)
        LIST_PUSH(arena, &images,
                  (VaultEntry){arena_printf(arena, IBSP_OUTSIDE_PAGE ".tga", (int)i),
                               draw_image(arena, mosaic, drawings, i)});
    for (size_t i = 0; i < level.faces.count; i++)
        move_surface(mosaic, drawings, &drawings->of_face[i]);
    drawings->pages = (Bytes){0};
    ibsp_store_drawings(arena, &encoding->file, &level);
    encoding->lit = images.count ? vault_write(arena, &images) : (Bytes){0};
    return true;
}
