/* What a preview can show of a source that has not been built, or that leaks: its faces, without
 * light or visibility. */
#pragma once
#include "compilers/cleave/cleave.h"
#include "compilers/tools/preview/preview.h"

/* Runs Cleave past any leak, and sends only its errors. */
bool draft_of_source(Job *job, const CleaveInput *source, PreviewInput *out, Error *err);
