/* Files that people send by mistake. */
#pragma once
#include "base/bytes.h"

enum { FILE_KIND_BYTES = 4 };

/* What a binary file that starts so is, such as "a PNG picture"; or NULL. */
const char *file_kind(Bytes bytes);

/* The game, if this is a compiled level that passes for one of our formats and is none; or NULL. */
const char *file_kind_other_game(Bytes bytes);
