/* KRES, the container around Kerosene's compiled textures, materials and models. */
#pragma once
#include "base/bytes.h"

/* The DATA block of a container of `kind`, such as "KTEX". It borrows from `file`. Fails with the
 * code "corrupt_resource". */
bool kres_payload(Bytes file, const char *kind, Bytes *out, Error *err);
