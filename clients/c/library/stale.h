/* Clearing an output folder of what a new build outdates. */
#pragma once
#include "clients/c/library/manifest.h"

/* Signed files of the same map that the manifest lacks. `build` is the server's record. */
void stale_remove_outputs(KilnClient *client, const char *folder, const Manifest *manifest,
                          const json_t *build);

/* What killed runs left of earlier versions of the manifest's files, once those are in place. */
void stale_remove_parts(Arena *arena, const char *folder, const Manifest *manifest);
