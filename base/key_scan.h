/* A glance at a map or KeyValues file, to learn which other files it names. It takes the word
 * after a key for that key's value, and checks nothing: that is the compiler's job. The file is
 * streamed, so its size costs no memory. */
#pragma once
#include "base/assets.h"

typedef struct {
    const char *key;       /* matches in any case; may be NULL */
    const AssetKind *kind; /* if given, a word with one of its extensions counts under any key */
    TextList values;       /* in the file's order, each once */
} KeySearch;

/* Adds to each search's values. A file that cannot be read holds none. */
void key_scan(Arena *arena, const char *path, KeySearch *searches, size_t count);

/* The key's first value among the words that open the file, or NULL. */
const char *key_scan_opening(Arena *arena, const char *path, const char *key);
