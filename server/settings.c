#include "base/text.h"
#include "contract/further_stage.h"
#include "server/address.h"
#include "server/config.h"

static bool is_network(const char *item)
{
    Network network;
    return network_parse(item, &network);
}

static bool is_origin(const char *item)
{
    const char *host = strstr(item, "://");
    return text_equal(item, "*") || (host && host[3] && !strpbrk(host + 3, "/*"));
}

static bool is_stage(const char *item)
{
    Arena arena = {0};
    bool ok = further_stage_parse(&arena, item, &(FurtherStage){0});
    arena_destroy(&arena);
    return ok;
}

static bool is_absolute(const char *item)
{
    return *item == '/';
}

#define SETTING(name, kind, field) name, SETTING_##kind, offsetof(Config, field)

static const Setting TABLE[] = {
    {SETTING("listen", TEXT, listen), "127.0.0.1:8640", "The address and port; port 0 picks one."},
    {SETTING("data", TEXT, data), "kilnd-data", "The folder of the catalog, blobs and keys."},
    {SETTING("content", TEXT, content), NULL, "A folder of WADs and materials for every build."},
    {SETTING("kiln", TEXT, kiln), NULL, "The compiler; by default the kiln beside kilnd."},
    {SETTING("clients", TEXT, clients), NULL,
     "Builds of kilnctl to hand out; by default ../lib/kilnd/clients from kilnd's folder."},
    {SETTING("tls_certificate", TEXT, tls_certificate), NULL, "A PEM chain; turns HTTPS on."},
    {SETTING("tls_key", TEXT, tls_key), NULL, "The certificate's PEM key."},
    {SETTING("cors_origins", LIST, cors_origins), NULL, "Origins whose pages may call the API.",
     .check_item = is_origin, .item_form = "an origin such as https://editor.example, or *"},
    {SETTING("max_upload", SIZE, max_upload_bytes), "2G", "The largest upload or blob.", 1},
    {SETTING("max_files", COUNT, max_files), "50000", "The most files in a project.", 1},
    {SETTING("max_connections", COUNT, max_connections), "4096", "The most open connections.", 1},
    {SETTING("min_free_disk", SIZE, min_free_disk_bytes), "256M",
     "Below this much free space the cache is evicted, and then uploads are refused."},
    {SETTING("idle_timeout", DURATION, idle_timeout_ms), "60s",
     "Closes a connection whose client is silent.", 1000},
    {SETTING("heartbeat", DURATION, heartbeat_ms), "15s", "The longest silence of a stream.", 10},
    {SETTING("drain_timeout", DURATION, drain_timeout_ms), "25s",
     "How long running builds may go on after SIGTERM."},

    {SETTING("database", TEXT, database), NULL, "A postgres:// URL, in place of SQLite."},
    {SETTING("database_connections", COUNT, database_connections), "16",
     "The most that requests and tasks use at once; a worker's default is 4.", 2},
    {SETTING("database_timeout", DURATION, database_timeout_ms), "20s",
     "The longest wait for the database.", 2000},
    {SETTING("blobs", TEXT, blobs), NULL, "s3://BUCKET/PREFIX, in place of the data folder."},
    {SETTING("s3_endpoint", TEXT, s3_endpoint), NULL,
     "The store's URL, if it is not Amazon's; also AWS_ENDPOINT_URL."},
    {SETTING("s3_region", TEXT, s3_region), NULL, "Also AWS_REGION; us-east-1 without either."},
    {SETTING("s3_timeout", DURATION, s3_timeout_ms), "15s", "The longest silence of the store.",
     1000},
    {SETTING("blob_cache", SIZE, blob_cache_bytes), "4G",
     "The store's blobs kept on the local disk."},
    {SETTING("signing_key", TEXT, signing_key), NULL, "The key's file; by default DATA/kilnd.key."},
    {SETTING("role", TEXT, role), "all", "With api, it leaves the compiling to workers."},
    {SETTING("lease", DURATION, lease_ms), "30s",
     "A node that is silent this long loses its tasks.", 1000},

    {SETTING("jobs", COUNT, jobs), "0",
     "One user's long tasks at once; 0 fits them to cores and memory."},
    {SETTING("threads", COUNT, threads), "0", "Threads of one task; 0 means one for each core."},
    {SETTING("task_memory", SIZE, task_memory_bytes), NULL,
     "The memory of one task; by default 4G, or 3/4 of all_tasks_memory if that is less.",
     16 << 20},
    {SETTING("all_tasks_memory", SIZE, all_tasks_memory_bytes), "0",
     "The memory of all tasks together; 0 fits it to jobs and the host."},
    {SETTING("task_disk", SIZE, task_disk_bytes), "8G", "What one task may write.", 1},
    {SETTING("task_log", SIZE, task_log_bytes), "4M", "The events of one task.", 1},
    {SETTING("task_time", DURATION, task_time_ms), "2h", "The wall time of one task.", 1},
    {SETTING("task_cpu", DURATION, task_cpu_ms), "8h", "The CPU time of one task.", 1},
    {SETTING("check_time", DURATION, check_time_ms), "5m", "The wall time of all tasks of a check.",
     1},
    {SETTING("fast_time", DURATION, fast_time_ms), "15m",
     "The wall time of all tasks of a fast build.", 1},
    {SETTING("checkout_cache", SIZE, checkout_bytes), "2G",
     "Unpacked sources and content kept for later builds."},
    {SETTING("sandbox_user", TEXT, sandbox_user), "nobody", "Runs the tasks if kilnd is root."},
    {SETTING("libraries", LIST, libraries), NULL, "More folders of libraries that tasks may read.",
     .check_item = is_absolute, .item_form = "an absolute path"},
    {SETTING("stages", LIST, stages), NULL, "Programs that a request may have run on its levels.",
     .check_item = is_stage, .item_form = FURTHER_STAGE_FORM},

    {SETTING("keep_builds", DURATION, keep_builds_ms), "30d",
     "Keeps a build that is not pinned this long; 0 for ever."},
    {SETTING("keep_cache", DURATION, keep_cache_ms), "7d", "Keeps an unused task result."},
    {SETTING("keep_blobs", DURATION, keep_blobs_ms), "1d", "Keeps a sent blob that nothing uses."},
    {SETTING("gc_grace", DURATION, gc_grace_ms), "1h", "Collects nothing younger than this."},
    {SETTING("gc_interval", DURATION, gc_interval_ms), "1h", "Between collections; 0 for none."},

    {SETTING("webhook_allow", LIST, webhook_allow), NULL,
     "Private networks that webhooks may reach.", .check_item = is_network,
     .item_form = "a network such as 10.0.0.0/8"},
    {SETTING("webhook_retry", DURATION, webhook_retry_ms), "5s",
     "The first wait before a webhook is tried again.", 1},

    {SETTING("quota_rate", COUNT, quotas.owner.rate), "600", "An owner's builds a minute."},
    {SETTING("quota_queued", COUNT, quotas.owner.queued), "1000", "An owner's queued builds."},
    {SETTING("quota_running", COUNT, quotas.owner.running), "0",
     "An owner's running builds; 0 means twice all nodes' jobs."},
    {SETTING("quota_cpu", DURATION, quotas.owner.cpu_ms), "0", "An owner's CPU time an hour."},
    {SETTING("quota_storage", SIZE, quotas.owner.storage_bytes), "50G", "What an owner stores."},
    {SETTING("subject_rate", COUNT, quotas.subject.rate), "120", "A subject's builds a minute."},
    {SETTING("subject_queued", COUNT, quotas.subject.queued), "100", "A subject's queued builds."},
    {SETTING("subject_running", COUNT, quotas.subject.running), "0",
     "A subject's running builds; 0 means half the owner's."},
    {SETTING("subject_cpu", DURATION, quotas.subject.cpu_ms), "0", "A subject's CPU time an hour."},
    {SETTING("subject_storage", SIZE, quotas.subject.storage_bytes), "10G",
     "What a subject stores."},
};

const Setting *setting_at(size_t index)
{
    return index < COUNT_OF(TABLE) ? &TABLE[index] : NULL;
}

const Setting *setting_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(TABLE); i++)
        if (text_equal(TABLE[i].name, name))
            return &TABLE[i];
    return NULL;
}
