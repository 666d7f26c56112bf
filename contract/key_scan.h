/* A glance at a map or KeyValues file, to learn which other files it names. It takes the word
 * after a key for that key's value, and checks nothing: that is the compiler's job. The file is
 * streamed, so its size costs no memory. */
#pragma once
#include "base/index_table.h"
#include "contract/assets.h"

typedef struct {
    const char *key;       /* matches in any case; may be NULL */
    const AssetKind *kind; /* if given, a word with one of its extensions counts under any key */
    bool textures;         /* the names on a .map's faces and patches count too */
    IndexTable seen;
    TextList values; /* in the file's order, each once */
} KeySearch;

/* Adds to each search's values. A file that cannot be read holds none. */
void key_scan(Arena *arena, const char *path, KeySearch *searches, size_t count);

/* The same among the words that open the file. */
void key_scan_opening(Arena *arena, const char *path, KeySearch *searches, size_t count);

/* Whether the file has a worldspawn or a brush's plane, as every map's source does. */
bool key_scan_finds_map(Arena *arena, const char *path);
