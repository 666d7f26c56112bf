/* The daemon's settings. One table drives the config file, the environment, flags and help: the
 * setting `task_memory` is also KILND_TASK_MEMORY and --task-memory. */
#pragma once
#include "base/arena.h"

enum { QUICK_JOBS = 2 }; /* so many quick tasks may run beside `jobs` long ones */

/* 0 is no limit. */
typedef struct {
    int64_t rate; /* builds a minute */
    int64_t queued, running;
    int64_t cpu_ms; /* an hour */
    int64_t storage_bytes;
} Quota;

typedef struct {
    Quota owner, subject; /* the second binds each of the owner's subjects */
} Quotas;

typedef struct {
    const char *owner;
    Quotas quotas;
} OwnerQuotas;

/* Text is NULL when it is not set. */
typedef struct {
    const char *listen, *data, *content, *kiln, *clients;
    const char *tls_certificate, *tls_key;
    TextList cors_origins;
    int64_t max_upload_bytes, max_files, max_connections, min_free_disk_bytes;
    int64_t idle_timeout_ms, heartbeat_ms, drain_timeout_ms;

    const char *role, *database, *blobs, *s3_endpoint, *s3_region, *signing_key;
    int64_t database_connections, database_timeout_ms, s3_timeout_ms, blob_cache_bytes, lease_ms;

    int64_t jobs, threads;
    int64_t task_memory_bytes, task_disk_bytes, task_log_bytes, task_time_ms, task_cpu_ms;
    int64_t all_tasks_memory_bytes, check_time_ms, fast_time_ms;
    int64_t checkout_bytes;
    const char *sandbox_user;
    TextList libraries, stages;

    int64_t keep_builds_ms, keep_cache_ms, keep_blobs_ms, gc_grace_ms, gc_interval_ms;

    TextList webhook_allow;
    int64_t webhook_retry_ms;

    Quotas quotas;
    LIST(OwnerQuotas) owners;
} Config;

typedef enum {
    SETTING_TEXT,
    SETTING_LIST, /* parted by spaces or commas */
    SETTING_COUNT,
    SETTING_SIZE,     /* 512M, 4G */
    SETTING_DURATION, /* 250ms, 30s, 10m, 2h, 7d */
} SettingType;

typedef struct {
    const char *name;
    SettingType type;
    size_t offset;       /* of its field in Config */
    const char *initial; /* NULL for none */
    const char *help;
    int64_t least;
    bool (*check_item)(const char *item); /* of a list */
    const char *item_form;                /* what such an item looks like */
} Setting;

/* The rows in order; NULL past the last. */
const Setting *setting_at(size_t index);

/* NULL if there is none. */
const Setting *setting_named(const char *name);

typedef struct {
    const Setting *setting;
    const char *value;
} SettingValue;

typedef LIST(SettingValue) SettingValues;

/* Takes the table's defaults, `defaults`, `file` unless it is NULL, the environment and `flags`,
 * each over the last, and fills in what depends on the host. A fault is ERROR_USAGE, and names its
 * line if it is the file's. */
bool config_load(Arena *arena, SettingValues defaults, const char *file, SettingValues flags,
                 Config *out, Error *err);

const Quotas *config_quotas(const Config *config, const char *owner);

/* Reads a count, size or duration. A duration needs its unit, unless it is 0. */
bool config_parse_number(SettingType type, const char *text, int64_t *out);
