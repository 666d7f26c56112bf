/* A material library: its rules, and what it says of the keys that a recipe uses. */
#include "base/text.h"
#include "compilers/input/recipe/reading.h"
#include "contract/assets.h"

#include <float.h>

enum { LEAST_RESOLUTION = 256, MOST_RESOLUTION = 4096, MOST_OMISSIONS = 100 };

typedef struct {
    const char *key;
    double least, most;
    const char *rule;
} Range;

static const Range RANGES[] = {
    {"base_color", 0, 1, "from 0 to 1"},
    {"roughness", 0, 1, "from 0 to 1"},
    {"metallic", 0, 1, "from 0 to 1"},
    {"emissive", 0, FLT_MAX, "finite and at least 0"},
    {"tile_metres", 1 / (double)FLT_MAX, FLT_MAX, "finite and above 0"},
    {"uv_offset", -FLT_MAX, FLT_MAX, "finite"},
    {"tile_scale", FLT_TRUE_MIN, FLT_MAX, "finite and above 0"},
    {"diffuse_transmission", 0, 1, "from 0 to 1"},
};

/* The field is a number or a tuple of them, or is absent. */
static bool check_range(const RonDocument *library, const Ron *record, const Range *range)
{
    const Ron *field = ron_field(record, range->key);
    for (const Ron *at = ron_first(field) ? field->first : field; at;
         at = at == field ? NULL : at->next)
        if (!(at->number >= range->least && at->number <= range->most))
            return refuse_at(library, record, "", at, "`%s` must be %s", range->key, range->rule);
    return true;
}

static bool check_graph(const RonDocument *library, const Ron *graph)
{
    const Ron *resolution = ron_field(graph, "resolution");
    uint32_t side = resolution ? (uint32_t)resolution->number : LEAST_RESOLUTION;
    if (side < LEAST_RESOLUTION || side > MOST_RESOLUTION || side & (side - 1))
        return recipe_refuse(library, resolution, "it must be a power of two from %d to %d",
                             LEAST_RESOLUTION, MOST_RESOLUTION);
    return check_parameters(library, ron_field(graph, "params"));
}

static bool check_surface(const RonDocument *library, const Ron *surface)
{
    for (const Ron *field = ron_first(surface); field; field = field->next)
        if ((field->kind == RON_STRING && !check_name(library, field))
            || (text_equal(field->key, "baked_from") && !check_surface(library, field)))
            return false;
    return check_graph(library, surface);
}

static bool check_definition(const RonDocument *library, const Ron *at)
{
    const Ron *strands = ron_field(at, "strands");
    if (name_is_blank(at->key))
        return recipe_refuse(library, at, "the key must not be blank");
    for (size_t i = 0; i < COUNT_OF(RANGES); i++)
        if (!check_range(library, at, &RANGES[i]))
            return false;
    if (strands && strands->kind != (library->is_json ? RON_MAP : RON_RECORD)
        && (strands->kind != RON_TUPLE || strands->count))
        return recipe_refuse(library, strands, "the settings must be a record");
    return check_range(library, ron_field(at, "alpha"), &(Range){"cutoff", 0, 1, "from 0 to 1"})
           && check_surface(library, ron_field(at, "surface"));
}

static void read_pair(const Ron *tuple, double out[2])
{
    if (tuple)
        memcpy(out, read_vector(tuple).at, 2 * sizeof *out);
}

static void omit(Recipe *recipe, const Ron *at, const char *format, const char *name)
{
    if (recipe->omissions.count < MOST_OMISSIONS)
        note_omission(recipe, &recipe->library, at,
                      arena_printf(recipe->library.arena, format, name));
}

static void define(Recipe *recipe, MaterialEntry *finish, const Ron *at)
{
    const Ron *surface = ron_field(at, "surface");
    const char *picture = ron_text(surface, "base_color");
    picture = picture ? asset_short_name(recipe->library.arena, picture) : "";
    finish->material = *picture ? picture : finish->material;
    read_pair(ron_field(at, "tile_metres"), finish->tile_metres);
    read_pair(ron_field(at, "uv_offset"), finish->offset);
    if (ron_field(at, "base_color"))
        finish->colour = read_vector(ron_field(at, "base_color"));
    if (ron_field(at, "emissive"))
        finish->emissive = read_vector(ron_field(at, "emissive"));
    finish->roughness = ron_number(at, "roughness", finish->roughness);
    finish->metallic = ron_number(at, "metallic", 0);
    finish->cutoff = ron_number(ron_field(at, "alpha"), "cutoff", 0);
    finish->is_double_sided = ron_is(at, "double_sided", "true");
    if (ron_field(surface, "graph"))
        omit(recipe, surface, "the material graph \"%.60s\" is skipped",
             ron_text(surface, "graph"));
    if (ron_field(at, "strands"))
        omit(recipe, ron_field(at, "strands"), "the strands of \"%.60s\" are skipped", at->key);
}

/* `definitions` has one for each of the recipe's keys, or NULL. */
static bool check_bindings(const Recipe *recipe, const Instance *instance,
                           const Ron *const *definitions)
{
    const TextList *slots = &recipe->parts.items[instance->part].slots.names;
    for (size_t i = 0; i < slots->count; i++) {
        const Binding *binding = &instance->bindings[i];
        const Ron *definition = definitions[binding->finish];
        bool takes_parameters = ron_field(ron_field(definition, "surface"), "graph") != NULL;
        if (!definition || (binding->parameters && !takes_parameters))
            return refuse_at(
                &recipe->document, instance->at,
                arena_printf(recipe->document.arena, ".materials[%.60s]", slots->items[i]),
                binding->at,
                definition ? "%.200s gives \"%.60s\" no graph, so it takes no parameters"
                           : "%.200s does not define \"%.60s\"",
                recipe->library.source.name, recipe->keys.names.items[binding->finish]);
    }
    return true;
}

bool recipe_read_library(Recipe *recipe, const SourceText *source)
{
    RonDocument *library = &recipe->library;
    Arena *arena = recipe->document.arena;
    if (!ron_parse(arena, source, library, recipe->document.err)
        || !ron_conform(library, &LIBRARY_TYPE))
        return false;
    const Ron **definitions = NEW(arena, const Ron *, recipe->finishes.count);
    for (const Ron *at = ron_field(library->root, "materials")->first; at; at = at->next) {
        uint32_t key;
        if (!check_definition(library, at))
            return false;
        if (name_set_find(&recipe->keys, at->key, &key))
            define(recipe, &recipe->finishes.items[key], definitions[key] = at);
    }
    for (size_t i = 0; i < recipe->instances.count; i++)
        if (!check_bindings(recipe, &recipe->instances.items[i], definitions))
            return false;
    return true;
}
