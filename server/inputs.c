#include "base/text.h"
#include "contract/cache_key.h"
#include "server/work.h"
#include "storage/encoding.h"

static void add_files(Work *work, const char *prefix, const Tree *tree, const json_t *inputs)
{
    for (size_t i = 0; i < tree->count; i++) {
        TreeFile file = {arena_printf(work->arena, "%s%s", prefix, tree->items[i].path),
                         tree->items[i].blob};
        bool wanted = false;
        for (size_t j = 0; !wanted && j < json_array_size(inputs); j++)
            wanted = graph_input_covers(json_string_value(json_array_get(inputs, j)), file.path);
        if (wanted)
            LIST_PUSH(work->arena, &work->files, file);
    }
}

static void add_folder(Transaction *tx, Work *work, const char *name, const char *hash,
                       const json_t *inputs)
{
    const char *prefix = arena_printf(work->arena, "%s/", name);
    bool whole = false, some = false;
    for (size_t i = 0; hash && i < json_array_size(inputs); i++) {
        const char *input = json_string_value(json_array_get(inputs, i));
        whole |= text_equal(input, prefix);
        some |= graph_input_covers(prefix, input);
    }
    if (whole) {
        LIST_PUSH(work->arena, &work->shares, (Share){name, hash});
    } else if (some) {
        Tree tree = trees_load(tx, hash);
        add_files(work, prefix, &tree, inputs);
    }
}

static Hash cache_key_of(const Work *work)
{
    const Compiler *compiler = &work->server->compiler;
    Buffer key = cache_key_begin(
        work->arena,
        (Toolchain){arena_printf(work->arena, "%s%s", compiler->identity, compiler->stages),
                    compiler->libraries, compiler->rays},
        work->task.stage, work->spec);
    cache_key_add(&key, "files", tree_hash(&work->files).hex);
    for (size_t i = 0; i < work->shares.count; i++)
        cache_key_add(&key, work->shares.items[i].name, work->shares.items[i].tree);
    return hash_of(buffer_bytes(&key));
}

void inputs_resolve(Transaction *tx, Work *work)
{
    const Build *build = &work->build;
    const json_t *inputs = json_object_get(work->spec, "inputs");
    Tree upload = trees_load(tx, build->upload);
    add_files(work, "", &upload, inputs);
    add_folder(tx, work, "source", build->source, inputs);
    add_folder(tx, work, "content", build->content, inputs);
    add_folder(tx, work, "shared", build->shared, inputs);
    TextList needed = tasks_needed_outputs(tx, &work->task);
    for (size_t i = 0; i < needed.count; i++) {
        Tree outputs = trees_load(tx, needed.items[i]);
        add_files(work, "work/", &outputs, inputs);
    }
    tree_sort(&work->files);

    work->task_json = encode_json_new(work->arena, graph_task_json(work->task.stage, work->spec));
    work->cache_key = cache_key_of(work);
}
