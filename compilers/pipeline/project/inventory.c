#include "compilers/pipeline/project/inventory.h"

#include "base/folder.h"
#include "base/text.h"
#include "compilers/formats/archive/vault.h"
#include "compilers/formats/kerosene/measure.h"
#include "compilers/pipeline/project/bundle.h"
#include "compilers/pipeline/project/usage.h"
#include "compilers/tools/report/gate.h"

/* The service bounds what a task may print. */
enum { MOST_ERRORS = 1000, MOST_WARNINGS = 200 };

typedef struct {
    Task *task;
    Arena *arena;
    json_t *assets; /* as usage_report takes them */
    Vault facts;
    size_t errors, warnings;
} Inventory;

static void tell(Inventory *inventory, const json_t *problems)
{
    Job *job = &inventory->task->job;
    const char *root = task_parameter(inventory->task, "root");
    for (size_t i = 0; i < json_array_size(problems); i++) {
        json_t *event = json_deep_copy(json_array_get(problems, i));
        const char *file = json_string_value(json_object_get(event, "file"));
        const char *severity = json_string_value(json_object_get(event, "severity"));
        bool is_error = severity && text_equal(severity, "error");
        if (file)
            json_object_set_new(event, "file",
                                event_string(task_shown_path(
                                    inventory->task, path_join(inventory->arena, root, file))));
        if (is_error ? inventory->errors++ < MOST_ERRORS : inventory->warnings++ < MOST_WARNINGS)
            job->sink(job->sink_context, event);
        json_decref(event);
    }
}

static void read_index(Inventory *inventory, Bytes text)
{
    json_t *index = json_loadb((const char *)text.data, text.size, 0, NULL);
    const json_t *assets = json_object_get(index, "assets");
    for (size_t i = 0; i < json_array_size(assets); i++) {
        json_t *asset = json_array_get(assets, i);
        json_object_set(inventory->assets, json_string_value(json_object_get(asset, "key")), asset);
    }
    tell(inventory, json_object_get(index, "problems"));
    json_decref(index);
}

static bool read_facts(Inventory *inventory, Error *err)
{
    const Task *task = inventory->task;
    const json_t *names = json_object_get(task->parameters, "facts");
    for (size_t i = 0; i < json_array_size(names); i++) {
        Vault facts;
        if (!vault_open(inventory->arena,
                        task_input(task, json_string_value(json_array_get(names, i))), &facts, err))
            return false;
        for (size_t k = 0; k < facts.count; k++) {
            if (text_equal(facts.items[k].key, FACTS_INDEX))
                read_index(inventory, facts.items[k].data);
            else
                LIST_PUSH(inventory->arena, &inventory->facts, facts.items[k]);
        }
    }
    vault_sort(&inventory->facts);
    return true;
}

static void hand_over(Inventory *inventory, const char *key, json_t *handed, Vault *content)
{
    Arena *arena = inventory->arena;
    const json_t *asset = json_object_get(inventory->assets, key);
    bool is_material = text_ends_any_case(key, ".kmat_c");
    if (json_object_get(handed, key))
        return;
    json_object_set_new(handed, key, json_true());
    if (asset && text_ends_any_case(key, ".kmdl")) /* Cleave asks only whether it is there */
        LIST_PUSH(arena, content, (VaultEntry){key});
    if (!is_material && !text_ends_any_case(key, ".ktex"))
        return;
    const VaultEntry *fact =
        vault_find(&inventory->facts,
                   text_with_extension(arena, key, is_material ? ".kmat" : MEASURE_EXTENSION));
    if (fact)
        LIST_PUSH(arena, content, *fact);
    const json_t *textures = is_material ? json_object_get(asset, "requires") : NULL;
    for (size_t i = 0; i < json_array_size(textures); i++)
        if (text_ends_any_case(json_string_value(json_array_get(textures, i)), ".ktex"))
            hand_over(inventory, json_string_value(json_array_get(textures, i)), handed, content);
    if (is_material && !fact) /* a material that is elsewhere, or nowhere, means its own texture */
        hand_over(inventory, text_with_extension(arena, key, ".ktex"), handed, content);
}

