#include "compilers/formats/kerosene/kmat.h"

#include "base/text.h"
#include "compilers/formats/kerosene/kres.h"
#include "compilers/formats/text/keyvalues.h"

static bool read_compiled(Arena *arena, Bytes file, Kmat *out, Error *err)
{
    Reader reader = {0};
    if (!kres_payload(file, "KMAT", &reader.bytes, err))
        return false;
    *out = (Kmat){.shader = reader_counted_text(&reader, arena)};
    for (uint32_t left = reader_count(&reader, 2 * sizeof(uint32_t)); left; left--) {
        const char *key = reader_counted_text(&reader, arena);
        const char *value = reader_counted_text(&reader, arena);
        LIST_PUSH(arena, &out->keys, (Pair){key, value});
    }
    return !reader.overrun
           || error_set(err, ERROR_INPUT, "corrupt_resource", "its keys are cut short");
}

bool kmat_read(Arena *arena, const char *name, Bytes file, Kmat *out, Error *err)
{
    if (bytes_start_with(file, "KRES"))
        return read_compiled(arena, file, out, err);

    SourceText source;
    Block root;
    if (!source_text_open(name, file, &source, err) || !keyvalues_parse(arena, &source, &root, err))
        return false;
    if (!root.first_child)
        return source_text_error(&source, 0, err, "a material needs a block, such as lit { }");
    *out = (Kmat){root.first_child->name, root.first_child->pairs};
    return true;
}

Bytes kmat_write_payload(Arena *arena, const Kmat *material)
{
    Buffer out = {.arena = arena};
    buffer_counted_text(&out, material->shader);
    buffer_u32(&out, (uint32_t)material->keys.count);
    for (size_t i = 0; i < material->keys.count; i++) {
        buffer_counted_text(&out, text_as_utf8(arena, material->keys.items[i].key));
        buffer_counted_text(&out, text_as_utf8(arena, material->keys.items[i].value));
    }
    return buffer_bytes(&out);
}
