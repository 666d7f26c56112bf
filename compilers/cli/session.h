/* What the commands that work on one local file have in common. */
#pragma once
#include "compilers/core/job.h"
#include "compilers/formats/level_file.h"
#include "compilers/input/content/content.h"
#include "compilers/input/source/source.h"
#include "contract/console.h"
#include "contract/flags.h"
#include "contract/project.h"

extern const Flag CONTENT_FLAG, DRY_RUN_FLAG, VERBOSE_FLAG;

typedef struct {
    const Arguments *arguments;
    Arena *arena;
    const char *path; /* the first operand, as typed */
    Bytes bytes;      /* what that file holds */
    Neighbourhood neighbourhood;
    Content *content;
    Options options; /* the flags', over those of kiln.json */
    Console console;
    Job job;
} Session;

/* Runs `work` on the first operand, and ends with a `stage` event, or for the JSON of a command
 * that is no stage with one document. An input error that names no file is laid at that one. */
bool session_run(const Arguments *arguments, bool (*work)(Session *, Error *), Error *err);

/* A stage's task reads its map and its content itself, so its session has neither, but for this. */
bool session_read_operand(Session *session, Error *err);

/* The operand as a map's source. */
SourceInput session_source(const Session *session);

/* Reads the file beside the operand that has this extension; empty if there is none. */
bool session_read_beside(Session *session, const char *extension, Bytes *out, Error *err);

/* These three do nothing in a dry run. */
bool session_write(Session *session, const char *path, Bytes data, Error *err);
bool session_write_level(Session *session, const char *path, const LevelFile *level, Error *err);
void session_remove(Session *session, const char *path);
