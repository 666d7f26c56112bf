#include "server/retention.h"

#include "storage/remembered.h"

#include <inttypes.h>

static void remember(Transaction *tx, const char *name, int64_t duration_ms)
{
    remembered_put(tx, name, arena_printf(catalog_arena(tx), "%" PRId64 "ms", duration_ms));
}

bool retention_remember(Arena *arena, const Store *store, const Config *config, Error *err)
{
    Transaction *tx = catalog_begin(store->catalog, CATALOG_DURABLE, arena);
    remember(tx, "keep_builds", config->keep_builds_ms);
    remember(tx, "keep_cache", config->keep_cache_ms);
    remember(tx, "keep_blobs", config->keep_blobs_ms);
    remember(tx, "gc_grace", config->gc_grace_ms);
    return catalog_commit(tx, err);
}

bool retention_recall(Arena *arena, const Store *store, SettingValues *out, Error *err)
{
    *out = (SettingValues){0};
    Transaction *tx = catalog_begin(store->catalog, CATALOG_READ, arena);
    const Setting *setting;
    for (size_t i = 0; (setting = setting_at(i)); i++) {
        const char *value = remembered_find(tx, setting->name);
        if (value)
            LIST_PUSH(arena, out, (SettingValue){setting, value});
    }
    return catalog_commit(tx, err);
}

bool retention_collect(const Store *store, const Config *config, Collected *out, Error *err)
{
    Retention retention = {.builds_ms = config->keep_builds_ms,
                           .cache_ms = config->keep_cache_ms,
                           .holdings_ms = config->keep_blobs_ms,
                           .grace_ms = config->gc_grace_ms};
    return collect_garbage(store->catalog, store->blobs, retention, out, err);
}
