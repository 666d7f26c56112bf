#include "compilers/formats/file_kind.h"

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
