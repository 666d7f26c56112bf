/* The textures of a preview, within a budget of memory. Files are only listed at first, and then
 * decoded side by side. */
#pragma once
#include "compilers/core/job.h"
#include "compilers/formats/image/image.h"
#include "compilers/input/content/content.h"

enum { NO_PICTURE = -1 };

/* A picture is scaled down to the first side until the budget is spent, and then to the second. */
enum { GALLERY_MOST_SIDE = 1024, GALLERY_THRIFTY_SIDE = 64, GALLERY_TEXELS = 24 << 20 };

typedef struct {
    Image image;
    uint32_t full_size[2]; /* before it was scaled down */
    Bytes file;            /* after gallery_decode, only a JPEG that holds just that image */
    const char *path;
    bool is_broken;
    double albedo; /* after gallery_decode: the brightest channel of its mean linear colour */
} Picture;

/* Start one as `Gallery gallery = {job, content}`. */
typedef struct {
    Job *job;
    Content *content;
    LIST(Picture) pictures;
    size_t texels;
    uint32_t placeholder_plus_one;
} Gallery;

/* Copies the image. */
int32_t gallery_add(Gallery *gallery, Image image);

/* The TGA, JPEG or PNG of that name, whatever its extension; NO_PICTURE if there is none. */
int32_t gallery_add_file(Gallery *gallery, const char *name);

int32_t gallery_placeholder(Gallery *gallery);

/* A file that does not decode gets a warning, and is drawn as the placeholder is. */
void gallery_decode(Gallery *gallery);
