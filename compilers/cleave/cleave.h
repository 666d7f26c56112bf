/* Cleave: from a map's source to its tree, faces, collision brushes, portals and walkmap. */
#pragma once
#include "compilers/cleave/targets/output.h"

typedef SourceInput CleaveInput;

/* A failure in the map is sent as diagnostics, with `err->reported` set. */
bool cleave_run(Job *job, const CleaveInput *input, CleaveOutput *out, Error *err);
