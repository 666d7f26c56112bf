#include "api/decoder.h"

#include "base/text.h"
#include "contract/difference.h"

#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

enum { STEP_BYTES = 64 << 10, ZSTD_SPARE_BYTES = 1 << 20, GZIP_WRAPPER = 16 };

static const char *const NAMES[] = {[CODING_NONE] = "identity",
                                    [CODING_ZSTD] = "zstd",
                                    [CODING_GZIP] = "gzip",
                                    [CODING_DCZ] = "dcz"};

struct Decoder {
    Coding coding;
    ZSTD_DCtx *zstd;
    z_stream gzip;
    bool in_frame;
    uint8_t plain[STEP_BYTES];
};

bool coding_named(const char *name, Coding *out)
{
    for (*out = CODING_NONE; *out < COUNT_OF(NAMES); ++*out)
        if (!name || text_equal_any_case(name, NAMES[*out]))
            return true;
    return false;
}

/* Without a dictionary that is 8 MiB, as RFC 9659 sets for HTTP. */
static int window_log(uint64_t dictionary_bytes)
{
    int log = 0;
    while (((uint64_t)1 << log) < difference_window_bytes(dictionary_bytes))
        log++;
    return log;
}

int64_t decoder_memory(Coding coding, uint64_t dictionary_bytes)
{
    if (coding == CODING_NONE || coding == CODING_GZIP)
        return coding == CODING_GZIP ? 2 * STEP_BYTES : 0;
    return (int64_t)dictionary_bytes + ((int64_t)1 << window_log(dictionary_bytes))
           + ZSTD_SPARE_BYTES;
}

static bool open_zstd(Decoder *decoder, Bytes dictionary)
{
    decoder->zstd = ZSTD_createDCtx();
    if (!decoder->zstd)
        return false;
    ZSTD_DCtx_setParameter(decoder->zstd, ZSTD_d_windowLogMax, window_log(dictionary.size));
    return !ZSTD_isError(ZSTD_DCtx_refPrefix(decoder->zstd, dictionary.data, dictionary.size));
}

bool decoder_open(Arena *arena, Coding coding, Bytes dictionary, Decoder **out, Error *err)
{
    Decoder *decoder = *out = NEW(arena, Decoder, 1);
    decoder->coding = coding;
    return (coding == CODING_GZIP ? inflateInit2(&decoder->gzip, GZIP_WRAPPER + MAX_WBITS) == Z_OK
                                  : open_zstd(decoder, dictionary))
           || error_from_errno(err, "cannot decompress a body");
}

/* This and the next take what they can of `data`, and return what is wrong with it, or NULL. */
static const char *step_zstd(Decoder *decoder, Bytes *data, size_t *made)
{
    ZSTD_inBuffer in = {data->data, data->size, 0};
    ZSTD_outBuffer out = {decoder->plain, STEP_BYTES, 0};
    size_t status = ZSTD_decompressStream(decoder->zstd, &out, &in);
    decoder->in_frame = status != 0;
    *data = (Bytes){data->data + in.pos, data->size - in.pos};
    *made = out.pos;
    return ZSTD_isError(status) ? ZSTD_getErrorName(status) : NULL;
}

static const char *step_gzip(Decoder *decoder, Bytes *data, size_t *made)
{
    z_stream *stream = &decoder->gzip;
    stream->next_in = data->data;
    stream->avail_in = (uInt)data->size;
    stream->next_out = decoder->plain;
    stream->avail_out = STEP_BYTES;
    int status = inflate(stream, Z_NO_FLUSH);
    decoder->in_frame = status != Z_STREAM_END;
    *data = (Bytes){stream->next_in, stream->avail_in};
    *made = STEP_BYTES - stream->avail_out;
    if (status == Z_STREAM_END) /* another member may follow */
        inflateReset(stream);
    if (status == Z_OK || status == Z_STREAM_END || status == Z_BUF_ERROR)
        return NULL;
    return stream->msg ? stream->msg : zError(status);
}

bool decoder_feed(Decoder *decoder, Bytes data, DecoderSink *sink, void *context, Error *err)
{
    /* A full buffer in mid-frame may have more behind it, though all the input is taken. */
    for (size_t made = 0; data.size || (made == STEP_BYTES && decoder->in_frame);) {
        const char *fault =
            (decoder->coding == CODING_GZIP ? step_gzip : step_zstd)(decoder, &data, &made);
        if (fault)
            return error_set(err, ERROR_USAGE, "invalid_body", "the body is not valid %s: %s",
                             NAMES[decoder->coding], fault);
        if (!sink(context, (Bytes){decoder->plain, made}, err))
            return false;
    }
    return true;
}

bool decoder_finish(const Decoder *decoder, Error *err)
{
    return !decoder->in_frame
           || error_set(err, ERROR_USAGE, "invalid_body", "the body ends inside a %s frame",
                        NAMES[decoder->coding]);
}

void decoder_close(Decoder *decoder)
{
    if (decoder && decoder->coding == CODING_GZIP)
        inflateEnd(&decoder->gzip);
    else if (decoder)
        ZSTD_freeDCtx(decoder->zstd);
}
