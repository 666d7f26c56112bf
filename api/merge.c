/* A build that is made of earlier ones: its source is their packages, a folder for each. */
#include "api/routes.h"
#include "base/text.h"

#include <inttypes.h>

enum { MOST_MERGED = 256 };

static bool is_mergeable(const char *name)
{
    static const char *const EXTENSIONS[] = {".vault", ".pk3", ".dpk", ".zip", ".bsp", ".lit"};
    for (size_t i = 0; i < COUNT_OF(EXTENSIONS); i++)
        if (text_ends_any_case(name, EXTENSIONS[i]))
            return true;
    return false;
}

static bool add_build(Request *request, Transaction *tx, Party party, const char *id, Tree *files,
                      Error *err)
{
    Build build;
    if (!builds_find(tx, id, &build) || !party_sees(party, build.party))
        return error_set(err, ERROR_USAGE, "not_found", "there is no build \"%.64s\"", id);
    if (!text_equal(build.state, "succeeded"))
        return error_set(err, ERROR_USAGE, "not_mergeable",
                         "the build %s is %s, and only one that has succeeded can be merged", id,
                         build.state);
    ArtifactList artifacts = artifacts_list(tx, id);
    size_t before = files->count;
    for (size_t i = 0; i < artifacts.count; i++)
        if (is_mergeable(artifacts.items[i].name))
            LIST_PUSH(request->arena, files,
                      (TreeFile){arena_printf(request->arena, "%s/%s", id, artifacts.items[i].name),
                                 artifacts.items[i].blob});
    return files->count > before
           || error_set(err, ERROR_USAGE, "not_mergeable",
                        "the build %s made no package and no level", id);
}

static bool is_repeated(const json_t *ids, size_t index)
{
    for (size_t i = 0; i < index; i++)
        if (json_equal(json_array_get(ids, i), json_array_get(ids, index)))
            return true;
    return false;
}

bool merge_gather(Request *request, Transaction *tx, Party party, const json_t *ids, Tree *out,
                  Error *err)
{
    *out = (Tree){0};
    if (!json_array_size(ids) || json_array_size(ids) > MOST_MERGED)
        return error_set(err, ERROR_USAGE, "invalid_body", "builds must be an array of 1 to %d ids",
                         MOST_MERGED);
    for (size_t i = 0; i < json_array_size(ids); i++) {
        const char *id = json_string_value(json_array_get(ids, i));
        if (!id)
            return error_set(err, ERROR_USAGE, "invalid_body", "builds[%zu] must be a build's id",
                             i);
        if (!is_repeated(ids, i) && !add_build(request, tx, party, id, out, err))
            return false;
    }
    tree_sort(out);
    int64_t most = request->server->config->task_disk_bytes;
    return tree_bytes(out) <= (uint64_t)most
           || error_set(err, ERROR_LIMIT, "too_large",
                        "the builds' packages are over %" PRId64 " bytes in all", most);
}

static bool bears_on_merge(const Parameter *parameter)
{
    const Option *option = option_named(parameter->name);
    if (!option)
        return !text_equal(parameter->name, "content_set");
    Options options = options_defaults();
    if (text_equal(option->name, "merge"))
        return options_set(&options, option, parameter->value, &(Error){0}) && options.merge;
    return option->read_by & READ_BY_MERGE;
}

bool merge_check_parameters(const Request *request, Error *err)
{
    for (size_t i = 0; i < request->parameters.count; i++) {
        const Parameter *parameter = &request->parameters.items[i];
        if (!bears_on_merge(parameter))
            return error_set(err, ERROR_USAGE, "invalid_option",
                             "%s=%.60s would have no effect: a merge of `builds` compiles nothing",
                             parameter->name, parameter->value);
    }
    return true;
}
