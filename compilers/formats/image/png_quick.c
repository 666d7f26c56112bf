#include "compilers/formats/image/png_quick.h"

#include <libdeflate.h>

enum { SIGNATURE_BYTES = 8, HEADER_CHUNK_BYTES = 25, DEPTH_AT = 24 };
enum { FILTER_NONE, FILTER_LEFT, FILTER_UP, FILTER_MEAN, FILTER_PAETH };

/* A texel's channels are its first four lanes. */
typedef int16_t Lanes __attribute__((vector_size(16)));
typedef uint8_t LaneBytes __attribute__((vector_size(16)));
typedef uint32_t LaneWords __attribute__((vector_size(16)));

/* Puts a zero after each byte. */
#define SPREAD 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23

static inline Lanes load(const void *texel)
{
    uint32_t word;
    memcpy(&word, texel, sizeof word);
    LaneBytes bytes = (LaneBytes)(LaneWords){word};
#if defined(__clang__) || __GNUC__ >= 12
    return (Lanes)__builtin_shufflevector(bytes, (LaneBytes){0}, SPREAD);
#else
    return (Lanes)__builtin_shuffle(bytes, (LaneBytes){0}, (LaneBytes){SPREAD});
#endif
}

static inline void store(Texel *texel, Lanes value)
{
    typedef uint8_t Narrow __attribute__((vector_size(8)));
    Narrow bytes = __builtin_convertvector(value, Narrow);
    memcpy(texel, &bytes, sizeof *texel);
}

static inline Lanes choose(Lanes mask, Lanes yes, Lanes no)
{
    return (mask & yes) | (~mask & no);
}

/* Paeth's predictor as two thresholds, which keeps the chain from texel to texel short. */
static inline Lanes paeth(Lanes left, Lanes up, Lanes corner)
{
    Lanes threshold = 3 * corner - up - left, swap = (left ^ up) & (left > up);
    Lanes low = left ^ swap, high = up ^ swap;
    return choose(threshold > low, choose(high > threshold, corner, low), high);
}

/* Reads four bytes of each texel, even if it has three. */
static inline __attribute__((always_inline)) void unfilter(int filter, const uint8_t *from,
                                                           size_t channels, const Texel *above,
                                                           Texel *to, size_t width)
{
    Lanes left = {0}, corner = {0}, opaque = {0, 0, 0, channels == 3 ? 255 : 0};
    for (size_t x = 0; x < width; x++, from += channels) {
        Lanes up = load(&above[x]);
        Lanes guess = filter == FILTER_PAETH  ? paeth(left, up, corner)
                      : filter == FILTER_MEAN ? (left + up) >> 1
                      : filter == FILTER_UP   ? up
                      : filter == FILTER_LEFT ? left
                                              : (Lanes){0};
        left = (Lanes)((LaneBytes)load(from) + (LaneBytes)guess);
        corner = up;
        store(&to[x], left | opaque);
    }
}

/* Each filter gets a loop of its own. */
static bool unfilter_row(const uint8_t *row, size_t channels, const Texel *above, Texel *to,
                         size_t width)
{
    uint8_t filter = *row++;
    if (filter == FILTER_PAETH)
        unfilter(FILTER_PAETH, row, channels, above, to, width);
    else if (filter == FILTER_MEAN)
        unfilter(FILTER_MEAN, row, channels, above, to, width);
    else if (filter == FILTER_UP)
        unfilter(FILTER_UP, row, channels, above, to, width);
    else if (filter == FILTER_LEFT)
        unfilter(FILTER_LEFT, row, channels, above, to, width);
    else
        unfilter(FILTER_NONE, row, channels, above, to, width);
    return filter <= FILTER_PAETH;
}

/* Joins the IDAT chunks. False if a chunk is damaged, or bears on the texels as tRNS does. */
static bool gather(Bytes file, Buffer *stream)
{
    enum { IS_ANCILLARY = 0x20 };
    for (Reader reader = {file, SIGNATURE_BYTES};;) {
        bool is_first = reader.offset == SIGNATURE_BYTES;
        size_t size = __builtin_bswap32(reader_u32(&reader));
        Bytes chunk = reader_bytes(&reader, 4 + size);
        uint32_t check = __builtin_bswap32(reader_u32(&reader));
        if (reader.overrun || libdeflate_crc32(0, chunk.data, chunk.size) != check)
            return false;
        if (is_first != bytes_start_with(chunk, "IHDR") || (is_first && size != 13))
            return false;
        if (bytes_start_with(chunk, "IEND"))
            return true;
        if (bytes_start_with(chunk, "IDAT"))
            buffer_append(stream, chunk.data + 4, size);
        else if (!is_first && (!(chunk.data[0] & IS_ANCILLARY) || bytes_start_with(chunk, "tRNS")))
            return false;
    }
}

static bool inflate_exactly(Bytes stream, uint8_t *into, size_t size)
{
    struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
    bool ok = inflater
              && libdeflate_zlib_decompress(inflater, stream.data, stream.size, into, size, NULL)
                     == LIBDEFLATE_SUCCESS;
    libdeflate_free_decompressor(inflater);
    return ok;
}

bool png_quick_decode(Arena *arena, Bytes file, Image *out)
{
    if (file.size < SIGNATURE_BYTES + HEADER_CHUNK_BYTES)
        return false;
    size_t channels = !memcmp(file.data + DEPTH_AT, "\10\2\0\0", 5)   ? 3
                      : !memcmp(file.data + DEPTH_AT, "\10\6\0\0", 5) ? 4
                                                                      : 0;
    if (!channels)
        return false;
    /* One block holds the deflated stream, and later in its place a row of zeros and the texels.
     * The filtered rows lie at its end, where the texels never catch up with them. */
    size_t width = out->width, row_bytes = 1 + width * channels, filtered = row_bytes * out->height;
    size_t whole = (width * (out->height + 1) + 1) * sizeof(Texel) + out->height;
    size_t start = whole - filtered > file.size ? whole - filtered : file.size;
    uint8_t *block = arena_take(arena, (start + filtered) / sizeof(Texel) + 2, sizeof(Texel));
    Buffer stream = {.data = block, .capacity = start};
    if (!gather(file, &stream) || !inflate_exactly(buffer_bytes(&stream), block + start, filtered))
        return false;
    block[start + filtered] = 0;
    Texel *above = memset(block, 0, width * sizeof(Texel));
    out->texels = above + width;
    for (size_t y = 0; y < out->height; y++, above += width)
        if (!unfilter_row(block + start + y * row_bytes, channels, above, above + width, width))
            return false;
    return true;
}
