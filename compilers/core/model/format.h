/* What a file format of compiled levels can hold. Each format is one row, which its own folder in
 * formats/ defines. Shared code asks the row for a capability, and never which format it is. */
#pragma once
#include "base/error.h"

/* The portal files of different engines differ only in their heads and tails. */
typedef struct {
    const char *extension;
    const char *first_line;
    const char *description; /* for the message about a file that is none */
    bool is_strict;          /* a portal that joins nothing is an error, and not just left out */
    bool has_leaf_lists;     /* it may say which leaves each cluster has, as PRT2 does */
    bool has_flags;          /* on each portal; and a list of solid faces may follow them */
} PortalForm;

typedef struct {
    const char *name, *tag;
    uint32_t version; /* follows the tag, unless 0 */
    unsigned lump_count;
    const PortalForm *portals;
    bool may_swap_first_lumps; /* as Blue Shift's levels do */

    /* Geometry. */
    bool has_faces_on_nodes;  /* so the tree cuts faces, and leaves have contents, sky among them */
    bool has_clip_hulls;      /* trees for boxes of fixed sizes, in place of brushes */
    bool has_surfaces;        /* triangles and patches with shaders, and lightmaps in pages */
    bool models_are_relative; /* a brush model is stored about its entity's `origin` */
    bool leaves_name_clusters; /* if not, only the portal file says which cluster a leaf is in */
    bool has_audible_sets;     /* a PAS beside the PVS */
    bool has_acoustics, has_cubemaps;
    bool has_resource_list;  /* a .res beside it names the files that a server must send */
    bool has_typed_entities; /* its entity lump is KeyValues text, with wires */

    /* Textures and light. */
    bool embeds_textures; /* as miptexes, whose texels the luxels follow */
    bool textures_have_palettes;
    bool has_light_styles;
    bool has_lit; /* it stores grey light, and colours go into a .lit beside the level */
    bool stretches_lightmaps; /* a face's outer luxels lie on its outline, and not on a lattice */
    unsigned sample_bytes;    /* of one luxel */
} FormatRules;

typedef const FormatRules *LevelFormat;
