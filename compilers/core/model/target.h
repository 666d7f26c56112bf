/* What differs between the engines that we compile for. There is one compiler: a target is a
 * writer, a table of limits and these few rules. */
#pragma once
#include "compilers/core/model/level.h"

typedef enum {
    FORMAT_KBSP,
    FORMAT_BSP29,
    FORMAT_BSP2,
    FORMAT_2PSB,
    FORMAT_BSP30,
    FORMAT_IBSP,
    FORMAT_FBSP,
} LevelFormat;

typedef enum {
    FAMILY_KEROSENE,
    FAMILY_QUAKE,  /* faces on nodes, contents in leaves, and clip hulls: Half-Life too */
    FAMILY_QUAKE3, /* surfaces and brushes listed in leaves */
} Family;

enum { KEROSENE_MOST_COORDINATE = 16384 };

/* The classic engines read a key or a value into a buffer of this size. */
enum { CLASSIC_WORD_BYTES = 1024 };

typedef struct {
    const char *name; /* as --target spells it */
    Family family;
    LevelFormat format;
    Dialect dialect; /* of the sources that are written for it */
    const char *level_extension, *portals_extension, *leak_extension;
    int most_coordinate;
    Box player; /* around its origin */
    uint32_t hull_count;
    Box hulls[MOST_CLIP_HULLS];
} TargetRules;

const TargetRules *target_rules(Target target);

/* The target whose engines read the format. */
const TargetRules *target_of_format(LevelFormat format);

/* How much of something a level uses. */
typedef struct {
    const char *name; /* a plural, such as "clip nodes" */
    size_t used;
    size_t most;         /* that the format and today's engines hold */
    size_t original;     /* that the game's first engine holds; 0 if that is no fewer */
    const char *roomier; /* a related target that would hold `used`, or NULL */
} Limit;

typedef LIST(Limit) LimitList;
