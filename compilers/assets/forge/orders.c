#include "base/folder.h"
#include "base/text.h"
#include "compilers/assets/forge/forge.h"
#include "compilers/assets/forge/gltf.h"
#include "compilers/assets/forge/gltf_file.h"
#include "compilers/formats/mapped.h"
#include "contract/search.h"

/* Where a file that the model names would lie, or NULL with a problem. */
static const char *inside_root(AssetScan *scan, const char *model, const char *name)
{
    Arena *arena = scan->arena;
    const char *path = path_tidy(arena, path_join(arena, path_folder(arena, model), name));
    if (path && !strchr(name, ':') && !strchr("/\\", *name))
        return path;
    asset_refuse(arena, &scan->problems, "outside_project", model,
                 "it refers to \"%.200s\", which lies outside the project", name);
    return NULL;
}

static bool add_buffer(AssetScan *scan, AssetOrder *order, const char *path, double promised_bytes)
{
    SearchPaths paths = {0};
    LIST_PUSH(scan->arena, &paths.folders, scan->root);
    const char *spelled = search_file(search_open(scan->arena, paths), path).path;
    /* A project's listing has followed the links that lead into its other folders. */
    for (size_t i = 0; !spelled && i < scan->files.count; i++)
        spelled = text_equal_any_case(scan->files.items[i], path) ? scan->files.items[i] : NULL;
    if (!spelled) {
        asset_refuse(scan->arena, &scan->problems, "bad_asset", order->origin,
                     "its buffer %.200s is missing", path);
        return false;
    }
    path = spelled;
    double bytes = (double)asset_file_bytes(scan, path);
    if (bytes < promised_bytes) {
        asset_refuse(scan->arena, &scan->problems, "bad_asset", order->origin,
                     "its buffer %.200s is cut short: it has %.0f of %.0f bytes", path, bytes,
                     promised_bytes);
        return false;
    }
    LIST_PUSH(scan->arena, &order->sources, path);
    order->weight += (uint64_t)bytes;
    return true;
}

static bool follow_uris(AssetScan *scan, AssetOrder *order, const json_t *document,
                        const char *kind)
{
    const json_t *items = json_object_get(document, kind);
    bool ok = true;
    for (size_t i = 0; i < json_array_size(items); i++) {
        const char *uri = json_string_value(json_object_get(json_array_get(items, i), "uri"));
        if (!uri || !*uri || text_starts_any_case(uri, "data:"))
            continue;
        const char *path = inside_root(scan, order->origin, uri_decoded(scan->arena, uri));
        double size = gltf_number(json_array_get(items, i), "byteLength");
        /* Pictures are not imported. */
        ok = path && (!text_equal(kind, "buffers") || add_buffer(scan, order, path, size)) && ok;
    }
    return ok;
}

static bool follow_gltf(AssetScan *scan, AssetOrder *order, Bytes file)
{
    SourceText text;
    /* One that does not parse names nothing, and its compile says why. */
    if (!gltf_find_json(order->origin, file, &text, &(Bytes){0}, &(Error){0}))
        return true;
    json_t *document = json_loadb((const char *)text.bytes.data, text.bytes.size,
                                  JSON_DISABLE_EOF_CHECK | JSON_DECODE_INT_AS_REAL, NULL);
    bool ok = follow_uris(scan, order, document, "buffers");
    ok = follow_uris(scan, order, document, "images") && ok;
    json_decref(document);
    return ok;
}

static bool follow_obj(AssetScan *scan, const AssetOrder *order, Bytes file)
{
    static const char WORD[] = "mtllib ";
    const uint8_t *end = file.data + file.size;
    for (const uint8_t *at = file.data, *stop;
         (at = memmem(at, (size_t)(end - at), WORD, strlen(WORD))); at = stop) {
        bool starts_line = at == file.data || at[-1] == '\n' || at[-1] == '\r';
        at += strlen(WORD);
        for (stop = at; stop < end && *stop != '\n' && *stop != '\r';)
            stop++;
        const char *name = text_trimmed(
            scan->arena, arena_text(scan->arena, (const char *)at, (size_t)(stop - at)));
        if (starts_line && *name && !inside_root(scan, order->origin, name))
            return false;
    }
    return true;
}

void forge_add_order(AssetScan *scan, const char *path, const char *output, const char *settings)
{
    AssetOrder order = asset_order(scan, ASSET_MODEL, path, output, settings);
    MappedFiles mapped = {scan->arena};
    Bytes file;
    Error told_later;
    if (!mapped_open(&mapped, path_join(scan->arena, scan->root, path), &file, &told_later)
        || !file.size
        || (text_ends_any_case(path, ".obj") ? follow_obj(scan, &order, file)
                                             : follow_gltf(scan, &order, file)))
        LIST_PUSH(scan->arena, &scan->orders, order);
    mapped_close(&mapped);
}

void forge_find_orders(AssetScan *scan)
{
    for (size_t i = 0; i < scan->files.count; i++) {
        const char *path = scan->files.items[i];
        if (asset_is_source(path, "art/", FORGE_MODELS))
            forge_add_order(
                scan, path,
                arena_printf(scan->arena, "models/%s",
                             text_with_extension(scan->arena, path + strlen("art/"), ".kmdl")),
                scan->options->model_units ? "" : "scale-metres 1");
    }
}
