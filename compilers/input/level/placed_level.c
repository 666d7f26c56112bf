#include "compilers/input/level/placed_level.h"

#include "base/index_table.h"
#include "base/text.h"
#include "compilers/formats/ksurf.h"
#include "compilers/formats/level_file.h"
#include "compilers/input/dialects/dialect.h"
#include "compilers/input/dialects/keys.h"

/* No level is this wide. */
static const double FURTHEST_ORIGIN = 1e7;

uint32_t entity_model(const Entity *entity)
{
    const char *name = key_value(keys_of(entity), KEY_MODEL);
    double number;
    return name && name[0] == '*' && text_numbers(name + 1, &number, 1) == 1
               ? (uint32_t)clamp(number, 0, UINT32_MAX)
               : 0;
}

static void give_keys(Arena *arena, Level *level, const Model *model, const Entity *entity)
{
    for (uint32_t i = 0; i < model->faces.count; i++)
        level->faces.items[model->faces.first + i].group = (uint32_t)level->groups.count;
    LIST_PUSH(arena, &level->groups, (Group){GROUP_MODEL, entity->pairs});
}

/* Faces share these with other models, so each that moves is copied, once. */
typedef struct {
    Arena *arena;
    Level *level;
    Vec3 shift;
    IndexTable vertices, planes, mappings;
} Move;

/* Replaces `index` by that of its copy. True if that is `next`, and has yet to be made. */
static bool needs_copy(IndexTable *copies, uint32_t *index, size_t next)
{
    if (index_table_get(copies, *index, index))
        return false;
    index_table_add(copies, *index, (uint32_t)next);
    *index = (uint32_t)next;
    return true;
}

static void move_face(Move *move, Face *face)
{
    Level *level = move->level;
    Plane plane = level->planes.items[face->plane];
    plane.distance += vec3_dot(plane.normal, move->shift);
    if (needs_copy(&move->planes, &face->plane, level->planes.count))
        LIST_PUSH(move->arena, &level->planes, plane);

    Mapping mapping = level->mappings.items[face->mapping];
    for (int row = 0; row < 2; row++) {
        mapping.texture[row].offset -= vec3_dot(mapping.texture[row].axis, move->shift);
        mapping.lightmap[row].offset -= vec3_dot(mapping.lightmap[row].axis, move->shift);
    }
    if (needs_copy(&move->mappings, &face->mapping, level->mappings.count))
        LIST_PUSH(move->arena, &level->mappings, mapping);

    Range corners = face->corners;
    face->corners.first = (uint32_t)level->corners.count;
    for (uint32_t i = 0; i < corners.count; i++) {
        uint32_t vertex = level->corners.items[corners.first + i];
        Vec3 point = vec3_add(level->vertices.items[vertex], move->shift);
        if (needs_copy(&move->vertices, &vertex, level->vertices.count))
            LIST_PUSH(move->arena, &level->vertices, point);
        LIST_PUSH(move->arena, &level->corners, vertex);
    }
}

static void move_model(Arena *arena, Level *level, Model *model, const Entity *entity)
{
    Vec3 shift = {0};
    key_read_vector(keys_of(entity), KEY_ORIGIN, &shift);
    if (!(vec3_length(shift) > 0 && vec3_length(shift) < FURTHEST_ORIGIN))
        return;
    Arena scratch = arena_like(arena);
    Move move = {arena, level, shift, {&scratch}, {&scratch}, {&scratch}};
    for (uint32_t i = 0; i < model->faces.count; i++)
        move_face(&move, &level->faces.items[model->faces.first + i]);
    model->origin = shift;
    model->bounds = (Box){vec3_add(model->bounds.mins, shift), vec3_add(model->bounds.maxs, shift)};
    arena_destroy(&scratch);
}

bool placed_level_read(Arena *arena, const LevelFile *file, Bytes surfaces,
                       const EntityList *entities, Level *out, Error *err)
{
    if (!level_file_read_level(arena, file, out, err) || !ksurf_apply(arena, surfaces, out, err))
        return false;
    if (!surfaces.size)
        out->dialect = dialect_of_level(entities, out->dialect);

    for (size_t i = 0; i < out->models.count; i++)
        out->models.items[i].origin = (Vec3){0};
    bool *is_placed = NEW(arena, bool, out->models.count);
    for (size_t i = 1; i < entities->count; i++) {
        uint32_t model = entity_model(&entities->items[i]);
        if (!model || model >= out->models.count || is_placed[model])
            continue;
        is_placed[model] = true;
        if (!surfaces.size)
            give_keys(arena, out, &out->models.items[model], &entities->items[i]);
        if (file->format->models_are_relative)
            move_model(arena, out, &out->models.items[model], &entities->items[i]);
    }
    return true;
}
