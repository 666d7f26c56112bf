/* The shaders of all the content's scripts, and the images that they name. Of two shaders with one
 * name, that of the script which content_list gives first counts. */
#pragma once
#include "compilers/core/job.h"
#include "compilers/input/content/content.h"
#include "compilers/input/content/shader.h"

/* How the names start of the scripts that we write into packages. A compile passes them over, so
 * that it gives the same level whether or not its last package lies in the content. */
#define GENERATED_SCRIPTS "scripts/kiln_"

typedef struct Shaders Shaders;

/* Warns of a broken script, if `job` is not NULL. The result borrows `content`. */
Shaders *shaders_open(Arena *arena, Content *content, Job *job);

bool shaders_any(const Shaders *shaders);

/* `name` is as a compiled level holds it, with `textures/`. False if no script defines it. Warns
 * of a bad value. */
bool shaders_find(Shaders *shaders, const char *name, Shader *out);

/* The script that defines the shader, and in `offset` where that starts; or NULL. */
const SourceText *shaders_locate(const Shaders *shaders, const char *name, size_t *offset);

/* The path of the script that defines the shader, or NULL. */
const char *shaders_script(const Shaders *shaders, const char *name);

/* The file that the engine would load for an image, whose extension may differ; or NULL. */
const char *shaders_image_path(Arena *arena, Content *content, const char *image);
