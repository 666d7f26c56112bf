/* KRES, the container around Kerosene's compiled textures, materials and models. */
#pragma once
#include "base/bytes.h"

/* The DATA block of a container of `kind`, such as "KTEX". It borrows from `file`. Fails with the
 * code "corrupt_resource". */
bool kres_payload(Bytes file, const char *kind, Bytes *out, Error *err);

/* The paths of the files that it needs; none if it does not say. */
TextList kres_references(Arena *arena, Bytes file, const char *kind);

typedef struct {
    const char *kind, *compiler;
    const char *source_name;
    Bytes source;
    TextList references; /* in any order, with repeats */
    bool lists_references;
} Kres;

Bytes kres_write(Arena *arena, const Kres *resource, Bytes payload);

/* The same, with room at `*payload` that the caller fills. */
Bytes kres_create(Arena *arena, const Kres *resource, size_t payload_bytes, uint8_t **payload);
