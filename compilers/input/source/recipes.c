#include "compilers/input/source/recipes.h"

#include "base/folder.h"
#include "base/text.h"
#include "compilers/formats/text/ron.h"
#include "compilers/input/dialects/keys.h"
#include "compilers/input/dialects/rules.h"
#include "compilers/input/source/read.h"
#include "contract/file_names.h"

bool recipes_claim(const char *name, Bytes bytes)
{
    SourceText text;
    Error unused;
    return recipe_name_fits(name)
           || (source_text_open(name, bytes, &text, &unused) && ron_opens_record(&text));
}

/* `file` is NO_FILE if none of the names is there. */
static bool add_companion(Map *map, const SourceInput *input, TextList names, uint32_t *file,
                          Error *err)
{
    Arena *arena = map->arena;
    const char *shown =
        arena_text(arena, input->name, (size_t)(text_file_name(input->name) - input->name));
    const char *folder = input->folder ? input->folder : "";
    *file = NO_FILE;
    for (size_t i = 0; input->content && i < names.count; i++) {
        Bytes bytes;
        if (content_read_source(input->content, path_join(arena, folder, names.items[i]), &bytes))
            return source_add_file(map, arena_printf(arena, "%s%s", shown, names.items[i]), bytes,
                                   file, err);
    }
    return true;
}

static bool add_recipe(Map *map, const SourceInput *input, RecipeFiles *out, Error *err)
{
    bool is_log = recipe_name_is_log(input->name);
    if (is_log || recipe_name_is_library(input->name)) {
        error_set(err, ERROR_INPUT, "not_a_map", "this is a %s; name the recipe that it goes with",
                  is_log ? "damage log" : "material library");
        return error_locate(err, input->name, 0, 0);
    }
    return source_add_file(map, input->name, input->source, &out->recipe, err)
           && add_companion(map, input, recipe_library_names(map->arena, input->name),
                            &out->library, err);
}

/* Only a recipe that stands alone takes the log beside it, since a map may want it both ways. */
static bool add_lone_recipe(Map *map, const SourceInput *input, RecipeFiles *out, Error *err)
{
    map->dialect = dialect_native();
    return add_recipe(map, input, out, err)
           && add_companion(map, input, recipe_log_names(map->arena, input->name), &out->damage,
                            err);
}

static Transform placement_of(const Entity *entity)
{
    Keys keys = keys_of(entity);
    Vec3 angles = vec3(0, key_number(keys, KEY_ANGLE), 0);
    key_read_vector(keys, KEY_ANGLES, &angles);
    return transform_of(vec3(1, 1, 1), angles, key_vector(keys, KEY_ORIGIN));
}

bool recipes_read_alone(Source *source, const SourceInput *input, Error *err)
{
    RecipeRequest request = {.is_alone = true,
                             .placement = placement_of(&(Entity){.pairs = {0}}),
                             .collision = (CollisionRule)source->findings.job->options->collision};
    return add_lone_recipe(&source->map, input, &request.files, err)
           && construct_entities(&source->map, &source->findings, &source->recipes, &request,
                                 &source->map.entities, err);
}

bool recipes_read_placed(Source *source, const SourceInput *input, const MapEntity *entity,
                         uint32_t damage, MapEntityList *out, Error *err)
{
    const char *collision = key_text(keys_of(&entity->keys), KEY_COLLISION);
    Options options = *source->findings.job->options;
    Error cause;
    if (collision && !options_set(&options, option_named("collision"), collision, &cause))
        findings_add(&source->findings, TOPIC_INVALID_ENTITY,
                     (Where){map_key_place(entity, "collision")}, "%s", cause.message);
    /* Prefabs and instances are moved afterwards, by keys of their own. */
    const char *class_name = entity_class(&entity->keys);
    bool places = text_equal_any_case(class_name, "misc_recipe");
    RecipeRequest request = {.files.damage = damage,
                             .is_prefab = text_equal_any_case(class_name, "misc_external_map"),
                             .placement =
                                 placement_of(places ? &entity->keys : &(Entity){.pairs = {0}}),
                             .collision = (CollisionRule)options.collision};
    return add_recipe(&source->map, input, &request.files, err)
           && construct_entities(&source->map, &source->findings, &source->recipes, &request, out,
                                 err);
}

bool recipes_export(Job *job, const SourceInput *input, Bytes *out, Error *err)
{
    if (!recipes_claim(input->name, input->source)) {
        error_set(err, ERROR_INPUT, "not_a_map",
                  "only a recipe becomes a model; `kiln preview` writes a compiled level as one");
        return error_locate(err, input->name, 0, 0);
    }
    Map map = map_empty(job->arena);
    Findings findings = {job, &map};
    RecipeFiles files;
    bool ok = add_lone_recipe(&map, input, &files, err)
              && construct_model(&map, &findings, files,
                                 materials_open(job, input->content, map.dialect, NULL), out, err);
    if (!ok)
        findings_send_error(&findings, err);
    findings_finish(&findings);
    return ok;
}

Bytes recipes_report(Arena *arena, const Source *source)
{
    Buffer out = {.arena = arena};
    buffer_text(&out, "[");
    for (size_t i = 0; i < source->recipes.reports.count; i++)
        buffer_printf(&out, "%s%s", i ? "," : "", source->recipes.reports.items[i]);
    buffer_text(&out, "]");
    return buffer_bytes(&out);
}
