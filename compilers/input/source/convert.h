/* Any source as a .kmap that builds the same geometry. */
#pragma once
#include "compilers/input/source/source.h"

/* Warns `not_carried` of each kind of thing that the new file loses, or that only kiln will
 * understand. `out` lives in the job's arena. */
bool convert_run(Job *job, const SourceInput *input, Bytes *out, Error *err);
