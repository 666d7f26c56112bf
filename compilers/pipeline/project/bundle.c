#include "compilers/pipeline/project/bundle.h"

#include "base/folder.h"
#include "base/text.h"
#include "compilers/formats/archive/vault.h"
#include "compilers/formats/kerosene/measure.h"
#include "compilers/pipeline/project/compile_asset.h"
#include "compilers/pipeline/project/orders.h"
#include "compilers/pipeline/project/references.h"
#include "contract/graph.h"

typedef struct {
    Arena arena;
    AssetResult result;
    uint32_t crc;
    VaultEntry fact; /* without a key if there is none */
    json_t *references;
} CompiledAsset;

typedef struct {
    const char *root;
    AssetOrders orders;
    CompiledAsset *made;
} Batch;

/* The developer set has none: Cleave knows the engine's own. */
static VaultEntry fact_of(Arena *arena, const AssetOrder *order, Bytes data)
{
    Ktex texture;
    Error unused;
    if (order->origin && text_ends_any_case(order->output, ".kmat_c"))
        return (VaultEntry){text_with_extension(arena, order->output, ".kmat"), data};
    if (order->origin && text_ends_any_case(order->output, ".ktex")
        && ktex_open(data, &texture, &unused))
        return (VaultEntry){text_with_extension(arena, order->output, MEASURE_EXTENSION),
                            measure_write(arena, &texture)};
    if (text_ends_any_case(order->output, ".kmdl"))
        return (VaultEntry){order->output, data};
    return (VaultEntry){0};
}

static void make(void *context, size_t index, Worker *worker)
{
    const Batch *batch = context;
    const AssetOrder *order = &batch->orders.items[index];
    CompiledAsset *made = &batch->made[index];
    made->arena = arena_like(worker->scratch);
    made->result = asset_compile(&made->arena, worker->scratch, batch->root, order);
    if (asset_has_failed(&made->result))
        return;
    made->crc = vault_crc(made->result.data);
    made->fact = fact_of(&made->arena, order, made->result.data);
    made->references = references_of(worker->scratch, order, made->result.data,
                                     &made->result.problems, &made->arena);
}

static void make_in_turn(void *batch, size_t unused, Worker *worker)
{
    (void)unused;
    for (size_t i = 0; i < ((Batch *)batch)->orders.count; i++) {
        ArenaMark mark = arena_mark(worker->scratch);
        make(batch, i, worker);
        arena_rewind(worker->scratch, mark);
    }
}

static bool write_outputs(Task *task, const Batch *batch, Error *err)
{
    Arena *arena = task->job.arena;
    const char *name = task_parameter(task, "name");
    Vault bundle = {0}, facts = {0};
    json_t *assets = json_array(), *problems = json_array();
    for (size_t i = 0; i < batch->orders.count; i++) {
        const CompiledAsset *made = &batch->made[i];
        json_t *own = problems_to_json(made->result.problems);
        json_array_extend(problems, own);
        json_decref(own);
        if (!made->references)
            continue;
        json_array_append_new(assets, made->references);
        LIST_PUSH(arena, &bundle,
                  (VaultEntry){batch->orders.items[i].output, made->result.data, made->crc});
        if (made->fact.key)
            LIST_PUSH(arena, &facts, made->fact);
    }
    json_t *index = json_pack("{si so so}", "version", 1, "assets", assets, "problems", problems);
    LIST_PUSH(arena, &facts, (VaultEntry){FACTS_INDEX, graph_json_text(arena, index)});
    json_decref(index);
    task_output(task, arena_printf(arena, "%s" FACTS_ENDING, name), vault_write(arena, &facts));
    return vault_write_file(
        arena, &bundle, task_output_path(task, arena_printf(arena, "%s" BUNDLE_ENDING, name)), err);
}

bool bundle_task(Task *task, Error *err)
{
    Arena *arena = task->job.arena;
    Batch batch = {path_join(arena, task->places->source, task_parameter(task, "root")),
                   orders_from_json(arena, json_object_get(task->parameters, "orders"))};
    batch.made = NEW(arena, CompiledAsset, batch.orders.count);
    if (batch.orders.count && asset_class_is_reentrant(batch.orders.items[0].class))
        parallel_for(task->job.pool, batch.orders.count, make, &batch);
    else
        parallel_for(task->job.pool, 1, make_in_turn, &batch);
    bool ok = write_outputs(task, &batch, err);
    for (size_t i = 0; i < batch.orders.count; i++) {
        if (ok && batch.made[i].result.fault.kind) {
            *err = batch.made[i].result.fault;
            ok = false;
        }
        arena_destroy(&batch.made[i].arena);
    }
    return ok;
}
