/* How long things are kept. The daemon leaves its times in the catalog, so that a `kilnd gc` that
 * is given only the data folder does not remove what the daemon was told to keep. */
#pragma once
#include "server/store.h"

bool retention_remember(Arena *arena, const Store *store, const Config *config, Error *err);

/* The times that the daemon last started with. */
bool retention_recall(Arena *arena, const Store *store, SettingValues *out, Error *err);

bool retention_collect(const Store *store, const Config *config, Collected *out, Error *err);
