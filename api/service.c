/* What the service says about itself. */
#include "api/routes.h"
#include "base/version.h"
#include "contract/graph.h"
#include "server/signing.h"
#include "storage/disk.h"
#include "storage/encoding.h"
#include "storage/tasks.h"
#include "storage/webhooks.h"

static json_t *limits_of(const Server *server)
{
    const Config *config = server->config;
    const struct {
        const char *name;
        int64_t value;
    } limits[] = {{"upload_bytes", config->max_upload_bytes},
                  {"files", config->max_files},
                  {"path_bytes", NAME_MOST_PATH_BYTES},
                  {"labels", BUILD_MOST_LABELS},
                  {"task_memory_bytes", config->task_memory_bytes},
                  {"task_disk_bytes", config->task_disk_bytes},
                  {"task_log_bytes", config->task_log_bytes},
                  {"task_wall_ms", config->task_time_ms},
                  {"task_cpu_ms", config->task_cpu_ms},
                  {"keep_builds_ms", config->keep_builds_ms}};
    json_t *object = json_object();
    json_object_update_new(object, decode_json(server->compiler.limits));
    for (size_t i = 0; i < COUNT_OF(limits); i++)
        json_object_set_new(object, limits[i].name, json_integer(limits[i].value));
    return object;
}

bool get_info(Request *request, Error *err)
{
    (void)err;
    json_t *options = json_array();
    const Option *option;
    for (size_t i = 0; (option = option_at(i)); i++)
        if (!option->local_only)
            json_array_append_new(options,
                                  json_pack("{ss ss so}", "name", option->name, "description",
                                            option->help, "schema", openapi_option_schema(option)));
    const Compiler *compiler = &request->server->compiler;
    json_t *stages = json_array();
    for (size_t i = 0; i < request->server->config->stages.count; i++) {
        const char *definition = request->server->config->stages.items[i];
        json_array_append_new(stages, json_stringn(definition, strcspn(definition, ".")));
    }
    return answer_json(request, MHD_HTTP_OK,
                       json_pack("{ss ss s{ss ss} so so so}", "name", "kilnd", "version",
                                 KILN_VERSION, "compiler", "version", compiler->version, "sha256",
                                 compiler->hash.hex, "options", options, "stages", stages, "limits",
                                 limits_of(request->server)));
}

bool get_keys(Request *request, Error *err)
{
    Transaction *tx = request_begin(request, CATALOG_READ);
    json_t *keys = signing_keys_json(tx, request->server->store.signing_key);
    return answer_committed(request, tx, MHD_HTTP_OK, json_pack("{so}", "keys", keys), err);
}

bool get_health(Request *request, Error *err)
{
    (void)err;
    return answer_json(request, MHD_HTTP_OK, json_pack("{ss}", "status", "ok"));
}

bool get_readiness(Request *request, Error *err)
{
    Transaction *tx = request_begin(request, CATALOG_READ);
    tokens_find(tx, "", &(Token){0}); /* any question shows that the catalog answers */
    return catalog_commit(tx, err) && blobs_check(request->server->store.blobs, true, err)
           && admit_by_server(request, 0, err) && get_health(request, err);
}

bool get_metrics(Request *request, Error *err)
{
    Server *server = request->server;
    Buffer text = {.arena = request->arena};
    metrics_print(&server->metrics, &text);
    metrics_print_gauge(&text, "kilnd_jobs", "Long tasks that may run at once.",
                        server->role == ROLE_API ? 0 : server->config->jobs);
    metrics_print_gauge(&text, "kilnd_cluster_jobs", "The same, on all nodes.",
                        atomic_load(&server->census.jobs));
    metrics_print_gauge(&text, "kilnd_cluster_workers", "Nodes that run tasks.",
                        atomic_load(&server->census.workers));
    metrics_print_gauge(&text, "kilnd_disk_free_bytes", "Free space under the data folder.",
                        (int64_t)disk_free_bytes(server->store.folder));
    Transaction *tx = request_begin(request, CATALOG_READ);
    metrics_print_gauge(&text, "kilnd_builds_queued", "Builds that have not started.",
                        builds_count(tx, "queued"));
    metrics_print_gauge(&text, "kilnd_builds_running", "Builds that have started.",
                        builds_count(tx, "running"));
    metrics_print_gauge(&text, "kilnd_tasks_ready", "Tasks that wait for their turn.",
                        tasks_count_ready(tx));
    metrics_print_gauge(&text, "kilnd_tasks_running", "Tasks in progress.",
                        tasks_count_running(tx));
    metrics_print_gauge(&text, "kilnd_webhooks_queued", "Messages not yet delivered.",
                        deliveries_count(tx));
    return catalog_commit(tx, err)
           && answer_bytes(request, MHD_HTTP_OK, "text/plain; version=0.0.4; charset=utf-8",
                           buffer_bytes(&text));
}
