/* What the readers of a recipe's fields share. Each check returns false once it has refused. */
#pragma once
#include "compilers/input/recipe/recipe.h"
#include "compilers/input/recipe/schema.h"

/* As recipe_refuse, with the path of `subject` and `suffix`, but pointing at `at`. */
bool refuse_at(const RonDocument *document, const Ron *subject, const char *suffix, const Ron *at,
               const char *format, ...) PRINTF_LIKE(5, 6);

bool name_is_blank(const char *name);

/* `name` may be NULL. */
bool check_name(const RonDocument *document, const Ron *name);

/* The record's id joins `ids`, where it must be new. */
bool check_id(const RonDocument *document, const Ron *record, NameSet *ids);

/* `parameters` may be NULL. */
bool check_parameters(const RonDocument *document, const Ron *parameters);

bool check_pose(const RonDocument *document, const Ron *at, Pose pose);

/* The identity if the record has no such field. */
bool read_pose(const RonDocument *document, const Ron *record, const char *key, Pose *out);

/* Of two or three numbers. */
Vec3 read_vector(const Ron *tuple);
bool vector_is_finite(Vec3 vector);
bool vector_is_positive(Vec3 vector);

/* Once for each `what`. */
void note_omission(Recipe *recipe, const RonDocument *document, const Ron *at, const char *what);

/* The slots that it uses join those of its part. */
bool read_element_geometry(const RonDocument *document, const Ron *element, NameSet *slots,
                           Geometry *out);

/* All its faces have the one slot. */
bool read_hit_geometry(const RonDocument *document, const Ron *hit, uint32_t slot, Geometry *out);

/* Checks each instance's `attach`, and gives it the pose that follows. */
bool attach_instances(Recipe *recipe, const NameSet *ids);
