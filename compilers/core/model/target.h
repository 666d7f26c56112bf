/* The engines that we compile for. There is one CSG, tree builder, vis and baker. A target is a row
 * of capabilities, and of the functions that finish, light and write its levels. The rows are in
 * compilers/targets/, and shared code asks a row what it can do, never what it is called. */
#pragma once
#include "compilers/core/model/format.h"
#include "compilers/core/model/level.h"

/* The classic engines read a key or a value into a buffer of this size. */
enum { CLASSIC_WORD_BYTES = 1024 };

typedef enum {
    PACKAGE_VAULT, /* of the levels, and of a project's assets once they are compiled */
    PACKAGE_ZIP,   /* only for a project, since a lone level holds all that it needs */
    PACKAGE_PK3,   /* with the loose files that the levels' shaders and entities need */
} PackageKind;

/* Bytes b, summed over their styles, are the linear light max((b / neutral) ^ gamma, least). */
typedef struct {
    double neutral, gamma, least;
    double boost; /* from what a format with surfaces stores to those bytes */
} LightCurve;

typedef struct TargetRules TargetRules;
struct TargetRules {
    const char *name; /* as --target spells it */
    LevelFormat format;
    LevelFormat older_format;       /* that its engines read too, and we only read; may be NULL */
    Dialect dialect;                /* of the sources that are written for it */
    const struct LevelCodec *codec; /* see formats/level_file.h */
    const struct CleaveTarget *cleave; /* see cleave/scene/scene.h */
    const struct LightTarget *light;   /* see radiance/targets/target.h */
    const TargetRules *roomier;        /* one with wider limits for the same game; may be NULL */

    /* Files. */
    const char *level_extension;
    const char *leak_extensions[2]; /* the second may be NULL */
    bool draws_leaks_as_points;     /* and not as lines, so a path needs many */
    bool has_walkmap;
    bool serves_portals; /* its editors and other compilers read the portal file */
    PackageKind package;
    bool may_leave_textures_out; /* of the level, in their WADs */

    /* Space. */
    int most_coordinate;
    Box player; /* around its origin */
    uint32_t hull_count;
    Box hulls[MOST_CLIP_HULLS];
    uint32_t unknown_contents; /* narrower kinds that it cannot tell from the wider */
    bool models_hold_liquid;   /* and so do its clip hulls */
    bool has_lit_water;
    bool cuts_triggers; /* its engines give their faces room for light, which must fit */

    /* Entities. */
    bool has_builtin_classes; /* the engine itself knows doors and triggers, by their short names */
    bool names_world_model;   /* worldspawn has `model`; the classic games set that themselves */
    bool reads_only_angles;   /* and not `angle` */
    bool spawns_only_at_start; /* at an info_player_start, and without one at the world's origin */
    unsigned most_moving_models; /* 0 if all can move */
    const char *const
        *dropped_classes; /* which its levels do not keep; ends with NULL, or is NULL */

    /* Previews. */
    double eye_height; /* above a spawn's origin */
    LightCurve light_curve;
    const char *light_intensity_key; /* of worldspawn, which replaces that curve; may be NULL */
    bool has_render_modes, has_entity_alpha;
};

const TargetRules *target_rules(Target target);

/* The first target whose engines read the format. */
const TargetRules *target_of_format(LevelFormat format);

/* How much of something a level uses. */
typedef struct {
    const char *name; /* a plural, such as "clip nodes" */
    size_t used;
    size_t most;         /* that the format and today's engines hold */
    size_t original;     /* that the game's first engine holds; 0 if that is no fewer */
    const char *roomier; /* a related target that would hold `used`, or NULL */
    const char *advice;  /* for a level that passes either limit; may be NULL */
} Limit;

typedef LIST(Limit) LimitList;
