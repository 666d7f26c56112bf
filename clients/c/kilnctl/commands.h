/* The commands of `kilnctl`. */
#pragma once
#include "contract/flags.h"

extern const Command BUILD_COMMAND, LOGIN_COMMAND, LIST_COMMAND, STATUS_COMMAND, LOGS_COMMAND;
extern const Command MERGE_COMMAND, CANCEL_COMMAND, GET_COMMAND, VERIFY_COMMAND, SETUP_COMMAND;
