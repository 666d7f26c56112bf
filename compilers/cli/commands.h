/* The commands of `kiln`. Each is a thin layer of files and flags over a library. */
#pragma once
#include "contract/flags.h"

extern const Command BUILD_COMMAND, TASK_COMMAND, AS_COMMAND;
extern const Command CLEAVE_COMMAND, UMBRA_COMMAND, RESONANCE_COMMAND, RADIANCE_COMMAND;
extern const Command VAULT_COMMAND, CONVERT_COMMAND, INSPECT_COMMAND, PREVIEW_COMMAND,
    VERSION_COMMAND;
extern const Command ALCHEMY_COMMAND, TIMBRE_COMMAND, FORGE_COMMAND;
extern const Command ENTITIES_COMMAND, AUDIT_COMMAND, KEYS_COMMAND;

extern const Flag LEVEL_FLAG; /* Cleave's -o */
extern const Flag RAD_FLAG;   /* Radiance's */
