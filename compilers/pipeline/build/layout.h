/* What an upload holds: which maps to build, with which options, and where its content starts. All
 * paths are in the source. */
#pragma once
#include "compilers/pipeline/task/task.h"

enum { SURVEY_MOST_MAPS = 200 };

typedef struct {
    const char *path;
    const char *name;  /* of its artifacts, without an extension */
    const char *slug;  /* its path below a package's maps/, likewise */
    const char *scope; /* see task_input; NULL for a lone map */
    TextList files;    /* in a project: itself, and the maps that it includes */
    Options options;   /* the request's, over those of kiln.json */
} PlannedMap;

typedef struct {
    LIST(PlannedMap) maps;
    const char *name; /* of the package */
    Options options;
    /* False when the upload is named after a map. Its other files then only help to compile it,
     * and stay out of the package. False too for a compiled level. */
    bool is_project;
    FileSearch *search;           /* of the source */
    RefusalList refusals;         /* of a project's links */
    TextList files;               /* all of a project's */
    const char *root;             /* of the content; "" for the source itself */
    const char *project_file;     /* the .kproj, or NULL */
    const char *home;             /* its folder, or else the root */
    const char *merged_extension; /* with the option `merge`: of the package to make */
} SourceLayout;

/* The name of a map's artifacts: `stem`, less what some file systems refuse. */
const char *layout_safe_name(Arena *arena, const char *stem);

/* Reads the task's parameter `name`, which is the upload's. */
bool layout_of_source(const Task *task, SourceLayout *out, Error *err);
