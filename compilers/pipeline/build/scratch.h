/* A temporary folder that is removed however the program ends, SIGKILL included: a child process
 * waits for its end of a pipe to close, and then removes it. Open it before starting threads. */
#pragma once
#include "base/arena.h"

#include <sys/types.h>

typedef struct {
    const char *path;
    pid_t sweeper;
    int lifeline;
} Scratch;

bool scratch_open(Arena *arena, Scratch *out, Error *err);

/* Returns once the folder is gone. Does nothing to a Scratch that is all zero. */
void scratch_close(const Scratch *scratch);
