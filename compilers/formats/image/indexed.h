/* Pictures whose texels are numbers and not colours: PCX and BMP files with a palette. */
#pragma once
#include "compilers/formats/image/image.h"

typedef struct {
    uint32_t width, height;
    uint8_t *indices; /* rows from the top */
} IndexedImage;

bool is_indexed_image(Bytes file);

/* Fails with the code "bad_asset". */
bool indexed_image_decode(Arena *arena, Bytes file, IndexedImage *out, Error *err);
