/* A stage's descriptor: what it reads, what it writes, and when it runs. The plan of a build, the
 * task and the stage's own command all follow it, so none of them knows a stage by its name. */
#pragma once
#include "compilers/formats/level_file.h"
#include "compilers/pipeline/task/task.h"

#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})
#define OUTPUTS(...) ((const StageOutput[]){__VA_ARGS__, {0}})

/* What is known of one map's build before it runs. */
typedef struct {
    const TargetRules *target;
    const Options *options;
    bool is_compiled, is_recipe; /* its file */
    bool is_in_project;
} MapBuild;

typedef bool MapTest(const MapBuild *build);

/* A file that a stage writes. */
typedef struct {
    const char *name;
    MapTest *when; /* NULL for always */

    /* After the map's name, as an artifact or beside the level. One of the two may be set, and the
     * second may give NULL for a target that has no such file. */
    const char *ending;
    const char *(*ending_for)(const TargetRules *target);
    const char *artifact; /* a whole name, in place of those */

    MapTest *is_served; /* as an artifact; NULL for never */
    bool is_optional; /* it may be absent, is no task's input, and is served after a failure too */

    /* Where the stage commands keep it: in a file beside the level, in the level's own lumps, or
     * nowhere because it can be picked from the level's entities again. */
    bool lies_beside;
    bool is_part;
    LevelPart part;
    /* `dialect` is that of the source, or DIALECT_AUTO where only the level is at hand. */
    bool (*pick)(const Task *task, const EntityList *all, Dialect dialect, EntityList *out,
                 Error *err);
    const char *part_of; /* another output, which the commands read in its place; may be NULL */
} StageOutput;

typedef enum {
    READS_NO_CONTENT,
    READS_CONTENT,         /* its map, as the parameter `map`, and all content */
    READS_OWN_CONTENT,     /* likewise, or where the inventory can tell, just what its map uses */
    READS_LIST_OF_CONTENT, /* only which files there are, and those that describe the game */
} ContentUse;

typedef struct {
    const char *name;
    bool (*run)(Task *task, Error *err);
    unsigned read_by; /* which options it reads */
    bool rays;
    /* It keeps nothing in the pool's results, so that several can run at once in one process. */
    bool side_by_side;

    /* The rest is for the stages that run once for each map. */
    MapTest *when; /* NULL for always */
    ContentUse content;
    /* It gets those that an earlier stage has written for this map. Ends with NULL. */
    const char *const *inputs;
    const char *const *may_lack; /* those of them that its command can do without; may be NULL */
    const StageOutput *outputs;  /* ends with one that has no name */
    bool has_findings;           /* which `fail_on` judges */
    bool judges_findings;
    bool follows_package; /* so that it holds up nothing that the game needs, and can read the vault
                           */
} Stage;

/* NULL if it has none for that target. */
static inline const char *stage_output_ending(const StageOutput *output, const TargetRules *target)
{
    return output->ending_for ? output->ending_for(target) : output->ending;
}

static inline bool stage_output_is_made(const StageOutput *output, const MapBuild *build)
{
    return (!output->when || output->when(build))
           && (!output->ending_for || output->ending_for(build->target));
}
