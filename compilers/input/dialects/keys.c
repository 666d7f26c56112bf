#include "compilers/input/dialects/keys.h"

#include "base/text.h"
#include "compilers/input/dialects/conditions.h"

#include <assert.h>

typedef struct {
    Row row;
    bool continues; /* it is the key of the row before, for other dialects or entities */
} KeyRow;

enum {
    CLEAVE = READ_BY_CLEAVE,
    RESONANCE = READ_BY_RESONANCE,
    RADIANCE = READ_BY_RADIANCE,
};

#define KEY(id, spellings, in, classes, value_type, value, readers, ...) \
    {{ROW_KEY, spellings, in, SUPPORT_OBEYED, .on = (classes), .type = TYPE_##value_type, \
      .usual = value, .stages = (readers), .text = __VA_ARGS__}},
#define ALSO(spellings, in, classes, value_type, value, readers, ...) \
    {{ROW_KEY, spellings, in, SUPPORT_OBEYED, .on = (classes), .type = TYPE_##value_type, \
      .usual = value, .stages = (readers), .text = __VA_ARGS__}, \
     true},
#define UNSUPPORTED(spellings, in, classes, value_type, value, ...) \
    {{ROW_KEY, spellings, in, SUPPORT_MISSING, .on = (classes), .type = TYPE_##value_type, \
      .usual = value, .text = __VA_ARGS__}},
#define NO_EFFECT(spellings, in, classes, ...) \
    {{ROW_KEY, spellings, in, SUPPORT_NO_EFFECT, .on = (classes), .text = __VA_ARGS__}},
#define LIGHT_FLAG .flag_of = "light"

static const KeyRow ROWS[KEY_ROW_COUNT] = {
#include "compilers/input/dialects/keys/all.def"
};

const Row *key_row(size_t index)
{
    return index < KEY_ROW_COUNT ? &ROWS[index].row : NULL;
}

const char *key_name(Key key)
{
    const char *name = ROWS[key].row.names;
    assert(!strpbrk(name, " ?."));
    return name;
}

/* A key that the dialect lacks has no spellings and no default. */
static const Row *row_of(Dialect dialect, Key key)
{
    static const Row ABSENT = {.names = ""};
    size_t index = key;
    assert(ROWS[index].row.support == SUPPORT_OBEYED);
    while (!row_is_in(&ROWS[index].row, dialect))
        if (++index == KEY_ROW_COUNT || !ROWS[index].continues)
            return &ABSENT;
    return &ROWS[index].row;
}

/* Of the spellings with and without an optional underscore, the first counts. */
static const char *value_named(const PairList *pairs, RowName name)
{
    const char *bare = NULL;
    for (size_t i = 0; i < pairs->count; i++) {
        const char *key = pairs->items[i].key;
        bool has_underscore = name.has_optional_underscore && *key == '_';
        key += has_underscore;
        if (*key != *name.text || strncmp(key, name.text, name.length) != 0 || key[name.length])
            continue;
        if (has_underscore || !name.has_optional_underscore)
            return pairs->items[i].value;
        bare = bare ? bare : pairs->items[i].value;
    }
    return bare;
}

/* The value of the next of `*names` that the entity has, or NULL. */
static const char *next_value(const PairList *pairs, const char **names)
{
    for (RowName name; row_next_name(names, &name);) {
        const char *value = value_named(pairs, name);
        if (value)
            return value;
    }
    return NULL;
}

const char *key_value(Keys keys, Key key)
{
    const char *names = row_of(keys.dialect, key)->names;
    return next_value(keys.pairs, &names);
}

bool key_is(Key key, const Pair *pair)
{
    return names_fit(ROWS[key].row.names, pair->key);
}

const char *key_text(Keys keys, Key key)
{
    const char *value = key_value(keys, key);
    return value && *value ? value : row_of(keys.dialect, key)->usual;
}

