#include "storage/encoding.h"

#include <sodium.h>

const char *encode_json(Arena *arena, const json_t *value)
{
    if (!value)
        return NULL;
    Buffer buffer = {.arena = arena};
    json_dump_callback(value, buffer_take_json, &buffer,
                       JSON_COMPACT | JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
    return buffer_string(&buffer);
}

const char *encode_json_new(Arena *arena, json_t *value)
{
    const char *text = encode_json(arena, value);
    json_decref(value);
    return text;
}

json_t *decode_json(const char *text)
{
    return text ? json_loads(text, JSON_DECODE_ANY, NULL) : json_null();
}

const char *member_text(const json_t *object, const char *name)
{
    return json_string_value(json_object_get(object, name));
}

bool is_utf8(const char *text)
{
    json_t *string = json_string(text);
    bool valid = string != NULL;
    json_decref(string);
    return valid;
}

const char *encode_hex(Arena *arena, Bytes data)
{
    size_t room = 2 * data.size + 1;
    return sodium_bin2hex(arena_take(arena, room, 1), room, data.data, data.size);
}

const char *encode_base64(Arena *arena, Bytes data)
{
    size_t room = sodium_base64_encoded_len(data.size, sodium_base64_VARIANT_ORIGINAL);
    return sodium_bin2base64(arena_take(arena, room, 1), room, data.data, data.size,
                             sodium_base64_VARIANT_ORIGINAL);
}

bool decode_base64(const char *text, void *out, size_t size)
{
    size_t decoded = 0;
    return sodium_base642bin(out, size, text, strlen(text), NULL, &decoded, NULL,
                             sodium_base64_VARIANT_ORIGINAL)
               == 0
           && decoded == size;
}

const char *random_id(Arena *arena)
{
    uint8_t bytes[10];
    randombytes_buf(bytes, sizeof bytes);
    return encode_hex(arena, (Bytes){bytes, sizeof bytes});
}
