/* One task of a build's graph: it takes files and gives files. `kiln task` and `kiln build` differ
 * only in where those come from and go to. docs/tasks.md has the contract. */
#pragma once
#include "base/bytes.h"
#include "compilers/core/job.h"
#include "compilers/core/model/entity.h"
#include "compilers/formats/mapped.h"
#include "compilers/input/content/content.h"
#include "compilers/input/source/source.h"
#include "contract/project.h"

/* Where a build's own files lie on disk. */
typedef struct {
    const char *upload;       /* the archive, for `unpack` */
    const char *source;       /* the folder of the map or project, which `unpack` fills */
    TextList content;         /* the folders to search after `source` */
    const char *shown_source; /* what diagnostics call `source`; "" inside an upload */
    const char *lone_map;     /* on the user's own disk, as its path from `source`; else NULL */
    const char *shown_map;    /* what they call the map, if not that and its path */
    const char *shared;       /* the one of `content` that players have already; may be NULL */
    TextList stages;          /* as contract/further_stage.h defines them */
    const char *scratch;      /* where their programs run; NULL in the sandbox */
} Places;

/* `shown` is the map's path as the user typed it. */
Places places_of_lone_map(const Neighbourhood *near, const char *shown);

typedef struct {
    const char *name; /* NAME of work/NAME */
    Bytes data;
    const char
        *path; /* where it lies on disk; `data` is then empty, but in a running task's inputs */
    const char *shown; /* what messages call an input, if not its name */
} TaskFile;

typedef LIST(TaskFile) TaskFiles;

typedef struct {
    Job job;
    const json_t *parameters;
    const Places *places;
    TaskFiles inputs;
    TaskFiles outputs; /* in the job's arena; a task that fails may still give optional ones */
    /* Its inputs as the plan lists them, and the names of its outputs. A task sees no other file of
     * the source or the content, in this process as in the sandbox, and any other output is
     * dropped. NULL for a task that has no plan, and so no bounds. */
    const TextList *reads, *writes;
    const char *out; /* the folder that the outputs go to; NULL if they stay in memory */
} Task;

/* With the parameter `scope`, which parts the maps of a project, the file NAME is SCOPE.NAME.
 * An input that no map owns keeps its plain name. Empty if the task has no such input. */
Bytes task_input(const Task *task, const char *name);
void task_output(Task *task, const char *name, Bytes data);

const char *task_input_name(const Task *task, const char *name);
bool task_wants(const Task *task, const char *output);

/* NULL if there is none. A scope before the file's name makes no difference. */
const TaskFile *task_file_named(TaskFiles files, const char *name);

/* Whether the input's bytes are mapped from a file. */
bool task_input_is_mapped(const Task *task, const char *name);

/* Gives each input that lies on disk its bytes, so that no later read can fail. Fails too if one
 * that the task declares is not there. */
bool task_map_inputs(Task *task, MappedFiles *mapped, Error *err);

/* For a file too large to hold, in a task that has `out`. The task itself writes it. */
const char *task_output_path(Task *task, const char *name);

/* Writes the outputs that are still in memory into `out`. */
bool task_write_outputs(Task *task, Error *err);

/* Releases `document`. */
void task_output_json(Task *task, const char *name, json_t *document);

/* A new reference, or NULL if the input is absent or not JSON. */
json_t *task_input_json(const Task *task, const char *name);

/* An entity list travels as a file of the target's format that holds only that lump. */
void task_output_entities(Task *task, const char *name, const EntityList *entities);
bool task_input_entities(const Task *task, const char *name, EntityList *out, Error *err);

/* "" if the task has no such parameter. */
const char *task_parameter(const Task *task, const char *name);

/* The strings of a parameter that is an array. */
TextList task_parameter_list(const Task *task, const char *name);

/* The content root, which may be "", the rest of the source, its PROJECT_SENT_CONTENT, and then the
 * others. */
SearchPaths places_search_paths(Arena *arena, const Places *places, const char *root);

/* Those, with the parameter `root`. */
SearchPaths task_search_paths(const Task *task);

/* A search whose first folder is the source. */
FileSearch *task_search_source(const Task *task);

/* Those folders, after the input `content` or `listing`, if the inventory gave one. */
Content *task_open_content(const Task *task);

/* What diagnostics call a file of the source. */
const char *task_shown_path(const Task *task, const char *path);

/* The map whose path in the source is the parameter `map`, and its content, to be closed. */
bool task_map_input(const Task *task, SourceInput *out, Error *err);
