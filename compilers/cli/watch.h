/* `kiln build --watch`: builds again whenever a source is saved. */
#pragma once
#include "contract/flags.h"

typedef struct {
    const char *input, *output; /* `output` may be NULL */
    TextList content;
} Watched;

/* Runs `build` once, and again after each change, until the process is ended. Each run is a child
 * process, in which this returns what `build` does, so none leaves memory, threads or a lock
 * behind. In the caller's own process it returns only if a run fails for a reason that no saved
 * file can mend. */
bool watch_and_build(const Arguments *arguments, Watched watched,
                     bool (*build)(const Arguments *, Error *), Error *err);
