/* What an upload holds: which map to build, with which options, and where its content starts. */
#pragma once
#include "compilers/build/task.h"

typedef struct {
    const char *map;  /* a path in the source */
    const char *root; /* the content root, likewise; "" for the source itself */
    const char *name; /* of the outputs, without an extension */
    /* False when the upload is named after a map. Its other files then only help to compile it,
     * and stay out of the vault. */
    bool is_project;
    Options options; /* the request's, over those of kiln.json */
} Survey;

/* Reads the task's parameter `name`, which is the upload's. */
bool survey_source(const Task *task, Survey *out, Error *err);
