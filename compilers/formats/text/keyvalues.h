/* KeyValues text, the syntax of .kmap, .vmf, .kmat, .kproj and Kerosene's entity lump. */
#pragma once
#include "compilers/core/model/entity.h"
#include "compilers/core/model/source_text.h"

typedef struct Block Block;
struct Block {
    const char *name;
    uint32_t offset;       /* of the name in the source */
    uint32_t open_comment; /* of the root: where one starts that has lost its end, or 0 */
    PairList pairs;
    Block *first_child, *next;
};

/* `root` is a nameless block that holds the whole document. */
bool keyvalues_parse(Arena *arena, const SourceText *source, Block *root, Error *err);

/* For Hammer's files, in which a backslash escapes nothing. */
bool keyvalues_parse_verbatim(Arena *arena, const SourceText *source, Block *root, Error *err);

/* The first child of that name, in this case exactly, or NULL. */
const Block *block_child(const Block *block, const char *name);

/* Writes `"key" "value"` on a line, escaped, in UTF-8, after `depth` tabs. */
void keyvalues_write_pair(Buffer *out, int depth, const char *key, const char *value);
void keyvalues_write_pairs(Buffer *out, int depth, const PairList *pairs);
void keyvalues_open_block(Buffer *out, int depth, const char *name);
void keyvalues_close_block(Buffer *out, int depth);

/* The pairs and the `connections` block, as the inside of a top-level block. */
void entity_write_keys(Buffer *out, const Entity *entity);

/* Kerosene's entity lump. */
Bytes entities_write(Arena *arena, const EntityList *entities);
bool entities_read(Arena *arena, Bytes text, EntityList *out, Error *err);
