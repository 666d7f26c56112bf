/* How a dialect's brushes, textures and entities are meant. Each dialect is one row, and shared
 * code asks the row, never the dialect's name. How its lamps shine is in radiance/lights/dialect.h.
 */
#pragma once
#include "contract/options.h"

typedef struct {
    /* The engine's own dialect. Its editor saves no broken brush or nameless entity, so one is an
     * error, where other editors' are left out with a warning. A level need not name it. */
    bool is_native;

    /* Brushes. */
    bool earlier_brush_wins; /* of two faces in one plane; otherwise the later does */
    bool one_side_decides;   /* a brush's contents, and not all its sides together */
    bool drawn_side_decides; /* and that is one that forces them, or else its first drawn side */
    bool draws_stray_clip;   /* a clip side of a solid brush is drawn, and so leaves no hole */
    bool hides_by_contents;  /* clips and triggers are undrawn, whatever their textures or class */
    bool liquids_are_two_sided;
    bool bent_sides_open_hulls; /* in its own compilers, so the mapper is told of them */
    bool contents_stop_light; /* so an undrawn side casts a shadow, and a `{` in the world is a wall
                               */

    /* Textures. */
    double texture_scale; /* where a side has none that is usable */
    bool has_wads;        /* and pictures that stand in for them */
    bool first_wad_wins;  /* of those that hold a name; otherwise the last does */
    bool has_shaders;
    bool has_layered_sky;     /* a sky texture holds clouds beside what lies behind them */
    const char *glass_folder; /* whose textures are glass where no material says; may be NULL */

    /* Entities. */
    bool has_zhlt_entities;      /* the keys and classes of Half-Life's compilers */
    bool ignores_case;           /* its own compilers do, in keys */
    double spawn_height;         /* of a player's origin above the feet */
    bool origin_is_pivot;        /* of a brush entity, and no offset to its brushes */
    bool zero_origin_is_nowhere; /* so maps leave their logic at 0 0 0, which may be in the void */
    bool has_gold_text;          /* between two `\b` in a value */
    bool has_short_model_names;  /* without their folder and extension */
} DialectRules;

const DialectRules *dialect_rules(Dialect dialect);

/* The dialect of a .kmap or a recipe, and that of Hammer's .vmf, where the file names none. */
Dialect dialect_native(void);
Dialect dialect_of_hammer(void);
