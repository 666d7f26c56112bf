/* Alchemy: pictures to .ktex, and .kmat to .kmat_c. */
#pragma once
#include "compilers/assets/asset.h"

#define ALCHEMY_PICTURES ((const char *const[]){".png", ".jpg", ".jpeg", ".tga", NULL})

/* Loose pictures in art/, texture sets in textures/, and materials. A picture that has no material
 * gets one. */
void alchemy_find_orders(AssetScan *scan);

/* The developer and tool textures with their materials, all generated. */
void alchemy_add_developer_orders(AssetScan *scan);

/* Settings: the switches `normal`, `linear`, `opaque`, `clamp`, `point` and `ui`; or `builtin`,
 * the name of a texture to draw. */
bool alchemy_compile_texture(AssetWork *work, Error *err);

/* An order without a source has the material's text as its settings. */
bool alchemy_compile_material(AssetWork *work, Error *err);
