/* Quake 3's contents and surface flags, as its shaders and levels hold them. */
#pragma once
#include <stdint.h>

enum {
    HOLDS_SOLID = 0x1,
    HOLDS_LAVA = 0x8,
    HOLDS_SLIME = 0x10,
    HOLDS_WATER = 0x20,
    HOLDS_FOG = 0x40,
    HOLDS_AREA_PORTAL = 0x8000,
    HOLDS_PLAYER_CLIP = 0x10000,
    HOLDS_MONSTER_CLIP = 0x20000,
    HOLDS_CLUSTER_PORTAL = 0x100000,
    HOLDS_DO_NOT_ENTER = 0x200000,
    HOLDS_BOT_CLIP = 0x400000,
    HOLDS_ORIGIN = 0x1000000,
    HOLDS_DETAIL = 0x8000000,
    HOLDS_STRUCTURAL = 0x10000000,
    HOLDS_TRANSLUCENT = 0x20000000,
    HOLDS_TRIGGER = 0x40000000,

    HOLDS_LIQUID = HOLDS_LAVA | HOLDS_SLIME | HOLDS_WATER,
};

#define HOLDS_NO_DROP 0x80000000U

enum {
    SHADER_NO_DAMAGE = 0x1,
    SHADER_SLICK = 0x2,
    SHADER_SKY = 0x4,
    SHADER_LADDER = 0x8,
    SHADER_NO_IMPACT = 0x10,
    SHADER_NO_MARKS = 0x20,
    SHADER_FLESH = 0x40,
    SHADER_NODRAW = 0x80,
    SHADER_HINT = 0x100,
    SHADER_SKIP = 0x200,
    SHADER_NO_LIGHTMAP = 0x400,
    SHADER_POINT_LIGHT = 0x800,
    SHADER_METAL_STEPS = 0x1000,
    SHADER_NO_STEPS = 0x2000,
    SHADER_NON_SOLID = 0x4000,
    SHADER_LIGHT_FILTER = 0x8000,
    SHADER_ALPHA_SHADOW = 0x10000,
    SHADER_NO_DYNAMIC_LIGHT = 0x20000,
    SHADER_DUST = 0x40000,
};

/* As CONTENTS_* and SURFACE_*. A solid that does not stop sight is a window, and contents that
 * stop nothing are CONTENTS_TRANSLUCENT alone. */
uint32_t contents_of_shader(uint32_t shader_flags, uint32_t shader_contents);
uint32_t flags_of_shader(uint32_t shader_flags, uint32_t shader_contents);

/* The other way, for what no shader defines. */
uint32_t shader_contents_of(uint32_t contents);
uint32_t shader_flags_of(uint32_t flags, uint32_t contents);
