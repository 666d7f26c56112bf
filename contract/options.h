/* The options of a build. One table drives flags, query parameters, kiln.json, help and cache
 * keys. The option `ignore_leaks` is the flag `--ignore-leaks`. */
#pragma once
#include "base/arena.h"

#include <jansson.h>

/* Who reads an option. A task's cache key holds just the options that its stage reads. */
enum {
    READ_BY_PLAN = 1 << 0,
    READ_BY_CLEAVE = 1 << 1,
    READ_BY_UMBRA = 1 << 2,
    READ_BY_RESONANCE = 1 << 3,
    READ_BY_RADIANCE = 1 << 4,
    READ_BY_VAULT = 1 << 5,
    READ_BY_REPORT = 1 << 6,
    READ_BY_GATE = 1 << 7,
    READ_BY_TASK = 1 << 8, /* whatever its stage */
    READ_BY_CONVERT = 1 << 9,
    READ_BY_FORGE = 1 << 10,
    READ_BY_MERGE = 1 << 11,
    READ_BY_PREVIEW = 1 << 12,
    READ_BY_IN_PLACE = 1 << 13, /* a stage's own command, but not its task */
    READ_BY_ANY = (1 << 14) - 1,
};

/* Every target. X(NAME, "name") gives the option its choice, and expects a back end to define
 * `const TargetRules NAME_TARGET`: see compilers/core/model/target.h. */
#define EACH_TARGET(X) \
    X(KEROSENE, "kerosene") \
    X(QUAKE, "quake") \
    X(BSP2, "bsp2") \
    X(GOLDSRC, "goldsrc") \
    X(QUAKE3, "quake3") \
    X(QFUSION, "qfusion")

#define TARGET_CONSTANT(NAME, name) TARGET_##NAME,
typedef enum { EACH_TARGET(TARGET_CONSTANT) TARGET_COUNT } Target;

typedef enum { QUALITY_CHECK, QUALITY_FAST, QUALITY_NORMAL, QUALITY_FINAL } Quality;
typedef enum {
    DIALECT_AUTO, /* only as an option: guess from the source */
    DIALECT_KEROSENE,
    DIALECT_QUAKE,
    DIALECT_GOLDSRC,
    DIALECT_QUAKE3,
    DIALECT_SOURCE,
    DIALECT_COUNT,
} Dialect;

/* See games.h. */
typedef enum {
    GAME_NONE,
    GAME_QUAKE3,
    GAME_OPENARENA,
    GAME_XONOTIC,
    GAME_NEXUIZ,
    GAME_UNVANQUISHED,
    GAME_WARSOW,
    GAME_WARFORK,
    GAME_COUNT,
} GameName;

typedef enum { COLLISION_AUTO, COLLISION_DECLARED, COLLISION_EXACT } CollisionRule;

/* Start from options_defaults. Text is NULL when absent, and is borrowed from whoever set it. */
typedef struct {
    uint64_t given; /* a bit for each row of the table that somebody set */
    int target, quality, dialect, game;
    const char *map_name, *entry, *tool_flags;
    int threads; /* 0: one a core */

    const char *only, *package_files, *package_version, *stages;
    bool ship, previews, model_units, merge;

    double exposure;
    bool ignore_leaks, no_fill, no_cordon, external_textures, lit_water;
    const char *cordon;

    int collision;
    bool model;

    bool umbra_fast;
    const char *no_ambient;

    bool resonance_fast, resonance_extra, rooms;

    bool radiance_fast, soft, dirt, exhaustive;
    int samples, bounces, cubemap_size;
    double scale, ambient_scale;

    const char *fail_on, *require, *forbid;
    int max_faces, max_lights, max_size; /* a budget counts only when it was given */
} Options;

typedef enum {
    OPTION_SWITCH,
    OPTION_INTEGER,
    OPTION_NUMBER,
    OPTION_CHOICE,
    OPTION_TEXT
} OptionType;

typedef struct {
    const char *name;
    OptionType type;
    size_t offset; /* of its field in Options */
    unsigned read_by;
    const char *help;
    const char *initial;        /* the default as text; NULL for none */
    double least, most;         /* of a number */
    const char *const *choices; /* ends with NULL; the field holds the index */
    const char *stage_flag;     /* its name on the stage's own command, where that differs */
    bool local_only;            /* never accepted from a request or a kiln.json */
    bool not_from_upload;       /* a request may give it, but no kiln.json */
    bool (*check)(const char *name, const char *value, Error *err); /* of a text's form */
} Option;

/* The rows in order; NULL past the last. */
const Option *option_at(size_t index);
/* NULL if there is none. `-` and `_` are the same letter. */
const Option *option_named(const char *name);

Options options_defaults(void);

/* Checks `value` and stores it. Fails as ERROR_USAGE, with the code "invalid_option". */
bool options_set(Options *options, const Option *option, const char *value, Error *err);
bool options_given(const Options *options, const char *name);

/* Sets each member of a JSON object, whose text is copied into `arena`. A name that is unknown or
 * local only fails with the code "unknown_option". */
bool options_from_json(Arena *arena, Options *options, const json_t *object, Error *err);

/* A new object of the given options that any of `read_by` reads, in the table's order and without
 * the local ones. Equal settings give equal text, so it can be hashed. */
json_t *options_to_json(const Options *options, unsigned read_by);

/* Gives `options` whatever it lacks and `weaker` was given. */
void options_inherit(Options *options, const Options *weaker);

/* The check of `map_name`, for a name that comes from elsewhere. */
bool options_check_map_name(const char *option, const char *name, Error *err);

/* Whether `only` is absent or names that part of a project: "maps", say. */
bool options_want_part(const Options *options, const char *part);

/* A bit for each source of sound that `no_ambient` lists: water, sky, slime and lava, from bit 0.
 */
unsigned options_muted_sounds(const Options *options);
