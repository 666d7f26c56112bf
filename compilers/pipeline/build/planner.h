/* Writes a plan's tasks one at a time: planner_begin starts one, and the other calls add to it. */
#pragma once
#include "compilers/core/model/target.h"
#include "compilers/pipeline/build/layout.h"
#include "compilers/pipeline/stages/stage.h"

typedef struct {
    Arena *arena;
    const Task *plan; /* the task that plans */
    SourceLayout layout;
    const TargetRules *target;
    json_t *tasks;
    json_t *written; /* the set of their outputs that are not optional */
    /* The map whose tasks are being written, or NULL. Its scope comes before their ids and files.
     */
    const PlannedMap *map;
    TextList compiled; /* the project's files that become part of a level or of the vault */
    unsigned read_by;  /* of all tasks so far */
    TextList findings; /* for its gate */
    const char *stage;
    json_t *parameters, *inputs, *outputs;
} Planner;

void planner_begin(Planner *planner, const char *stage, const char *id);
void planner_parameter(Planner *planner, const char *name, const char *value);

void planner_parameter_list(Planner *planner, const char *name, TextList values);

/* Of earlier tasks. */
void planner_reads(Planner *planner, const char *const *names);
void planner_reads_unscoped(Planner *planner, const char *name);

/* A path in the source; "" for all of it. */
void planner_reads_source(Planner *planner, const char *path);

/* The content that is not the upload's own: what a client, a hub or the operator adds. */
void planner_reads_other_content(Planner *planner);

/* That, and the files in which the upload describes its game or holds its vaults. */
void planner_reads_game(Planner *planner);

void planner_writes(Planner *planner, const char *const *names);

/* An output that is served as that artifact. */
void planner_serves(Planner *planner, const char *name, const char *artifact, bool optional);

/* The map's name, or else the build's, with this ending. */
const char *planner_artifact(Planner *planner, const char *ending);

/* Whether a task so far writes that file of the map, for others to read. */
bool planner_has_written(Planner *planner, const PlannedMap *map, const char *name);

/* If a gate will want them. */
void planner_writes_findings(Planner *planner);

/* The name that other tasks know a map's file by. */
const char *planner_scoped(Planner *planner, const PlannedMap *map, const char *name);
