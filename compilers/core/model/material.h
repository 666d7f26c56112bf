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

/* What a shader asks of the surfaces that it is drawn on. */
typedef struct {
    bool is_sprite;         /* the engine turns it to the viewer, and needs just its four corners */
    bool keeps_coordinates; /* its stages scale them, so whole repeats may not be taken off */
    double piece_size;      /* its corners move, and should lie this close; or 0 */
    double shade_angle;     /* light blends across edges that bend by fewer degrees; or 0 */
} ShaderShape;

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
                      .absorption = {0.05, 0.06, 0.07, 0.08}};
}
