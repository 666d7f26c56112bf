/* Umbra: which clusters can see and hear which. */
#pragma once
#include "base/bytes.h"
#include "compilers/job.h"

typedef struct {
    Bytes geometry; /* a .kbsp, against which the portals are checked */
    Bytes portals;
    const char *portals_name; /* for messages */
} UmbraInput;

/* `out` is a .kbsp that holds LUMPS_OF_UMBRA, in the job's arena. */
bool umbra_run(Job *job, const UmbraInput *input, Bytes *out, Error *err);
