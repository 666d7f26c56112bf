/* Umbra: which clusters can see and hear which. */
#pragma once
#include "base/bytes.h"
#include "compilers/job.h"

typedef struct {
    Bytes geometry; /* a level of any format, against which the portals are checked */
    Bytes portals;
    const char *portals_name; /* for messages */
} UmbraInput;

/* `out` is a file of that format that holds PART_VISIBILITY, in the job's arena. */
bool umbra_run(Job *job, const UmbraInput *input, Bytes *out, Error *err);
