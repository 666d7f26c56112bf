/* Kerosene's material: the text .kmat and the compiled .kmat_c. */
#pragma once
#include "base/bytes.h"
#include "compilers/core/model/entity.h"

typedef struct {
    const char *shader; /* as it is spelled: "lit", "Unlit" and so on */
    PairList keys;
} Kmat;

/* Reads either form. `name` is for messages. */
bool kmat_read(Arena *arena, const char *name, Bytes file, Kmat *out, Error *err);

/* The DATA of a .kmat_c. */
Bytes kmat_write_payload(Arena *arena, const Kmat *material);
