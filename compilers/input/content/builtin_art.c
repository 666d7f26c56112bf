/* Our own drawings of the developer and tool textures, in the engine's sizes and colours. */
#include "base/index_table.h"
#include "base/text.h"
#include "compilers/input/content/builtin.h"

enum { CELL = 64, STRIPE = 16, BORDER = 4, GLYPH_WIDTH = 3, GLYPH_HEIGHT = 5, INK = 3 };

/* A to Z. Each octal digit is a row, from the top. */
static const uint16_t LETTERS[] = {025755, 065656, 034443, 065556, 074647, 074644, 034553,
                                   055755, 072227, 011152, 055655, 044447, 057755, 065555,
                                   025552, 065644, 025573, 065655, 034216, 072222, 055557,
                                   055552, 055775, 055255, 055222, 071247};
enum { DIGIT_ONE = 026227, DIGIT_SIX = 034757 };

static Texel blend(Texel from, Texel to, int sixteenths)
{
    return (Texel){(uint8_t)(from.red + (to.red - from.red) * sixteenths / 16),
                   (uint8_t)(from.green + (to.green - from.green) * sixteenths / 16),
                   (uint8_t)(from.blue + (to.blue - from.blue) * sixteenths / 16), 255};
}

static const Texel WHITE = {255, 255, 255, 255}, BLACK = {0, 0, 0, 255};

/* Whether the texel is ink of a label whose middle is at 0, 0. */
static bool is_ink(const char *label, int x, int y)
{
    int advance = (GLYPH_WIDTH + 1) * INK, width = (int)strlen(label) * advance - INK;
    x += width / 2;
    y += GLYPH_HEIGHT * INK / 2;
    if (x < 0 || x >= width || y < 0 || y >= GLYPH_HEIGHT * INK || x % advance >= GLYPH_WIDTH * INK)
        return false;
    char letter = label[x / advance];
    unsigned glyph = letter == '1' ? DIGIT_ONE : letter == '6' ? DIGIT_SIX : LETTERS[letter - 'a'];
    return glyph >> (GLYPH_WIDTH * (GLYPH_HEIGHT - y / INK) - 1 - x % advance / INK) & 1;
}

static Texel tool_texel(const Builtin *builtin, int x, int y)
{
    int side = (int)builtin->side;
    if (is_ink(text_file_name(builtin->name), x - side / 2, y - side / 2))
        return WHITE;
    if ((x + BORDER) % side < 2 * BORDER || (y + BORDER) % side < 2 * BORDER)
        return blend(builtin->colours[0], BLACK, 6);
    return blend(builtin->colours[0], BLACK, (x + y) / STRIPE % 2 * 3);
}

/* At the usual scale, a cell is 16 units. */
static Texel checker_texel(const Builtin *builtin, int x, int y)
{
    Texel cell = builtin->colours[(x / CELL + y / CELL) % 2];
    if (text_equal(builtin->name, "dev/measure")
        && is_ink("16", x % CELL - CELL / 2, y % CELL - CELL / 2))
        return WHITE;
    return blend(cell, WHITE, x % CELL && y % CELL ? 0 : 6);
}

static Texel plain_texel(const Builtin *builtin, int x, int y)
{
    int side = (int)builtin->side;
    if (text_equal(builtin_shader(builtin), "sky"))
        return (Texel){(uint8_t)(56 + 66 * y / side), (uint8_t)(68 + 66 * y / side),
                       (uint8_t)(96 + 62 * y / side), 255};
    int noise = (int)(index_key(index_key(1, (uint64_t)x), (uint64_t)y) % 7) - 3;
    Texel colour = builtin->colours[0];
    return (Texel){(uint8_t)(colour.red + noise), (uint8_t)(colour.green + noise),
                   (uint8_t)(colour.blue + noise), 255};
}

Image builtin_image(Arena *arena, const Builtin *builtin)
{
    Texel (*texel_at)(const Builtin *, int, int) = text_starts_any_case(builtin->name, "tools/")
                                                       ? tool_texel
                                                   : builtin->colours[1].alpha ? checker_texel
                                                                               : plain_texel;
    uint32_t side = builtin->side;
    Texel *texels = arena_take(arena, (size_t)side * side, sizeof *texels);
    for (uint32_t i = 0; i < side * side; i++)
        texels[i] = texel_at(builtin, (int)(i % side), (int)(i / side));
    return (Image){side, side, texels};
}
