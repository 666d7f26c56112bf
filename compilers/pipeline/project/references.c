#include "compilers/pipeline/project/references.h"

#include "base/text.h"
#include "compilers/formats/kerosene/kmat.h"
#include "compilers/formats/kerosene/kres.h"
#include "compilers/formats/text/keyvalues.h"
#include "compilers/input/dialects/classes.h"
#include "compilers/pipeline/vault/pack.h"
#include "contract/assets.h"

enum { MOST_WORD_BYTES = 200 };

typedef struct {
    Arena *arena;
    json_t *requires, *words; /* sets */
} Referrer;

static void require(Referrer *referrer, const char *path)
{
    const char *key = vault_key_in_any_script(referrer->arena, text_as_utf8(referrer->arena, path));
    if (key)
        json_object_set_new(referrer->requires, key, json_true());
}

static void require_named(Referrer *referrer, const char *folder, const char *name,
                          const char *extension)
{
    const char *stem = text_with_extension(referrer->arena, name, "");
    bool is_whole = text_starts_any_case(name, folder);
    require(referrer,
            arena_printf(referrer->arena, "%s%s%s", is_whole ? "" : folder, stem, extension));
}

/* Scripts build names in any way, so all that stands between `breaks` counts. */
static void add_words(Referrer *referrer, const char *text, const char *breaks)
{
    for (const char *at = text; *at; at += strspn(at, breaks)) {
        size_t length = strcspn(at, breaks);
        ArenaMark mark = arena_mark(referrer->arena);
        if (length && length <= MOST_WORD_BYTES && strspn(at, "0123456789-. ") < length)
            json_object_set_new(
                referrer->words,
                asset_short_name(referrer->arena, arena_text(referrer->arena, at, length)),
                json_true());
        arena_rewind(referrer->arena, mark);
        at += length;
    }
}

static void add_resource(Referrer *referrer, const AssetOrder *order, Bytes data)
{
    bool is_material = text_ends_any_case(order->output, ".kmat_c");
    TextList paths = kres_references(referrer->arena, data, is_material ? "KMAT" : "KMDL");
    for (size_t i = 0; i < paths.count; i++)
        require(referrer, paths.items[i]);
    Kmat material;
    Error unused;
    if (is_material && kmat_read(referrer->arena, "", data, &material, &unused)
        && !pairs_get(&material.keys, "$basetexture"))
        require(referrer, text_with_extension(referrer->arena, order->output, ".ktex"));
}

static bool add_sound_script(Referrer *referrer, const char *name, Bytes data, Error *err)
{
    SourceText text;
    Block root;
    if (!source_text_open(name, data, &text, err)
        || !keyvalues_parse(referrer->arena, &text, &root, err))
        return false;
    for (const Block *sound = root.first_child; sound; sound = sound->next) {
        const char *file = pairs_get(&sound->pairs, "file");
        file = file ? file : pairs_get(&sound->pairs, "name");
        if (file && text_equal(sound->name, "sound"))
            require_named(referrer, "sound/", file, ".kaud");
    }
    return true;
}

static json_t *document_of(Referrer *referrer, const char *key, const char *origin)
{
    return json_pack("{ss so so so}", "key", key, "origin",
                     origin ? event_string(origin) : json_null(), "requires",
                     event_array_of_set(referrer->requires), "words",
                     event_array_of_set(referrer->words));
}

json_t *references_of(Arena *scratch, const AssetOrder *order, Bytes compiled,
                      AssetProblems *problems, Arena *kept)
{
    Referrer referrer = {scratch, json_object(), json_object()};
    const char *key = order->output;
    Error cause;
    if (text_ends_any_case(key, ".kmat_c") || text_ends_any_case(key, ".kmdl"))
        add_resource(&referrer, order, compiled);
    else if (text_ends_any_case(key, ".ksnd")
             && !add_sound_script(&referrer, order->origin, compiled, &cause))
        asset_refuse_for(kept, problems, order->origin, &cause);
    else if (text_ends_any_case(key, ".kscr") || text_ends_any_case(key, ".kui")
             || text_ends_any_case(key, ".kcss") || text_ends_any_case(key, ".kdef"))
        add_words(&referrer, arena_text(scratch, (const char *)compiled.data, compiled.size),
                  "\"'(),;={}<> \t\r\n");
    return document_of(&referrer, key, order->origin);
}

static void add_entity(Referrer *referrer, const Entity *entity)
{
    for (size_t i = 0; i < entity->pairs.count; i++) {
        const char *value = entity->pairs.items[i].value;
        add_words(referrer, value, "\n");
        if (*value && *value != '*' && text_equal(entity->pairs.items[i].key, "model"))
            require_named(referrer, "models/", value, ".kmdl");
        else if (asset_has_extension(&ASSET_SOUNDS, value))
            require_named(referrer, "sound/", value, ".kaud");
    }
    for (size_t i = 0; i < entity->connections.count; i++)
        add_words(referrer, entity->connections.items[i].value, ",\x1b");
}

json_t *references_of_map(Arena *scratch, const char *origin, const Map *map)
{
    Referrer referrer = {scratch, json_object(), json_object()};
    for (size_t i = 0; i < map->textures.count; i++)
        require(&referrer, arena_printf(scratch, "materials/%s.kmat_c", map->textures.items[i]));
    for (size_t i = 0; i < map->entities.count; i++)
        add_entity(&referrer, &map->entities.items[i].keys);
    json_t *document = document_of(&referrer, "", origin);
    Referrer props = {scratch, json_object()};
    for (size_t i = 0; i < map->entities.count; i++) {
        const char *model = static_prop_model(&map->entities.items[i].keys);
        if (model)
            require_named(&props, "models/", model, ".kmdl");
    }
    json_object_set_new(document, "static_props", event_array_of_set(props.requires));
    return document;
}
