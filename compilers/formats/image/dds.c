#include "compilers/formats/image/dds.h"

enum { SIZE_AT = 12, FORMAT_AT = 80, HEADER_BYTES = 128, HAS_ALPHA = 1, HAS_CODE = 4 };

static Texel texel_of_565(uint32_t bits)
{
    return (Texel){(uint8_t)((bits >> 11 & 31) * 255 / 31), (uint8_t)((bits >> 5 & 63) * 255 / 63),
                   (uint8_t)((bits & 31) * 255 / 31), 255};
}

static uint8_t mix(unsigned a, unsigned b, unsigned step, unsigned steps)
{
    return (uint8_t)((a * (steps - step) + b * step) / steps);
}

/* DXT1 alone has a mode with three colours and a hole. */
static void read_colours(Reader *reader, bool may_have_holes, Texel block[16])
{
    uint32_t first = reader_u16(reader), second = reader_u16(reader), indices = reader_u32(reader);
    Texel a = texel_of_565(first), b = texel_of_565(second), palette[4] = {a, b};
    unsigned steps = may_have_holes && first <= second ? 2 : 3;
    for (unsigned i = 1; i < steps; i++)
        palette[1 + i] = (Texel){mix(a.red, b.red, i, steps), mix(a.green, b.green, i, steps),
                                 mix(a.blue, b.blue, i, steps), 255};
    for (int i = 0; i < 16; i++)
        block[i] = palette[indices >> 2 * i & 3];
}

static uint8_t graded_alpha(uint64_t bits, int texel)
{
    unsigned a = bits & 255, b = bits >> 8 & 255, index = bits >> (16 + 3 * texel) & 7;
    if (index < 2)
        return (uint8_t)(index ? b : a);
    if (a <= b && index >= 6)
        return index == 6 ? 0 : 255;
    return mix(a, b, index - 1, a > b ? 7 : 5);
}

static void read_blocks(Reader *reader, char kind, Image image)
{
    for (uint32_t top = 0; top < image.height; top += 4) {
        for (uint32_t left = 0; left < image.width; left += 4) {
            uint64_t alphas = kind == '1' ? 0 : reader_u64(reader);
            Texel block[16];
            read_colours(reader, kind == '1', block);
            for (int i = 0; i < 16; i++) {
                size_t x = left + (size_t)i % 4, y = top + (size_t)i / 4;
                if (kind != '1')
                    block[i].alpha = kind == '3' ? (uint8_t)(17 * (alphas >> 4 * i & 15))
                                                 : graded_alpha(alphas, i);
                if (x < image.width && y < image.height)
                    image.texels[y * image.width + x] = block[i];
            }
        }
    }
}

static void read_plain(Reader *reader, uint32_t size, const uint32_t masks[4], Image image)
{
    for (size_t i = 0; i < (size_t)image.width * image.height; i++) {
        uint32_t bits = 0;
        for (uint32_t k = 0; k < size; k++)
            bits |= (uint32_t)reader_u8(reader) << 8 * k;
        uint8_t channels[4];
        for (int k = 0; k < 4; k++)
            channels[k] = masks[k] ? (uint8_t)((uint64_t)(bits & masks[k]) * 255 / masks[k]) : 255;
        image.texels[i] = (Texel){channels[0], channels[1], channels[2], channels[3]};
    }
}

bool dds_decode(Bytes file, Image *image, Error *err)
{
    if (file.size < HEADER_BYTES)
        return error_set(err, ERROR_INPUT, "bad_asset", "it is cut short");
    Reader reader = {file, SIZE_AT};
    image->height = reader_u32(&reader);
    image->width = reader_u32(&reader);
    reader.offset = FORMAT_AT;
    uint32_t flags = reader_u32(&reader), masks[4];
    Bytes code = reader_bytes(&reader, 4);
    uint32_t bits = reader_u32(&reader);
    for (int i = 0; i < 4; i++)
        masks[i] = reader_u32(&reader);
    masks[3] *= flags & HAS_ALPHA;
    char kind = (char)code.data[3];
    if (flags & HAS_CODE
            ? !bytes_start_with(code, "DXT") || (kind != '1' && kind != '3' && kind != '5')
            : bits != 24 && bits != 32)
        return error_set(err, ERROR_INPUT, "bad_asset",
                         "it is a DDS of another kind than DXT1, DXT3, DXT5 or plain RGB");
    reader.offset = HEADER_BYTES;
    if (image->texels && (flags & HAS_CODE))
        read_blocks(&reader, kind, *image);
    else if (image->texels)
        read_plain(&reader, bits / 8, masks, *image);
    return !reader.overrun || error_set(err, ERROR_INPUT, "bad_asset", "it is cut short");
}
