/* What the compilers know of a material. It travels from Cleave to later stages in the .ksurf. */
#pragma once
#include "base/bytes.h"
#include "compilers/core/geometry/vector.h"

enum { BAND_COUNT = 4 }; /* 125, 500, 2000 and 8000 Hz */

/* A sun that shines through a sky. */
typedef struct {
    Vec3 strength;
    double yaw, pitch; /* of the way toward it, in degrees */
    double spread;     /* in degrees */
} Sun;

typedef LIST(Sun) SunList;

typedef enum { MOD_SET, MOD_SCALE, MOD_DOT, MOD_DOT_SQUARED } ModKind;

/* A change to the colour or the alpha of vertices. */
typedef struct {
    ModKind kind;
    bool is_alpha;
    Vec3 value;       /* a factor for each channel; or what a normal is compared with */
    double low, high; /* the products that count as 0 and 1 */
} ColourMod;

/* Copies of a model that are strewn over a surface. */
typedef struct {
    const char *model;
    double spacing, odds;
    double scales[2], yaws[2]; /* each copy's lie between these */
    bool is_tilted;            /* its Z follows the surface's normal */
} Scatter;

typedef LIST(Scatter) ScatterList;

/* What a shader asks of the surfaces that it is drawn on. Later stages learn only `is_sprite`. */
typedef struct {
    bool is_sprite;         /* the engine turns it to the viewer, and needs just its four corners */
    bool keeps_coordinates; /* its stages scale them, so whole repeats may not be taken off */
    bool is_overlay;        /* it is drawn over a face in the same place */
    bool is_nonplanar, is_inverted, is_never_fogged;
    bool stops_sight; /* it is an antiportal */
    bool is_indexed;  /* its entity's index map chooses another shader for each face */
    bool lights_models, clips_models;
    double piece_size;  /* its corners move, and should lie this close; or 0 */
    double shade_angle; /* light blends across edges that bend by fewer degrees; or 0 */
    double offset;      /* along the normals */
    Vec3 sway;          /* how far the engine may move it along each axis */

    bool is_projected, has_matrix;
    Vec3 projection[2]; /* from a place to texture coordinates */
    double matrix[2][3];
    LIST(ColourMod) mods;
    bool mods_are_volume; /* they change what lies in its brush */

    ScatterList scatters;
    const char *clone, *back, *stored_name; /* other shaders, or NULL */
} ShaderShape;

/* From q3map_surfaceLight to the light on a surface that sees nothing else. */
#define SHADER_GLOW_SCALE 0.75

/* What a shader says of the light that it gives and takes. */
typedef struct {
    double glow, sky, sky_rings; /* as its lines give them; their colour is the emission's */
    double piece_size;           /* of a glowing surface */
    double splash_share, splash_distance;
    double luxel_size; /* or 0 */
    double lightmap_scale, vertex_scale, bounce_scale;
    bool keeps_faint_glow, keeps_colours;
} ShaderLight;

static inline ShaderLight shader_light_plain(void)
{
    return (ShaderLight){.piece_size = 999,
                         .splash_share = 0.05,
                         .splash_distance = 23,
                         .lightmap_scale = 1,
                         .vertex_scale = 1,
                         .bounce_scale = 1};
}

typedef struct {
    const char *name;       /* as the source spells it */
    uint32_t width, height; /* of its texture, in texels */
    Vec3 reflectivity;      /* mean linear colour, 0 to 1 */
    Vec3 mean_colour;       /* mean stored colour of the opaque texels, 0 to 255 */
    Vec3 emission;          /* light given off, in luxel units (255 is full) */
    double absorption[BAND_COUNT];
    bool translucent; /* blended: glass */
    bool masked;      /* has holes: a grate or fence */
    /* A bit a texel, rows from the top with no padding, low bit first; set where light is
     * stopped. NULL unless `masked` and the texture was found. */
    const uint8_t *mask;
    Bytes miptex; /* the record that a WAD or one of Quake's formats holds for it; may be empty */

    /* From Quake 3's scripts, or the shader records of its formats. */
    bool has_shader; /* the scripts have spoken, so nothing is guessed from its name */
    bool two_sided;
    uint32_t shader_flags, shader_contents; /* SHADER_* and HOLDS_* */
    const char *flare;                      /* the name of its flare's shader, or NULL */
    SunList suns;
    ShaderShape shape;
    ShaderLight light;
} Material;

typedef LIST(Material) MaterialList;

/* Grey, 512 by 512, with the default absorption: what stands for a material that is not found. */
static inline Material material_default(const char *name)
{
    return (Material){.name = name,
                      .width = 512,
                      .height = 512,
                      .reflectivity = vec3(0.5, 0.5, 0.5),
                      .mean_colour = vec3(127, 127, 127),
                      .absorption = {0.05, 0.06, 0.07, 0.08},
                      .light = shader_light_plain()};
}
