/* An entity's keys, read through their rows. The row gives the spellings, the type and the default,
 * and a key that has no row in the dialect reads as absent. So a stage cannot obey a key that the
 * tables do not know, and `make lint` refuses any other way to read one.
 *
 * The rows are in keys/, a file for each dialect and one for all:
 *
 *     KEY(ID, names, dialects, on, type, default, stages, text, ...)    obeyed, and read as KEY_ID
 *     ALSO(names, dialects, on, type, default, stages, text, ...)       that ID in other dialects
 *     UNSUPPORTED(names, dialects, on, type, default, text, ...)
 *     NO_EFFECT(names, dialects, on, text, ...)
 *
 * The last arguments set further members of the Row. All of this is safe on any thread. */
#pragma once
#include "compilers/input/dialects/row.h"

/* A key's number is the index of its first row. */
#define KEY_PASTED(a, b) a##b
#define KEY_UNNAMED(number) KEY_PASTED(KEY_UNNAMED_, number),
#define KEY(id, ...) KEY_##id,
#define ALSO(...) KEY_UNNAMED(__COUNTER__)
#define UNSUPPORTED ALSO
#define NO_EFFECT ALSO
typedef enum {
#include "compilers/input/dialects/keys/all.def"
    KEY_ROW_COUNT
} Key;
#undef KEY
#undef ALSO
#undef UNSUPPORTED
#undef NO_EFFECT

/* NULL past the last. */
const Row *key_row(size_t index);

/* Of a key that has only one spelling. */
const char *key_name(Key key);

typedef struct {
    const PairList *pairs;
    Dialect dialect;
} Keys;

/* For keys that are the same in every dialect, such as `origin`. */
static inline Keys keys_of(const Entity *entity)
{
    return (Keys){&entity->pairs, DIALECT_AUTO};
}

static inline Keys keys_in(Dialect dialect, const Entity *entity)
{
    return (Keys){&entity->pairs, dialect};
}

/* As it is written, even if empty; NULL if it is absent. */
const char *key_value(Keys keys, Key key);

/* Whether a pair is that key, for a key that an entity may have many of. */
bool key_is(Key key, const Pair *pair);

/* These give what the entity says, and leave `out` alone if that is nothing readable. */
bool key_read_number(Keys keys, Key key, double *out);
bool key_read_vector(Keys keys, Key key, Vec3 *out);

/* The others fall back on the row's default; and without one on `otherwise`, or on nothing. */
const char *key_text(Keys keys, Key key);
double key_number(Keys keys, Key key);
double key_number_or(Keys keys, Key key, double otherwise);
int32_t key_integer(Keys keys, Key key);
int32_t key_integer_or(Keys keys, Key key, int32_t otherwise);
bool key_is_on(Keys keys, Key key);
bool key_is_on_or(Keys keys, Key key, bool otherwise);
Vec3 key_vector(Keys keys, Key key);
Vec3 key_vector_or(Keys keys, Key key, Vec3 otherwise); /* a colour as factors from 0 to 1 */

/* For a caller that takes some values to mean the default. */
double key_default(Dialect dialect, Key key);

/* What the entity says, as for text_numbers. */
int key_numbers(Keys keys, Key key, double *values, int most);

/* A colour written from 0 to 255 or from 0 to 1, as factors from 0 to 1. */
Vec3 colour_factors(Vec3 written);
