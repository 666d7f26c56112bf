/* What a brush holds and how a surface behaves. The values are Kerosene's; other formats
 * translate at their edge. */
#pragma once

enum {
    CONTENTS_SOLID = 0x1,
    CONTENTS_WINDOW = 0x2,
    CONTENTS_GRATE = 0x8,
    CONTENTS_SLIME = 0x10,
    CONTENTS_WATER = 0x20,
    CONTENTS_OPAQUE = 0x80,
    CONTENTS_MOVEABLE = 0x4000,
    CONTENTS_PLAYER_CLIP = 0x10000,
    CONTENTS_MONSTER_CLIP = 0x20000,
    CONTENTS_TRIGGER = 0x40000,
    CONTENTS_LADDER = 0x80000,
    CONTENTS_DETAIL = 0x8000000,
    CONTENTS_TRANSLUCENT = 0x10000000,

    /* Not Kerosene's, and never in a .kbsp. Each narrows another bit, and comes only with it. */
    CONTENTS_LAVA = 0x100, /* with SLIME */
    CONTENTS_SKY = 0x200,  /* with SOLID */
    /* With WATER, a field: 1 to 6 flow toward yaw 0, 90, 180 and 270, up and down. */
    CONTENTS_CURRENT = 0x400,
    MASK_CURRENT = 7 * CONTENTS_CURRENT,
    CONTENTS_MIST = MASK_CURRENT, /* no current, but Half-Life's translucent contents */

    MASK_LIQUID = CONTENTS_SLIME | CONTENTS_WATER,
    MASK_CLIP = CONTENTS_PLAYER_CLIP | CONTENTS_MONSTER_CLIP,
    MASK_SOLID = CONTENTS_SOLID | CONTENTS_WINDOW | CONTENTS_GRATE | CONTENTS_MOVEABLE,
    MASK_PLAYER = MASK_SOLID | CONTENTS_PLAYER_CLIP,
    MASK_LIGHT = CONTENTS_SOLID | CONTENTS_OPAQUE | CONTENTS_MOVEABLE,
    MASK_SOUND = CONTENTS_SOLID | CONTENTS_WINDOW | CONTENTS_MOVEABLE,
};

enum {
    SURFACE_LIGHT = 0x1,
    SURFACE_SKY = 0x4,
    SURFACE_WARP = 0x8,
    SURFACE_TRANSLUCENT = 0x10,
    SURFACE_TRIGGER = 0x40,
    SURFACE_NODRAW = 0x80,
    SURFACE_HINT = 0x100,
    SURFACE_SKIP = 0x200,
    SURFACE_NOLIGHT = 0x400,

    /* Not Kerosene's, and never in a .kbsp. */
    SURFACE_SHADOWLESS = 0x08000000, /* for the baker: light passes it */
    SURFACE_ON_LATTICE = 0x10000000, /* for the baker: see radiance/bake/placement.h */
    SURFACE_HIDDEN = 0x20000000,     /* a face that no leaf lists */
    SURFACE_SILENT = 0x40000000,     /* a liquid or sky that is no source of ambient sound */
};

/* Whether the path finder may use a face. */
typedef enum { WALK_ALLOW, WALK_DENY, WALK_AVOID, WALK_ALWAYS } WalkRule;

static inline const char *walk_rule_name(WalkRule rule)
{
    static const char *const NAMES[] = {"allow", "deny", "avoid", "always"};
    return NAMES[rule];
}
