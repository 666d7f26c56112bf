/* The commands that describe a compiled level. */
#include "base/file.h"
#include "base/folder.h"
#include "base/text.h"
#include "compilers/cli/commands.h"
#include "compilers/cli/level_operand.h"
#include "compilers/tools/inspect/audit.h"
#include "compilers/tools/inspect/lightmap_sheet.h"
#include "compilers/tools/inspect/needs.h"
#include "compilers/tools/inspect/topics.h"
#include "contract/console.h"

static const Flag OUTPUT_FLAG = {"output", 'o', "FILE", "With lightmaps: draw them into this PNG."};
static const Flag PLACE_FLAG = {"content", 0, "PATH",
                                "With assets: a .pk3 or a folder to look in. May be repeated."};

static bool list_maps(const Arguments *arguments, Error *err)
{
    TextList maps;
    if (!level_operand_list(arguments->arena, arguments->operands.items[0], &maps, err))
        return false;
    json_t *rows = json_array();
    for (size_t i = 0; i < maps.count; i++)
        json_array_append_new(rows, json_pack("{so}", "entry", event_string(maps.items[i])));
    console_document(arguments->json, rows);
    return true;
}

static bool is_package(const char *path)
{
    return text_ends_any_case(path, ".pk3") || text_ends_any_case(path, ".dpk");
}

/* The level's own package or game folder, and then those given. */
static bool places_to_search(const Arguments *arguments, TextList *out, Error *err)
{
    Arena *arena = arguments->arena;
    const char *own = arguments->operands.items[0];
    if (!is_package(own)) {
        own = path_resolve(arena, path_folder(arena, own));
        own =
            own && text_equal_any_case(text_file_name(own), "maps") ? path_folder(arena, own) : own;
    }
    TextList given = flags_values(arguments, &PLACE_FLAG);
    for (size_t i = 2; i < arguments->operands.count; i++)
        LIST_PUSH(arena, &given, arguments->operands.items[i]);
    *out = (TextList){0};
    if (own)
        LIST_PUSH(arena, out, own);
    for (size_t i = 0; i < given.count; i++) {
        const char *path = given.items[i];
        if (!path_is_folder(path) && !(is_package(path) && path_is_file(path)))
            return error_set(err, ERROR_USAGE, "usage", "%s is neither a folder nor a .pk3", path);
        LIST_PUSH(arena, out, path);
    }
    return true;
}

static bool list_assets(const Arguments *arguments, const Compiled *compiled, Error *err)
{
    TextList places;
    if (!places_to_search(arguments, &places, err))
        return false;
    Content *content = content_open(arguments->arena, places.items, places.count);
    /* All that a damaged package holds would be called missing. */
    for (size_t i = 0; i < places.count; i++) {
        if (path_is_file(places.items[i]) && !content_has_package(content, places.items[i], NULL)) {
            content_close(content);
            error_set(err, ERROR_INPUT, "bad_archive", "the package is cut short, or is no zip");
            return error_locate(err, places.items[i], 0, 0);
        }
    }
    NeedList needs = needs_of_level(arguments->arena, content, compiled);
    json_t *rows = json_array();
    for (size_t i = 0; i < needs.count; i++) {
        const Need *need = &needs.items[i];
        json_t *missing = arguments->json ? json_null() : json_string("MISSING");
        json_array_append_new(
            rows, json_pack("{ss so so? so}", "kind", need->kind, "name", event_string(need->name),
                            "file", need->path ? event_string(need->path) : NULL, "found_in",
                            need->place ? event_string(need->place) : json_incref(missing)));
        json_decref(missing);
    }
    content_close(content);
    console_document(arguments->json, rows);
    return true;
}

static bool draw_lightmaps(const Arguments *arguments, const Compiled *compiled,
                           const char *picture, Error *err)
{
    Bytes png;
    if (!lightmap_sheet(arguments->arena, compiled, &png, err))
        return error_locate(err, arguments->operands.items[0], 0, 0);
    if (!file_write(picture, png, err))
        return false;
    console_document(arguments->json, json_pack("{so}", "picture", event_string(picture)));
    return true;
}

static bool run_inspect(const Arguments *arguments, Error *err)
{
    const char *picture = flags_value(arguments, &OUTPUT_FLAG);
    const char *name = arguments->operands.count > 1 ? arguments->operands.items[1] : "info";
    const LevelTopic *topic = topic_named(name);
    bool is_assets = text_equal(name, "assets"), is_maps = text_equal(name, "maps");
    if (!(topic || is_assets || is_maps) || (picture && !text_equal(name, "lightmaps"))
        || (!is_assets && arguments->operands.count > 2))
        return error_set(err, ERROR_USAGE, "usage", "usage: kiln inspect %s",
                         INSPECT_COMMAND.usage);
    if (picture && !text_ends_any_case(picture, ".png"))
        return error_set(err, ERROR_USAGE, "usage", "-o must name a .png, not %s", picture);
    if (is_maps)
        return list_maps(arguments, err);

    Compiled compiled;
    if (!level_operand_read(arguments, arguments->operands.items[0], &compiled, err))
        return false;
    if (picture)
        return draw_lightmaps(arguments, &compiled, picture, err);
    if (!topic)
        return list_assets(arguments, &compiled, err);
    json_t *document = topic->describe(arguments->arena, &compiled);
    console_document(arguments->json, topic->for_people && !arguments->json
                                          ? topic->for_people(document)
                                          : document);
    return true;
}

const Command INSPECT_COMMAND = {
    .name = "inspect",
    .usage = "BSP|PK3 [info|faces|entities|classes|textures|worldspawn|clusters|limits|maps|"
             "lightmaps [-o PNG]|assets [PK3...]]",
    .summary = "Describe a compiled level of any format.",
    .run = run_inspect,
    .least_operands = 1,
    .most_operands = SIZE_MAX,
    .flags = FLAGS(&ENTRY_FLAG, &OUTPUT_FLAG, &PLACE_FLAG),
};

static bool run_audit(const Arguments *arguments, Error *err)
{
    Compiled compiled;
    if (!level_operand_read(arguments, arguments->operands.items[0], &compiled, err))
        return false;
    json_t *document = audit_document(arguments->arena, &compiled);
    console_document(arguments->json, arguments->json ? document : audit_for_people(document));
    return true;
}

const Command AUDIT_COMMAND = {
    .name = "audit",
    .usage = "BSP|PK3",
    .summary = "Show where a compiled level will run slowly.",
    .run = run_audit,
    .least_operands = 1,
    .most_operands = 1,
    .flags = FLAGS(&ENTRY_FLAG),
};
