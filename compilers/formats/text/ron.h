/* RON (Rusty Object Notation) as a tree of values that know their place in the text.
 *
 * JSON is read by the same code, since its objects and arrays are RON's maps and lists, and a JSON
 * library would not say on which line a value stood. */
#pragma once
#include "compilers/core/model/source_text.h"

enum { RON_MOST_DEPTH = 400, RON_MOST_VALUES = 4000000 };

typedef enum {
    RON_NUMBER,
    RON_STRING,
    RON_WORD,   /* true, None, Bounds */
    RON_LIST,   /* [a, b] */
    RON_MAP,    /* {"key": a} */
    RON_TUPLE,  /* (a, b), and () */
    RON_RECORD, /* (key: a) */
} RonKind;

typedef struct Ron Ron;
struct Ron {
    const char *key;  /* in a map or record */
    const char *text; /* a string, a word, or the name before a round bracket; else NULL */
    double number;
    Ron *parent, *first, *next;
    uint32_t count; /* of children */
    uint32_t offset, key_offset;
    uint8_t kind;
    bool is_integer; /* by its spelling */
};

typedef struct {
    Arena *arena;
    SourceText source;
    Ron *root;
    bool is_json;
    bool implicit_some, unwraps_variants; /* RON's extensions */
    const char *root_path;                /* what the paths in messages start with */
    Error *err;
} RonDocument;

/* Whether the text opens as a RON record or a JSON object does, and as no map format does. */
bool ron_opens_record(const SourceText *source);

/* `out` keeps `err`, for the calls that look at it later. */
bool ron_parse(Arena *arena, const SourceText *source, RonDocument *out, Error *err);

/* NULL if there is none, or `value` is NULL. */
const Ron *ron_field(const Ron *value, const char *key);

/* The field's text, or NULL; its number, or `otherwise`; whether it is that word. */
const char *ron_text(const Ron *value, const char *key);
double ron_number(const Ron *value, const char *key, double otherwise);
bool ron_is(const Ron *value, const char *key, const char *word);

/* The first child, for loops. NULL if `value` is. */
static inline const Ron *ron_first(const Ron *value)
{
    return value ? value->first : NULL;
}
