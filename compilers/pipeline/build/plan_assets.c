#include "compilers/pipeline/build/plan_assets.h"

#include "base/folder.h"
#include "base/index_table.h"
#include "base/text.h"
#include "compilers/pipeline/build/plan_map.h"
#include "compilers/pipeline/project/bundle.h"
#include "compilers/pipeline/project/orders.h"
#include "contract/graph.h"

#include <inttypes.h>

/* A task costs the service some milliseconds, so small assets share one. A batch ends where the
 * hash of a name says so: adding or changing an asset then leaves the other batches as they were.
 */
enum { USUAL_BATCH = 8, MOST_BATCHES = 2048, HEAVY_BYTES = 1 << 20 };

typedef struct {
    const char *stage;
    const char *part;   /* of the option `only` */
    size_t batch_scale; /* for those that are all tiny */
} Kind;

static const Kind KINDS[] = {[ASSET_TEXTURE] = {"alchemy", "textures", 1},
                             [ASSET_MATERIAL] = {"alchemy", "textures", 4},
                             [ASSET_SOUND] = {"timbre", "sounds", 1},
                             [ASSET_MODEL] = {"forge", "models", 1},
                             [ASSET_COPY] = {"copy", "pack", 4}};

typedef struct {
    Planner *planner;
    size_t usual_batch;
    uint64_t heavy_bytes;
    TextList facts, *bundles;
    json_t *skipped; /* the keys of assets that `only` leaves out */
} Batcher;

/* Returns the name of its bundle. */
static const char *plan_batch(Batcher *batcher, AssetOrders batch)
{
    Planner *planner = batcher->planner;
    const char *stage = KINDS[batch.items[0].class].stage;
    const char *id = arena_printf(planner->arena, "%s-%016" PRIx64, stage,
                                  bytes_hash(bytes_of_text(batch.items[0].output)));
    const char *bundle = arena_printf(planner->arena, "%s" BUNDLE_ENDING, id),
               *facts = arena_printf(planner->arena, "%s" FACTS_ENDING, id);
    planner_begin(planner, stage, id);
    planner_parameter(planner, "root", planner->layout.root);
    planner_parameter(planner, "name", id);
    json_object_set_new(planner->parameters, "orders", orders_to_json(batch));
    for (size_t i = 0; i < batch.count; i++)
        for (size_t k = 0; k < batch.items[i].sources.count; k++)
            planner_reads_source(planner, path_join(planner->arena, planner->layout.root,
                                                    batch.items[i].sources.items[k]));
    planner_writes(planner, NAMES(bundle, facts));
    LIST_PUSH(planner->arena, &batcher->facts, facts);
    return bundle;
}

static void end_batch(Batcher *batcher, AssetOrders *batch)
{
    if (!batch->count)
        return;
    const char *bundle = plan_batch(batcher, *batch);
    if (options_want_part(&batcher->planner->layout.options, KINDS[batch->items[0].class].part))
        LIST_PUSH(batcher->planner->arena, batcher->bundles, bundle);
    batch->count = 0;
}

/* Maps measure textures and bake the shadows of models, so they need both even where the vault does
 * not. */
static bool is_needed(const Planner *planner, AssetClass class)
{
    bool is_measured = class != ASSET_SOUND;
    return options_want_part(&planner->layout.options, KINDS[class].part)
           || (is_measured && planner->layout.maps.count);
}

static void plan_class(Batcher *batcher, AssetOrders orders, AssetClass class)
{
    Arena *arena = batcher->planner->arena;
    size_t usual = batcher->usual_batch * KINDS[class].batch_scale;
    AssetOrders batch = {0};
    for (AssetOrder *order = orders.items; order && order < orders.items + orders.count; order++) {
        if (order->class != class)
            continue;
        if (!is_needed(batcher->planner, class)) {
            json_array_append_new(batcher->skipped, json_string(order->output));
            continue;
        }
        if (order->weight > batcher->heavy_bytes)
            end_batch(batcher, &(AssetOrders){order, 1, 1});
        else
            LIST_PUSH(arena, &batch, *order);
        if (index_key(1, bytes_hash(bytes_of_text(order->output))) % usual == 0
            || batch.count == 3 * usual)
            end_batch(batcher, &batch);
    }
    end_batch(batcher, &batch);
}

