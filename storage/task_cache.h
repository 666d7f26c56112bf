/* The results of tasks, by a key that covers all their inputs. An owner's subjects share its
 * entries, and each entry counts against the party whose build made it. */
#pragma once
#include "storage/tasks.h"

/* A hit counts as a use. */
bool task_cache_find(Transaction *tx, const char *owner, const char *key, TaskResult *out);

/* `output_bytes` is the footprint of the result's tree. */
void task_cache_add(Transaction *tx, Party party, const char *key, const TaskResult *result,
                    uint64_t output_bytes);

void task_cache_drop(Transaction *tx, const char *owner, const char *key);

/* Drops the entries that gave a build its files, and the one with `key`. */
void task_cache_forget(Transaction *tx, const char *owner, const char *build, const char *key);

/* For these two, a party without an owner stands for everybody. */
int64_t task_cache_bytes(Transaction *tx, Party party);

/* Drops the entries that were used longest ago, but for those that running builds read, until they
 * come to `bytes` or are many. Returns what they came to, and adds their trees to `trees`. */
int64_t task_cache_evict(Transaction *tx, Party party, int64_t bytes, TextList *trees);
