/* A `prop_static` is drawn by the engine, and never moves, so its shadow is baked. */
#pragma once
#include "compilers/cleave/scene/scene.h"
#include "compilers/core/geometry/transform.h"

enum { MOST_PROP_TRIANGLES = 2000000 };

/* Adds the entity's triangles to `prop_corners`. `transform` may be NULL. False once there are too
 * many. */
bool props_add(Scene *scene, const MapEntity *entity, CornerList corners,
               const Transform *transform);

/* Where the content holds the model that an entity's `model` names. */
const char *prop_model_path(const Scene *scene, const char *name);

/* Fills the scene's `prop_corners`, and adds a finding for a model that is damaged. One that is
 * missing is not this function's to tell of. */
void props_gather(Scene *scene, Content *content);
