#include "compilers/formats/image/jpeg.h"

#include <setjmp.h>
#include <stdio.h>

#include <jerror.h>
#include <jpeglib.h>

/* Each scan of a progressive file costs a pass over all of it, and may take a few bytes. */
enum { MOST_SCANS = 100 };

typedef struct {
    struct jpeg_decompress_struct jpeg;
    struct jpeg_error_mgr errors;
    struct jpeg_progress_mgr progress;
    jmp_buf escape;
    Error *err;
} Decoder;

static _Noreturn void give_up(Decoder *decoder, const char *cause)
{
    error_set(decoder->err, ERROR_INPUT, "bad_asset", "it is no whole JPEG: %s", cause);
    longjmp(decoder->escape, 1);
}

static void refuse(j_common_ptr jpeg)
{
    char message[JMSG_LENGTH_MAX];
    jpeg->err->format_message(jpeg, message);
    give_up(jpeg->client_data, jpeg->err->msg_code == JWRN_JPEG_EOF ? "it is cut short" : message);
}

/* The library makes up the pixels that a file lacks, and only warns. Cameras and editors leave
 * stray bytes and odd headers, which lose nothing. */
static void judge_message(j_common_ptr jpeg, int level)
{
    int code = jpeg->err->msg_code;
    if (level < 0 && code != JWRN_EXTRANEOUS_DATA && code != JWRN_JFIF_MAJOR
        && code != JWRN_ADOBE_XFORM && code != JWRN_NOT_SEQUENTIAL)
        refuse(jpeg);
}

static void count_scans(j_common_ptr jpeg)
{
    Decoder *decoder = jpeg->client_data;
    if (decoder->jpeg.input_scan_number > MOST_SCANS)
        give_up(decoder, "it has over 100 scans");
}

/* Adobe's programs, which write these, store how little there is of each ink. */
static void from_inks(Image image)
{
    for (Texel *at = image.texels; at < image.texels + (size_t)image.width * image.height; at++)
        *at = (Texel){(uint8_t)(at->red * at->alpha / UINT8_MAX),
                      (uint8_t)(at->green * at->alpha / UINT8_MAX),
                      (uint8_t)(at->blue * at->alpha / UINT8_MAX), UINT8_MAX};
}

static bool read_file(Decoder *decoder, Bytes file, Image *image)
{
    j_decompress_ptr jpeg = &decoder->jpeg;
    if (setjmp(decoder->escape))
        return false;
    jpeg_create_decompress(jpeg);
    jpeg->progress = &decoder->progress;
    jpeg_mem_src(jpeg, file.data, file.size);
    jpeg_read_header(jpeg, TRUE);
    *image = (Image){jpeg->image_width, jpeg->image_height, image->texels};
    if (!image->texels)
        return true;
    jpeg->out_color_space = jpeg->num_components == 4 ? JCS_CMYK : JCS_EXT_RGBA;
    jpeg_start_decompress(jpeg);
    for (size_t row = 0; row < image->height; row++)
        jpeg_read_scanlines(jpeg, &(JSAMPROW){(JSAMPROW)(image->texels + row * image->width)}, 1);
    if (jpeg->out_color_space == JCS_CMYK)
        from_inks(*image);
    return true;
}

bool jpeg_decode(Bytes file, Image *image, Error *err)
{
    Decoder decoder = {.progress.progress_monitor = count_scans, .err = err};
    decoder.jpeg.client_data = &decoder;
    decoder.jpeg.err = jpeg_std_error(&decoder.errors);
    decoder.errors.error_exit = refuse;
    decoder.errors.emit_message = judge_message;
    bool ok = read_file(&decoder, file, image);
    jpeg_destroy_decompress(&decoder.jpeg);
    return ok;
}
