/* The request headers that shape a download, by RFC 9110. Each may be NULL. */
#pragma once
#include "base/error.h"

typedef enum { RANGE_WHOLE, RANGE_PART, RANGE_UNSATISFIABLE } RangeKind;

typedef struct {
    RangeKind kind;
    uint64_t start, size;
} Range;

/* A header that is malformed or asks for several ranges gives the whole, as the RFC allows. */
Range range_parse(const char *header, uint64_t total);

bool accepts_coding(const char *accept_encoding, const char *name);

/* `tag` includes its quotes. */
bool etag_is_listed(const char *if_none_match, const char *tag);

/* Reads RFC 9651's `:BASE64:`. False unless it holds exactly `size` bytes. */
bool byte_sequence_parse(const char *header, uint8_t *out, size_t size);
