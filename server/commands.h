/* The commands of kilnd. Each is the `run` of a Command. */
#pragma once
#include "contract/flags.h"
#include "server/config.h"

extern const Flag FLAG_CONFIG, FLAG_OWNER, FLAG_SUBJECT, FLAG_SCOPES, FLAG_EXPIRES, FLAG_NOTE;

/* A flag for each setting, after --config. Ends with NULL. */
const Flag *const *command_setting_flags(Arena *arena);

/* The settings, with the command line's over the rest. */
bool command_config(const Arguments *arguments, Config *out, Error *err);

/* The same, with `defaults` in place of the table's. */
bool command_config_over(const Arguments *arguments, SettingValues defaults, Config *out,
                         Error *err);

/* Fails unless the settings name both a database and a bucket. */
bool command_needs_cluster(const Arguments *arguments, const Config *config, Error *err);

bool command_serve(const Arguments *arguments, Error *err);
bool command_worker(const Arguments *arguments, Error *err);
bool command_migrate(const Arguments *arguments, Error *err);
bool command_doctor(const Arguments *arguments, Error *err);
bool command_token(const Arguments *arguments, Error *err);
bool command_key(const Arguments *arguments, Error *err);
bool command_gc(const Arguments *arguments, Error *err);
bool command_backup(const Arguments *arguments, Error *err);
