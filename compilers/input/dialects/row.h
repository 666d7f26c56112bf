/* Each dialect has one table of what a source may say, and this is a row of it. The warnings, the
 * keys that each stage is given, and docs/keys.md all come from the rows, so that nothing is
 * ignored in silence or warned of while it works.
 *
 * A row names the dialects that have it, so one that several share is written once. The rows lie
 * in a file for each kind: keys/, classes.c, textures.c, keywords.def (with the
 * surfaceparms in keywords.c) and tool_flags.def. table.h puts them together. */
#pragma once
#include "compilers/core/model/map.h"
#include "compilers/core/model/target.h"
#include "contract/options.h"

typedef enum {
    ROW_KEY,
    ROW_CLASS,
    ROW_TEXTURE,
    ROW_KEYWORD, /* of a shader */
    ROW_SURFACEPARM,
    ROW_FLAG, /* of the compilers that the dialect was written for */
    ROW_KIND_COUNT,
} RowKind;

typedef enum {
    SUPPORT_OBEYED,
    SUPPORT_NO_EFFECT, /* and the level is none the worse for that */
    SUPPORT_MISSING,   /* other compilers act on it, so its use draws the warning `unsupported` */
} Support;

typedef enum {
    TYPE_NONE,        /* it has no value, or one that is not read */
    TYPE_NUMBER,      /* the first number of the value, as Quake's tools read it */
    TYPE_LONE_NUMBER, /* a value that is anything but one number counts as absent */
    TYPE_INTEGER,
    TYPE_BIT,      /* one bit of an integer */
    TYPE_SWITCH,   /* as for switch_of */
    TYPE_PRESENCE, /* off for 0 and -1, and on for any other value, even an empty one */
    TYPE_OVERRIDE, /* on above 0 and off below it; 0 counts as absent */
    TYPE_VECTOR,
    TYPE_SCALE,   /* a vector, or one number for all three axes */
    TYPE_COLOUR,  /* from 0 to 1, or from 0 to 255 if a channel is over 1 */
    TYPE_NUMBERS, /* as many as the row's text says */
    TYPE_TEXT,
    TYPE_TEXTURE,
    TYPE_FILE,
} ValueType;

/* Something that a target may be able to do. */
typedef struct {
    bool (*is_in)(const TargetRules *target);
} Capability;

extern const Capability WITH_STYLES, WITH_ONE_LAYER, WITH_SURFACES, WITH_HULLS, WITH_PIVOTS,
    WITH_LIT_WATER, WITH_EMBEDDED_TEXTURES, WITH_ACOUSTICS, WITH_CUBEMAPS, WITH_BSPX, WITH_PALETTES;

/* One place where a source says what a row names. Members that do not apply are NULL. */
typedef struct {
    const Map *map;
    const IndexTable *named; /* the map's entities, by text_hash_any_case of their `targetname` */
    const struct TextureRule *rules; /* one for each of the map's textures */
    const MapEntity *entity;
    const MapBrush *brush;    /* that has the texture */
    const Material *material; /* whose shader has the keyword */
    uint32_t texture;         /* of that material, among the map's */
    const char *value;
    Arena *scratch;
} Use;

/* Narrows an unsupported row to the uses that come out wrong. See conditions.h. */
typedef struct {
    const char *text; /* follows the row's name in a sentence */
    bool (*holds)(const Use *use);
    bool scans_map; /* so it must not be asked often */
} Condition;

enum {
    IN_KEROSENE = 1 << DIALECT_KEROSENE,
    IN_QUAKE = 1 << DIALECT_QUAKE,
    IN_GOLDSRC = 1 << DIALECT_GOLDSRC,
    IN_QUAKE3 = 1 << DIALECT_QUAKE3,
    IN_SOURCE = 1 << DIALECT_SOURCE,
    IN_ALL = IN_KEROSENE | IN_QUAKE | IN_GOLDSRC | IN_QUAKE3 | IN_SOURCE,
};

typedef struct {
    RowKind kind;
    /* The name and then its aliases, with spaces between. Of several that an entity has, the first
     * counts. "..." stands for any text, and "_?" for a leading underscore that may be left out. */
    const char *names;
    unsigned dialects; /* IN_* */
    Support support;
    const char *text; /* what it does, here or in other compilers; or why it has no effect */

    /* For a key, the classes that it applies to, written as names are. "groups" are the classes
     * whose brushes join the world, "models" other entities with brushes, and "points" those with
     * none. For a keyword, "shaders" or "stages". For a flag, the programs that take it. */
    const char *on;
    ValueType type;
    const char *usual;   /* the default, as a source would write it; may be NULL */
    const char *follows; /* in words, for a default that depends on something else; may be NULL */
    const char *unset;   /* another value that asks for nothing; may be NULL */
    uint32_t bit;        /* for TYPE_BIT */
    unsigned stages;     /* READ_BY_*; unless it is obeyed, none */

    const Capability *needs; /* for `support` to hold; may be NULL */
    Support elsewhere;       /* in the targets that lack it */
    const Condition *when;   /* may be NULL */
    const char *means;       /* of an obeyed flag: the option that it sets, see tool_flags.def */
    bool is_approximate;     /* an unsupported use is built, but may not come out as elsewhere */
    bool is_refused;         /* a flag without which another kind of file would be made */
    /* The program that takes this key of worldspawn as a flag too. The flag's name is the key's,
     * less any `_PROGRAM` before it. May be NULL. */
    const char *flag_of;
    bool repeats; /* as a flag; its values are then joined with `;` */
} Row;

/* For use in rows. */
#define FOLLOWS(words) NULL, .follows = (words)
#define ONLY(capability) .needs = &(capability), .elsewhere = SUPPORT_NO_EFFECT
#define NEEDS(capability) .needs = &(capability), .elsewhere = SUPPORT_MISSING
#define WHEN(condition) .when = &(condition)

/* DIALECT_AUTO stands for any dialect. */
static inline bool row_is_in(const Row *row, Dialect dialect)
{
    return dialect == DIALECT_AUTO || (row->dialects & 1U << dialect);
}

Support row_support(const Row *row, const TargetRules *target);

/* One word of a row's `names` or `on`. */
typedef struct {
    const char *text; /* not terminated; past the "?", if the underscore is optional */
    size_t length;
    bool has_optional_underscore;
} RowName;

/* Takes the next word off `*names`. False at their end. */
static inline bool row_next_name(const char **names, RowName *out)
{
    const char *start = *names, *end = start;
    while (*end && *end != ' ')
        end++;
    *names = end + (*end == ' ');
    bool is_optional = start[0] == '_' && start[1] == '?';
    start += is_optional ? 2 : 0;
    *out = (RowName){start, (size_t)(end - start), is_optional};
    return out->length > 0;
}

/* The word, with its underscore. */
const char *row_name_text(Arena *arena, RowName name);

bool row_name_has_wildcard(RowName name);

/* Whether one of `names` fits the text, in any case or in its own. */
bool names_fit(const char *names, const char *text);
bool names_fit_exactly(const char *names, const char *text);

/* Whether the value asks for anything but what leaving it out would. */
bool row_is_asked_for(const Row *row, const char *value);

/* What a value of the row's type must be, such as "a number", if this one is not; or NULL. */
const char *row_wanted_form(const Row *row, const char *value);
