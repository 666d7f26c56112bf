/* Values as text in an arena. */
#pragma once
#include "base/bytes.h"

#include <jansson.h>

/* Compact, with the members in their order. NULL gives NULL. */
const char *encode_json(Arena *arena, const json_t *value);

/* The same, and gives up the caller's reference. */
const char *encode_json_new(Arena *arena, json_t *value);

/* A new reference to JSON that the service wrote itself. NULL gives null. */
json_t *decode_json(const char *text);

/* A member's text; NULL if it is absent or no string. */
const char *member_text(const json_t *object, const char *name);

bool is_utf8(const char *text);

const char *encode_hex(Arena *arena, Bytes data);
const char *encode_base64(Arena *arena, Bytes data);

/* Fails unless `text` is the base64 of exactly `size` bytes. */
bool decode_base64(const char *text, void *out, size_t size);

/* 20 hex digits that nobody can guess. */
const char *random_id(Arena *arena);
