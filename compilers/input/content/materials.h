/* From a material's name to what it is: .kmat and .ktex files, the built-in set, WADs, and
 * Quake 3's shaders and images. */
#pragma once
#include "compilers/core/job.h"
#include "compilers/core/model/material.h"
#include "compilers/formats/image/image.h"
#include "compilers/formats/kerosene/kmat.h"
#include "compilers/input/content/wad_set.h"

typedef struct MaterialLibrary MaterialLibrary;

/* `wads` is worldspawn's list, split by `;`, or NULL. Warns of a broken WAD, a broken material
 * and a missing palette as it meets them. What is merely missing is the caller's to report,
 * since the caller knows the line. */
MaterialLibrary *materials_open(Job *job, Content *content, Dialect dialect, const char *wads);

WadSet *materials_wads(MaterialLibrary *library);
Content *materials_content(const MaterialLibrary *library);

/* NULL unless a material has been sought in the shader scripts. */
const struct Shaders *materials_shaders(const MaterialLibrary *library);

/* Always fills `out`: with a stand-in that suits the dialect when it returns false. A Quake name
 * that starts with `{` is masked. */
bool materials_find(MaterialLibrary *library, const char *name, Material *out);

/* What its .kmat says; no shader and no keys if it has no readable one. */
Kmat materials_script(MaterialLibrary *library, Arena *arena, const char *name);

/* A compiled or built-in texture, decoded into `arena`. False if there is none. */
bool materials_texture(MaterialLibrary *library, Arena *arena, const char *name, Image *out);

/* The material's colour texture, decoded into `arena`. False if it has none. */
bool materials_image(MaterialLibrary *library, Arena *arena, const char *name, Image *out);
