#include "compilers/assets/forge/gltf_file.h"

#include "base/text.h"

#include <ctype.h>
#include <stdlib.h>

bool gltf_find_json(const char *path, Bytes file, SourceText *text, Bytes *rest, Error *err)
{
    if (!text_ends_any_case(path, ".glb"))
        return source_text_open(path, file, text, err);
    Reader reader = {file};
    bool is_glb = bytes_start_with(reader_bytes(&reader, 4), "glTF") && reader_u32(&reader) == 2;
    uint32_t promised = reader_u32(&reader), size = reader_u32(&reader);
    reader_u32(&reader);
    *text = (SourceText){path, reader_bytes(&reader, size)};
    *rest = reader_bytes(&reader, reader_left(&reader));
    if (!is_glb)
        return error_set(err, ERROR_INPUT, "bad_asset", "it is no binary glTF of version 2");
    bool holds_buffer = rest->size < 8 || reader_u32(&(Reader){*rest}) <= rest->size - 8;
    return (!reader.overrun && promised <= file.size && holds_buffer)
           || error_set(err, ERROR_INPUT, "bad_asset", "it is cut short");
}

Bytes gltf_as_file(Arena *arena, const json_t *document, bool is_glb, Bytes rest)
{
    enum { SIZE_AT = 8, JSON_SIZE_AT = 12, JSON_AT = 20 };
    Buffer file = {.arena = arena};
    if (is_glb)
        buffer_append(&file, "glTF\2\0\0\0sizesizeJSON", JSON_AT);
    json_dump_callback(document, buffer_take_json, &file, JSON_COMPACT);
    while (file.size % 4)
        buffer_u8(&file, ' ');
    if (is_glb) {
        buffer_patch_u32(&file, JSON_SIZE_AT, (uint32_t)file.size - JSON_AT);
        buffer_append(&file, rest.data, rest.size);
        buffer_patch_u32(&file, SIZE_AT, (uint32_t)file.size);
    }
    return buffer_bytes(&file);
}

const char *uri_decoded(Arena *arena, const char *uri)
{
    char *text = arena_printf(arena, "%s", uri), *to = text;
    for (; *uri; uri++) {
        bool is_escape =
            *uri == '%' && isxdigit((unsigned char)uri[1]) && isxdigit((unsigned char)uri[2]);
        *to++ = (char)(is_escape ? strtol((char[]){uri[1], uri[2], 0}, NULL, 16) : *uri);
        uri += is_escape ? 2 : 0;
    }
    *to = '\0';
    return text;
}