/* A project too large for one graph gets larger batches. */
static void choose_sizes(Batcher *batcher, AssetOrders orders)
{
    for (;; batcher->usual_batch *= 2, batcher->heavy_bytes *= 2) {
        size_t heavy = 0;
        for (size_t i = 0; i < orders.count; i++)
            heavy += orders.items[i].weight > batcher->heavy_bytes;
        if (heavy + 2 * orders.count / batcher->usual_batch <= MOST_BATCHES)
            return;
    }
}

static void plan_scans(Planner *planner)
{
    for (size_t i = 0; i < planner->layout.maps.count; i++) {
        planner->map = &planner->layout.maps.items[i];
        planner_begin(planner, "scan", "scan");
        plan_reads_map(planner);
        planner_writes(planner, NAMES("wants"));
    }
    planner->map = NULL;
}

static void plan_inventory(Batcher *batcher, AssetProblems problems)
{
    Planner *planner = batcher->planner;
    planner_begin(planner, "inventory", "inventory");
    planner_reads_game(planner);
    json_t *scopes = json_array();
    json_object_set_new(planner->parameters, "maps", scopes);
    json_object_set_new(planner->parameters, "problems", problems_to_json(problems));
    json_object_set_new(planner->parameters, "skipped", batcher->skipped);
    json_t *facts = json_array();
    json_object_set_new(planner->parameters, "facts", facts);
    for (size_t i = 0; i < batcher->facts.count; i++) {
        json_array_append_new(facts, json_string(batcher->facts.items[i]));
        planner_reads(planner, NAMES(batcher->facts.items[i]));
    }
    for (size_t i = 0; i < planner->layout.maps.count; i++) {
        const PlannedMap *map = &planner->layout.maps.items[i];
        json_array_append_new(scopes, json_string(map->scope));
        planner_reads(planner, NAMES(planner_scoped(planner, map, "wants")));
        planner_writes(planner, NAMES(planner_scoped(planner, map, "content")));
    }
    planner_writes(planner, NAMES("inventory", "listing"));
    planner_writes_findings(planner);
}

bool plan_assets(Planner *planner, TextList *bundles, Error *err)
{
    const SourceLayout *layout = &planner->layout;
    AssetScan assets = {planner->arena, &layout->options,
                        path_join(planner->arena, planner->plan->places->source, layout->root)};
    for (size_t i = 0; i < layout->files.count; i++)
        if (path_below(layout->root, layout->files.items[i]))
            LIST_PUSH(planner->arena, &assets.files,
                      path_below(layout->root, layout->files.items[i]));
    for (size_t i = 0; i < layout->refusals.count; i++) {
        const Refusal *refusal = &layout->refusals.items[i];
        asset_refuse(planner->arena, &assets.problems, refusal->code,
                     path_below(assets.root, refusal->local), "%s", refusal->message);
    }
    PackedLevels levels = {0};
    for (size_t i = 0; i < layout->maps.count; i++)
        LIST_PUSH(planner->arena, &levels, (PackedLevel){layout->maps.items[i].slug});
    orders_of_project(&assets, levels, layout->project_file != NULL);
    if (!layout->maps.count && !assets.orders.count && !assets.problems.count)
        return error_set(
            err, ERROR_INPUT, "no_map",
            "the input holds no .kmap, .map, .vmf, .bsp or .kbsp file, and no asset or recipe");

    for (size_t i = 0; i < assets.orders.count; i++)
        for (size_t k = 0; k < assets.orders.items[i].sources.count; k++)
            LIST_PUSH(
                planner->arena, &planner->compiled,
                path_join(planner->arena, layout->root, assets.orders.items[i].sources.items[k]));

    Batcher batcher = {planner, USUAL_BATCH, HEAVY_BYTES, .bundles = bundles,
                       .skipped = json_array()};
    choose_sizes(&batcher, assets.orders);
    for (AssetClass class = 0; class < COUNT_OF(KINDS); class ++)
        plan_class(&batcher, assets.orders, class);
    plan_scans(planner);
    plan_inventory(&batcher, assets.problems);
    return true;
}
