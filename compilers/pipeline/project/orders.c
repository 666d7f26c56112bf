#include "compilers/pipeline/project/orders.h"

#include "base/folder.h"
#include "base/text.h"
#include "compilers/assets/alchemy/alchemy.h"
#include "compilers/assets/forge/forge.h"
#include "compilers/assets/timbre/timbre.h"
#include "compilers/pipeline/vault/pack.h"
#include "contract/graph.h"

enum { MOST_PROBLEMS = 1000 };

static bool has_safe_names(AssetScan *scan, const AssetOrder *order)
{
    for (size_t i = 0; i < order->sources.count; i++) {
        const char *path = order->sources.items[i];
        if (!name_is_safe_path(path) || !vault_key_in_any_script(scan->arena, path))
            return false;
    }
    return true;
}

/* `owners` maps each key to the file that it is made from. */
static void claim_keys(AssetScan *scan, json_t *owners, size_t first)
{
    Arena *arena = scan->arena;
    size_t kept = first;
    for (size_t i = first; i < scan->orders.count; i++) {
        AssetOrder order = scan->orders.items[i];
        order.output = vault_key_in_any_script(arena, order.output);
        const char *owner = json_string_value(json_object_get(owners, order.output));
        if (!order.output || !has_safe_names(scan, &order)) {
            asset_refuse(arena, &scan->problems, "unpackable_name", order.origin,
                         "a vault cannot hold this: its name has a colon, a backslash or a control "
                         "character, or is not UTF-8");
        } else if (!owner) {
            json_object_set_new(owners, order.output,
                                json_string(order.origin ? order.origin : ""));
            scan->orders.items[kept++] = order;
        } else if (order.origin) {
            asset_refuse(arena, &scan->problems, "unpackable_name", order.origin,
                         "this and %s would both be %s in a vault, which ignores case", owner,
                         order.output);
        }
    }
    scan->orders.count = kept;
}

/* What other tools left of a file that is compiled here is out of date, not a rival. */
static void add_copies(AssetScan *scan, PackedLevels levels, const json_t *owners)
{
    for (size_t i = 0; i < scan->files.count; i++) {
        const char *path = scan->files.items[i];
        if (!vault_is_packable(path)
            || packing_new_level_of(scan->arena, levels, path, " kbsp kwalk ")
            || json_object_get(owners, vault_key_in_any_script(scan->arena, path)))
            continue;
        LIST_PUSH(scan->arena, &scan->orders, asset_order(scan, ASSET_COPY, path, path, ""));
    }
}

void orders_refuse_rivals(AssetScan *scan)
{
    json_t *owners = json_object();
    claim_keys(scan, owners, 0);
    json_decref(owners);
}

void orders_of_project(AssetScan *scan, PackedLevels levels, bool with_developer_set)
{
    json_t *owners = json_object();
    alchemy_find_orders(scan);
    timbre_find_orders(scan);
    forge_find_orders(scan);
    claim_keys(scan, owners, 0);
    size_t compiled = scan->orders.count;
    add_copies(scan, levels, owners);
    if (with_developer_set)
        alchemy_add_developer_orders(scan);
    claim_keys(scan, owners, compiled);
    json_decref(owners);
}

json_t *orders_to_json(AssetOrders orders)
{
    json_t *array = json_array();
    for (const AssetOrder *order = orders.items; order < orders.items + orders.count; order++) {
        json_t *sources = json_array();
        for (size_t i = 0; i < order->sources.count; i++)
            json_array_append_new(sources, json_string(order->sources.items[i]));
        json_array_append_new(array, json_pack("[i s o s? o]", order->class, order->output, sources,
                                               order->origin, event_string(order->settings)));
    }
    return array;
}

AssetOrders orders_from_json(Arena *arena, const json_t *array)
{
    AssetOrders orders = {0};
    for (size_t i = 0; i < json_array_size(array); i++) {
        AssetOrder order = {0};
        json_t *sources, *origin;
        int class;
        if (json_unpack(json_array_get(array, i), "[i s o o s]", &class, &order.output, &sources,
                        &origin, &order.settings)
            || class < 0 || class > ASSET_COPY)
            continue;
        order.class = (AssetClass) class;
        order.origin = json_string_value(origin);
        for (size_t k = 0; k < json_array_size(sources); k++)
            LIST_PUSH(arena, &order.sources, json_string_value(json_array_get(sources, k)));
        LIST_PUSH(arena, &orders, order);
    }
    return orders;
}

json_t *problems_to_json(AssetProblems problems)
{
    json_t *array = json_array();
    for (size_t i = 0; i < problems.count && json_array_size(array) < MOST_PROBLEMS; i++)
        if (problems.items[i].severity == SEVERITY_ERROR
            || json_array_size(array) < MOST_PROBLEMS / 2)
            json_array_append_new(array, event_diagnostic("inventory", &problems.items[i]));
    return array;
}
