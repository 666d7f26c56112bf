/* A material as Quake 3 knows it: a shader of a script, or just an image, under `textures/`. */
#pragma once
#include "compilers/formats/image/image.h"
#include "compilers/input/content/shaders.h"

/* Start one as `ShaderSet set = {job, content}`. Scripts are read on first use. */
typedef struct {
    Job *job;
    Content *content;
    Shaders *shaders;
} ShaderSet;

/* A map leaves `textures/` off a shader's name. Any other shader, such as a model's, stands among
 * the map's textures behind a slash. */
const char *shader_of_texture(Arena *arena, const char *texture);
const char *texture_of_shader(Arena *arena, const char *shader);

/* Adds what the shader says to `material`, whose name is as a map spells it. Unless `has_texture`,
 * its image gives the size and colours too. False if there is neither shader nor image. */
bool shader_set_describe(ShaderSet *set, Arena *scratch, bool has_texture, Material *material);

/* Decodes the image that an editor would show for the name. */
bool shader_set_image(ShaderSet *set, Arena *arena, const char *name, Image *out);
