#include "compilers/tools/preview/gallery.h"

#include "base/text.h"
#include "compilers/formats/image/jpeg.h"
#include "compilers/formats/image/picture.h"
#include "compilers/input/content/shaders.h"

enum { PLACEHOLDER_SIDE = 64 };

/* Room for a picture of that size, or for a smaller one. */
static Image frame_for(Gallery *gallery, Image size)
{
    uint32_t most = gallery->texels < GALLERY_TEXELS ? GALLERY_MOST_SIDE : GALLERY_THRIFTY_SIDE;
    while (size.width > most || size.height > most)
        size = (Image){(size.width + 1) / 2, (size.height + 1) / 2};
    size_t count = (size_t)size.width * size.height;
    gallery->texels += count;
    return (Image){size.width, size.height, arena_take(gallery->job->arena, count, sizeof(Texel))};
}

static void fill_frame(Arena *scratch, Image frame, Image image)
{
    if (image.width != frame.width || image.height != frame.height)
        image = image_resized(scratch, image, frame.width, frame.height);
    memcpy(frame.texels, image.texels, (size_t)frame.width * frame.height * sizeof(Texel));
}

static int32_t hang(Gallery *gallery, Picture picture)
{
    LIST_PUSH(gallery->job->arena, &gallery->pictures, picture);
    return (int32_t)gallery->pictures.count - 1;
}

int32_t gallery_add(Gallery *gallery, Image image)
{
    Image frame = frame_for(gallery, image);
    Arena scratch = arena_like(gallery->job->arena);
    fill_frame(&scratch, frame, image);
    arena_destroy(&scratch);
    return hang(gallery, (Picture){frame, {image.width, image.height}});
}

static void warn_broken(Gallery *gallery, const char *path, const char *cause)
{
    job_warn(gallery->job, "broken_material", NULL, "Save the image again.",
             "%.200s is left out: %s", path, cause);
}

int32_t gallery_add_file(Gallery *gallery, const char *name)
{
    const char *path = shaders_image_path(gallery->job->arena, gallery->content, name);
    for (size_t i = 0; path && i < gallery->pictures.count; i++)
        if (gallery->pictures.items[i].path
            && text_equal_any_case(gallery->pictures.items[i].path, path))
            return (int32_t)i;
    Bytes file;
    Image size;
    Error problem;
    if (!path || !content_read(gallery->content, path, &file))
        return NO_PICTURE;
    if (picture_size(file, &size, &problem))
        return hang(gallery,
                    (Picture){frame_for(gallery, size), {size.width, size.height}, file, path});
    warn_broken(gallery, path, problem.message);
    return NO_PICTURE;
}

/* Quiet, since a level without its textures is drawn in nothing else. */
static void draw_placeholder(Image image)
{
    for (size_t y = 0; y < image.height; y++) {
        for (size_t x = 0; x < image.width; x++) {
            uint8_t grey = (2 * x / image.width + 2 * y / image.height) % 2 ? 132 : 116;
            image.texels[y * image.width + x] = (Texel){grey, grey, grey, UINT8_MAX};
        }
    }
}

int32_t gallery_placeholder(Gallery *gallery)
{
    if (!gallery->placeholder_plus_one) {
        Image frame = frame_for(gallery, (Image){PLACEHOLDER_SIDE, PLACEHOLDER_SIDE});
        draw_placeholder(frame);
        gallery->placeholder_plus_one =
            (uint32_t)hang(gallery, (Picture){frame, {frame.width, frame.height}}) + 1;
    }
    return (int32_t)gallery->placeholder_plus_one - 1;
}

static void decode_file(Picture *picture, Worker *worker)
{
    Image image = {0};
    Error problem;
    picture->is_broken = !picture_decode(worker->scratch, picture->file, &image, &problem);
    if (picture->is_broken)
        draw_placeholder(picture->image);
    else
        fill_frame(worker->scratch, picture->image, image);
    if (picture->is_broken || image.width != picture->image.width
        || image.height != picture->image.height || !is_jpeg(picture->file))
        picture->file = (Bytes){0};
}

static void decode_picture(void *pictures, size_t index, Worker *worker)
{
    Picture *picture = (Picture *)pictures + index;
    if (picture->path)
        decode_file(picture, worker);
    Vec3 stored, linear;
    image_mean_colours(picture->image, 1, &stored, &linear);
    picture->albedo = linear.at[vec3_major_axis(linear)];
}

void gallery_decode(Gallery *gallery)
{
    parallel_for(gallery->job->pool, gallery->pictures.count, decode_picture,
                 gallery->pictures.items);
    for (size_t i = 0; i < gallery->pictures.count; i++)
        if (gallery->pictures.items[i].is_broken)
            warn_broken(gallery, gallery->pictures.items[i].path, "its pixels are damaged");
}