static bool parse_number(ValueType type, const char *value, double *out)
{
    double number;
    if (type == TYPE_LONE_NUMBER) {
        if (text_numbers(value, &number, 1) != 1)
            return false;
    } else {
        value += strspn(value, " \t");
        if (!text_scan_number(value, value + strlen(value), &number)
            || (type == TYPE_OVERRIDE && number == 0))
            return false;
    }
    *out = number;
    return true;
}

bool key_read_number(Keys keys, Key key, double *out)
{
    const Row *row = row_of(keys.dialect, key);
    const char *names = row->names;
    for (const char *value; (value = next_value(keys.pairs, &names));)
        if (parse_number(row->type, value, out))
            return true;
    return false;
}

double key_number_or(Keys keys, Key key, double otherwise)
{
    const Row *row = row_of(keys.dialect, key);
    if (!key_read_number(keys, key, &otherwise) && row->usual)
        parse_number(row->type, row->usual, &otherwise);
    return otherwise;
}

double key_number(Keys keys, Key key)
{
    return key_number_or(keys, key, 0);
}

double key_default(Dialect dialect, Key key)
{
    return key_number((Keys){&(PairList){0}, dialect}, key);
}

int32_t key_integer_or(Keys keys, Key key, int32_t otherwise)
{
    return (int32_t)clamp(key_number_or(keys, key, otherwise), INT32_MIN, INT32_MAX);
}

int32_t key_integer(Keys keys, Key key)
{
    return key_integer_or(keys, key, 0);
}

bool key_is_on_or(Keys keys, Key key, bool otherwise)
{
    const Row *row = row_of(keys.dialect, key);
    double number = 1;
    switch (row->type) {
    case TYPE_NONE:
        return otherwise;
    case TYPE_BIT:
        return (uint32_t)key_integer(keys, key) & row->bit;
    case TYPE_SWITCH:
        return switch_of(key_value(keys, key), switch_of(row->usual, otherwise));
    case TYPE_PRESENCE:
        key_read_number(keys, key, &number);
        return key_value(keys, key) ? number != 0 && number != -1 : otherwise;
    default:
        assert(row->type == TYPE_OVERRIDE);
        return key_number_or(keys, key, otherwise) > 0;
    }
}

bool key_is_on(Keys keys, Key key)
{
    return key_is_on_or(keys, key, false);
}

Vec3 colour_factors(Vec3 written)
{
    bool is_fraction = written.x <= 1 && written.y <= 1 && written.z <= 1;
    return is_fraction ? written : vec3_scale(written, 1.0 / 255);
}

static bool parse_vector(ValueType type, const char *value, Vec3 *out)
{
    assert(type == TYPE_VECTOR || type == TYPE_SCALE || type == TYPE_COLOUR);
    Vec3 vector;
    int count = text_numbers(value, vector.at, 3);
    if (count == 1 && type == TYPE_SCALE)
        *out = vec3(vector.x, vector.x, vector.x);
    else if (count == 3)
        *out = type == TYPE_COLOUR ? colour_factors(vector) : vector;
    else
        return false;
    return true;
}

bool key_read_vector(Keys keys, Key key, Vec3 *out)
{
    const Row *row = row_of(keys.dialect, key);
    const char *names = row->names;
    for (RowName name; row_next_name(&names, &name);) {
        RowName bare = {name.text, name.length};
        if (parse_vector(row->type, value_named(keys.pairs, name), out)
            || (name.has_optional_underscore
                && parse_vector(row->type, value_named(keys.pairs, bare), out)))
            return true;
    }
    return false;
}

Vec3 key_vector_or(Keys keys, Key key, Vec3 otherwise)
{
    const Row *row = row_of(keys.dialect, key);
    if (!key_read_vector(keys, key, &otherwise) && row->usual)
        parse_vector(row->type, row->usual, &otherwise);
    return otherwise;
}

Vec3 key_vector(Keys keys, Key key)
{
    return key_vector_or(keys, key, (Vec3){0});
}

int key_numbers(Keys keys, Key key, double *values, int most)
{
    return text_numbers(key_value(keys, key), values, most);
}
