#include "compilers/formats/file_kind.h"

static uint32_t number_at(Bytes bytes, size_t offset)
{
    return offset <= bytes.size ? reader_u32(&(Reader){bytes, offset}) : 0;
}

/* Hexen 2 has Quake's header, and eight hulls where Quake's model has four. The lump's size may
 * fit both. Then Quake's count of the world's faces is a hull that Hexen 2 does not use, and Hexen
 * 2's count lies in the bounds of Quake's second model. */
static bool is_hexen2(Bytes bytes)
{
    enum { MODELS_AT = 4 + 14 * 8, QUAKE_BYTES = 64, HEXEN2_BYTES = 80, MOST_FACES = 1 << 24 };
    size_t start = number_at(bytes, MODELS_AT), size = number_at(bytes, MODELS_AT + 4);
    uint32_t faces = number_at(bytes, start + HEXEN2_BYTES - 4);
    return size && size % HEXEN2_BYTES == 0 && faces && faces < MOST_FACES
           && (size % QUAKE_BYTES || !number_at(bytes, start + QUAKE_BYTES - 4));
}

const char *file_kind_other_game(Bytes bytes)
{
    enum { QUAKE_VERSION = 29, QUAKE2_VERSION = 38 };
    if (bytes_start_with(bytes, "QBSP")
        || (bytes_start_with(bytes, "IBSP") && number_at(bytes, 4) == QUAKE2_VERSION))
        return "Quake 2";
    bool has_quakes_header =
        number_at(bytes, 0) == QUAKE_VERSION || bytes_start_with(bytes, "BSP2");
    return has_quakes_header && is_hexen2(bytes) ? "Hexen 2" : NULL;
}

const char *file_kind(Bytes bytes)
{
    static const struct {
        const char *magic;
        size_t size;
        const char *what;
    } KINDS[] = {
        {"KROS", 4, "a compiled Kerosene level"},
        {"\x1D\0\0\0", 4, "a compiled Quake level"},
        {"BSP2", 4, "a compiled Quake level"},
        {"2PSB", 4, "a compiled Quake level"},
        {"\x1E\0\0\0", 4, "a compiled Half-Life level"},
        {"IBSP", 4, "a compiled Quake 2 or Quake 3 level"},
        {"FBSP", 4, "a compiled Qfusion level"},
        {"VBSP", 4, "a compiled Source level"},
        {"KVLT", 4, "a Kerosene vault"},
        {"WAD2", 4, "a WAD of textures"},
        {"WAD3", 4, "a WAD of textures"},
        {"\x89PNG", 4, "a PNG picture"},
        {"\xFF\xD8\xFF", 3, "a JPEG picture"},
        {"GIF8", 4, "a GIF picture"},
        {"PK\3\4", 4, "a zip archive"},
        {"\x1F\x8B", 2, "a gzip file"},
        {"\x28\xB5\x2F\xFD", 4, "a zstd file"},
    };
    for (size_t i = 0; i < COUNT_OF(KINDS); i++)
        if (bytes.size >= KINDS[i].size && memcmp(bytes.data, KINDS[i].magic, KINDS[i].size) == 0)
            return KINDS[i].what;
    return NULL;
}
