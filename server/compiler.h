/* The compiler, which the service knows only as a program in the sandbox. */
#pragma once
#include "base/hash.h"
#include "server/config.h"
#include "server/sandbox/sandbox.h"

typedef struct {
    Sandbox *sandbox;
    const char *folder; /* the sandbox's */
    Hash hash;          /* of the program's file */
    /* That hash, and `,NAME=HASH` for the program of each further stage. A build runs only on nodes
     * that have its identity. */
    const char *identity;
    const char *stages; /* their definitions, one a line */
    const char *version;
    const char *rays; /* the CPU model and ray tracer, on which the bytes of ray stages depend */
    const char *libraries; /* the versions of those that read assets, as one line; may be empty */
    const char *limits;    /* JSON */
} Compiler;

/* Opens a sandbox below `scratch`, an absolute path that is emptied first. See sandbox_open. */
bool compiler_open(Arena *arena, const Config *config, const char *scratch, Compiler *out,
                   Error *err);

/* Runs it once, to learn what it is and that it runs. */
bool compiler_identify(Arena *arena, const Config *config, Compiler *compiler, Error *err);

/* Fails if the program of a further stage is no longer the file that `identity` names. */
bool compiler_check_stages(Arena *arena, const Config *config, const Compiler *compiler,
                           Error *err);

/* Makes a new folder to run it in, with an empty `out`, and fills in the order's folder and limits.
 * The caller removes `*path`, even on failure. */
bool compiler_prepare(Arena *arena, const Config *config, const Compiler *compiler,
                      SandboxOrder *order, const char **path, Error *err);