/* Cleave reads such a model for its shadow, and its materials to see which are opaque. */
static void hand_over_prop(Inventory *inventory, const char *key, json_t *handed, Vault *content)
{
    const VaultEntry *model = vault_find(&inventory->facts, key);
    if (!model)
        return;
    json_object_set_new(handed, key, json_true());
    LIST_PUSH(inventory->arena, content, *model);
    const json_t *materials = json_object_get(json_object_get(inventory->assets, key), "requires");
    for (size_t i = 0; i < json_array_size(materials); i++)
        hand_over(inventory, json_string_value(json_array_get(materials, i)), handed, content);
}

/* Returns the map's wants. */
static json_t *serve_map(Inventory *inventory, const char *scope)
{
    Arena *arena = inventory->arena;
    json_t *wants = task_input_json(inventory->task, arena_printf(arena, "%s.wants", scope)),
           *handed = json_object();
    const json_t *keys = json_object_get(wants, "requires");
    const json_t *props = json_object_get(wants, "static_props");
    Vault content = {0};
    for (size_t i = 0; i < json_array_size(props); i++)
        hand_over_prop(inventory, json_string_value(json_array_get(props, i)), handed, &content);
    for (size_t i = 0; i < json_array_size(keys); i++)
        hand_over(inventory, json_string_value(json_array_get(keys, i)), handed, &content);
    task_output(inventory->task, arena_printf(arena, "%s.content", scope),
                vault_write(arena, &content));
    json_decref(handed);
    return wants;
}

static void write_outputs(Inventory *inventory)
{
    Task *task = inventory->task;
    const json_t *skipped = json_object_get(task->parameters, "skipped"),
                 *scopes = json_object_get(task->parameters, "maps");
    for (size_t i = 0; i < json_array_size(skipped); i++)
        json_object_set_new(inventory->assets, json_string_value(json_array_get(skipped, i)),
                            json_null());
    json_t *maps = json_array(), *references;
    for (size_t i = 0; i < json_array_size(scopes); i++)
        json_array_append_new(maps,
                              serve_map(inventory, json_string_value(json_array_get(scopes, i))));
    Vault listing = {0};
    const char *key;
    json_object_foreach(inventory->assets, key, references)
        LIST_PUSH(inventory->arena, &listing, (VaultEntry){key});
    task_output(task, "listing", vault_write(inventory->arena, &listing));
    task_output_json(task, "inventory", usage_report(task, inventory->assets, maps));
    json_decref(maps);
}

bool inventory_task(Task *task, Error *err)
{
    Inventory inventory = {task, task->job.arena, json_object()};
    tell(&inventory, json_object_get(task->parameters, "problems"));
    bool ok = read_facts(&inventory, err);
    if (ok && inventory.errors) {
        job_log(&task->job, "%zu errors in the assets", inventory.errors);
        ok = error_set(err, ERROR_INPUT, "bad_asset", "the project has bad assets");
        err->reported = true;
    }
    if (ok)
        write_outputs(&inventory);
    json_decref(inventory.assets);
    return ok;
}

bool summary_task(Task *task, Error *err)
{
    Gate gate = gate_open(task);
    gate_check_findings(&gate);
    if (json_is_true(json_object_get(task->parameters, "skips_levels")))
        gate_skip_levels(&gate);
    if (!gate_passed(&gate, err))
        return false;
    json_t *report = json_pack("{si}", "version", 1), *maps = json_object(), *file;
    json_t *files = json_object_get(task->parameters, "maps");
    const char *name;
    json_object_foreach(files, name, file)
    {
        json_t *own = task_input_json(task, json_string_value(file));
        /* So that a project of one map reads as that map alone does. */
        if (json_object_size(files) == 1)
            json_object_update(report, own);
        json_object_set_new(maps, name, own);
    }
    json_object_set_new(report, "maps", maps);
    json_object_set_new(report, "assets", task_input_json(task, "inventory"));
    task_output_json(task, "report", report);
    return true;
}
