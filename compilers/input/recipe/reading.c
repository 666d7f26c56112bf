#include "compilers/input/recipe/reading.h"

#include "base/text.h"
#include "contract/map_limits.h"

#include <float.h>
#include <stdarg.h>
#include <stdio.h>

bool name_set_find(const NameSet *set, const char *name, uint32_t *index)
{
    IndexSearch search = index_table_search(&set->index, bytes_hash(bytes_of_text(name)));
    while (index_search_next(&search, index))
        if (text_equal(set->names.items[*index], name))
            return true;
    return false;
}

uint32_t name_set_add(Arena *arena, NameSet *set, const char *name)
{
    uint32_t index;
    if (name_set_find(set, name, &index))
        return index;
    set->index.arena = arena;
    index_table_add(&set->index, bytes_hash(bytes_of_text(name)), (uint32_t)set->names.count);
    LIST_PUSH(arena, &set->names, name);
    return (uint32_t)set->names.count - 1;
}

static void set_error(Error *err, bool is_limit, const char *format, va_list arguments)
{
    char message[sizeof err->message];
    vsnprintf(message, sizeof message, format, arguments);
    if (is_limit)
        error_set(err, ERROR_LIMIT, "map_limit", "%s", message);
    else
        error_set(err, ERROR_INPUT, "invalid_recipe", "%s", message);
}

bool recipe_refuse(const RonDocument *document, const Ron *subject, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    set_error(document->err, false, format, arguments);
    va_end(arguments);
    return ron_locate(document, ron_path(document, subject), subject);
}

bool recipe_refuse_size(const RonDocument *document, const Ron *subject, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    set_error(document->err, true, format, arguments);
    va_end(arguments);
    return ron_locate(document, ron_path(document, subject), subject);
}

bool refuse_at(const RonDocument *document, const Ron *subject, const char *suffix, const Ron *at,
               const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    set_error(document->err, false, format, arguments);
    va_end(arguments);
    const char *path = arena_printf(document->arena, "%s%s", ron_path(document, subject), suffix);
    return ron_locate(document, path, at);
}

bool name_is_blank(const char *name)
{
    return !name[strspn(name, " \t\n\v\f\r")];
}

bool check_name(const RonDocument *document, const Ron *name)
{
    return !name || !name_is_blank(name->text)
           || recipe_refuse(document, name, "the name must not be blank");
}

bool check_id(const RonDocument *document, const Ron *record, NameSet *ids)
{
    const Ron *id = ron_field(record, "id");
    size_t next = ids->names.count;
    if (name_is_blank(id->text))
        return refuse_at(document, record, "", id, "the id must not be blank");
    return name_set_add(document->arena, ids, id->text) == next
           || refuse_at(document, record, "", id, "the id is repeated");
}

bool check_parameters(const RonDocument *document, const Ron *parameters)
{
    for (const Ron *value = ron_first(parameters); value; value = value->next) {
        if (name_is_blank(value->key))
            return recipe_refuse(document, value, "the parameter's name must not be blank");
        Vec3 numbers = value->first ? read_vector(value) : vec3(value->number, 0, 0);
        for (int i = 0; i < 3; i++)
            if (!(fabs(numbers.at[i]) <= FLT_MAX))
                return recipe_refuse(document, value, "the parameter must be finite");
    }
    return true;
}

Vec3 read_vector(const Ron *tuple)
{
    Vec3 vector = {0};
    const Ron *number = tuple->first;
    for (int i = 0; i < 3 && number; i++, number = number->next)
        vector.at[i] = number->number;
    return vector;
}

bool vector_is_finite(Vec3 vector)
{
    return isfinite(vector.x) && isfinite(vector.y) && isfinite(vector.z);
}

bool vector_is_positive(Vec3 vector)
{
    return vector_is_finite(vector) && vector.x > 0 && vector.y > 0 && vector.z > 0;
}

bool check_pose(const RonDocument *document, const Ron *at, Pose pose)
{
    if (!vector_is_finite(pose.shift) || !vector_is_finite(pose.v) || !isfinite(pose.w))
        return recipe_refuse(document, at, "every number of a pose must be finite");
    if (!(pose_error(pose) < 1e-9))
        return recipe_refuse(document, at,
                             "the rotation must be a unit quaternion within 1e-9, and is off by "
                             "%.2g; a quarter turn needs 0.7071067811865476",
                             pose_error(pose));
    return box_holds(box_grown((Box){0}, RECIPE_MOST_METRES), pose.shift)
           || recipe_refuse_size(document, at, "a coordinate may be at most %d metres",
                                 RECIPE_MOST_METRES);
}

bool read_pose(const RonDocument *document, const Ron *record, const char *key, Pose *out)
{
    const Ron *pose = ron_field(record, key), *rotation = ron_field(pose, "rotation");
    *out = pose_identity();
    if (!pose)
        return true;
    *out = (Pose){read_vector(ron_field(pose, "translation")), read_vector(rotation),
                  rotation->first->next->next->next->number};
    return check_pose(document, pose, *out);
}

void note_omission(Recipe *recipe, const RonDocument *document, const Ron *at, const char *what)
{
    for (size_t i = 0; i < recipe->omissions.count; i++)
        if (text_equal(recipe->omissions.items[i].what, what))
            return;
    LIST_PUSH(document->arena, &recipe->omissions, (Omission){document, at, what});
}
