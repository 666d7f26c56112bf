/* An output folder, which may hold the user's own files too. `kiln` and `kilnctl` share its rules:
 *
 * - A build never replaces its input.
 * - It replaces the level and the level's companions that it makes, whoever put them there. A
 * report, a manifest, a preview, a .res or a zip has a name that a user's own file may well have,
 * so it replaces only ours.
 * - It removes only files that are recorded as ours, and still have the bytes that we wrote.
 *
 * The record is the hidden file OUTPUTS_RECORD: {"version": 1, "files": {NAME: {"target",
 * "fingerprint"}}}. A folder that has our report but no record, as an
 * archive of one has not, counts every file of an output's kind as ours, but loses none of them. */
#pragma once
#include "base/arena.h"
#include "contract/event.h"

#define OUTPUTS_RECORD ".kiln-outputs.json"

/* A new object whose keys are the names of the builds' files in the folder. */
json_t *outputs_in(Arena *arena, const char *folder);

/* Due before a report is written, which would make the user's files look like a build's. */
bool outputs_begin(Arena *arena, const char *folder, Error *err);

/* Fails as ERROR_USAGE, with the code "would_overwrite", unless a build of `input`, which may be
 * NULL, may write a file of that name. */
bool outputs_check(Arena *arena, const char *folder, const char *name, const char *input,
                   Error *err);

/* What one build has done. */
typedef struct {
    const char *target; /* NULL for the default */
    TextList written;   /* the names */
    TextList checked;   /* the maps, without extensions, that were built at quality check */
    bool succeeded;
    const char *failed_package; /* its name without an extension, if the build did not reach it */
} OutputBuild;

typedef struct {
    TextList removed;
    LIST(Diagnostic) warnings; /* of others' files that a game would load with a new level */
} OutputNews;

/* Once the files are in place: records them, and removes those of ours that they outdate. */
bool outputs_settle(Arena *arena, const char *folder, const OutputBuild *build, OutputNews *out,
                    Error *err);

/* Removes each recorded file of the map named `map`, or of any if that is NULL, which still has the
 * bytes that we wrote and is not `input`. Our documents go too, unless another map's files remain.
 */
bool outputs_clean(Arena *arena, const char *folder, const char *input, const char *map,
                   TextList *removed, Error *err);
