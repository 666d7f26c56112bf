#include "clients/c/kilnctl/commands.h"
#include "clients/c/system/system.h"

enum { EXIT_INTERRUPTED = 130 }; /* what a shell gives for Ctrl-C */

static const Program KILNCTL = {
    .name = "kilnctl",
    .summary = "Compile maps on a kilnd server.",
    .commands =
        (const Command *const[]){&BUILD_COMMAND, &MERGE_COMMAND, &LOGIN_COMMAND, &SETUP_COMMAND,
                                 &LIST_COMMAND, &STATUS_COMMAND, &LOGS_COMMAND, &CANCEL_COMMAND,
                                 &GET_COMMAND, &VERIFY_COMMAND, NULL},
};

int main(int count, char **words)
{
    Arena arena = {0};
    system_prepare_terminal();
    int status = flags_main(&arena, &KILNCTL, count, words);
    arena_destroy(&arena);
    return system_interrupted() ? EXIT_INTERRUPTED : status;
}
