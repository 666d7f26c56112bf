/* Rows of bits as Quake and Kerosene store them: a zero byte is followed by how many it stands
 * for. */
#pragma once
#include "base/bytes.h"
#include "base/index_table.h"

/* Appends the row's first `size` bytes unless an equal row is there, and returns its offset. */
uint32_t packed_row_store(Buffer *out, IndexTable *stored, const uint64_t *row, size_t size);
