/* Runs the compiler confined. docs/security.md says what that stops.
 *
 *     daemon ── launcher ── keeper ── child
 *
 * The launcher is forked before the daemon has a thread or a secret. For each order it forks a
 * keeper, which gives up root, starts the child, measures it, ends it at a limit, and reports. The
 * keeper also ends the child when the daemon's socket closes, and the kernel does if the keeper
 * dies: so no child outlives the daemon.
 *
 * Two forks and new namespaces take as long as a small task, so a few keepers and children are
 * started ahead of their orders. Each still serves just one. */
#pragma once
#include "base/arena.h"

#include <sys/types.h>

typedef struct Sandbox Sandbox;

typedef enum {
    LAYER_SECCOMP,
    LAYER_LANDLOCK,
    LAYER_NAMESPACES, /* user, PID, network and IPC */
    LAYER_MOUNTS,     /* a private root, in place of Landlock */
    LAYER_COUNT,
} Layer;

typedef struct {
    const char *program;
    const char *folder; /* holds the children's folders; absolute */
    TextList libraries; /* folders that a child may read, beside the system's */
    const char *user;   /* whom a child becomes if we are root */
} SandboxSetup;

/* Starts the launcher and tries every layer. Call it while the process has one thread. */
bool sandbox_open(const SandboxSetup *setup, Sandbox **out, Error *err);
void sandbox_close(Sandbox *sandbox);

const char *sandbox_layer_name(Layer layer);

/* Why this host does not give a layer; NULL if it does. */
const char *sandbox_layer_fault(const Sandbox *sandbox, Layer layer);
bool sandbox_uses(const Sandbox *sandbox, Layer layer);

/* The program stays open, so replacing its file changes nothing until a restart. */
int sandbox_program(const Sandbox *sandbox);

/* Hangs up when the launcher has died, after which nothing can be started. */
int sandbox_lifeline(const Sandbox *sandbox);

typedef struct {
    int64_t memory_bytes, disk_bytes, wall_ms, cpu_ms, threads;
} SandboxLimits;

enum { SANDBOX_MOST_WORDS = 6, SANDBOX_MOST_SHARES = 3, SANDBOX_WORD_BYTES = 72 };

/* Names are of folders in the sandbox's own. Unused entries are empty. */
typedef struct {
    char words[SANDBOX_MOST_WORDS][SANDBOX_WORD_BYTES]; /* argv */
    char folder[SANDBOX_WORD_BYTES]; /* where it runs: readable, and its `out` writable */
    char shares[SANDBOX_MOST_SHARES][SANDBOX_WORD_BYTES]; /* also readable */
    SandboxLimits limits;
} SandboxOrder;

typedef enum {
    BREACH_NONE,
    BREACH_TIME,
    BREACH_CPU,
    BREACH_MEMORY,
    BREACH_DISK,
    BREACH_THREADS,
} Breach;

typedef struct {
    int exit_code, signal; /* `signal` is 0 if it exited */
    Breach breach;
    bool stopped; /* by its observer */
    int64_t wall_ms, cpu_ms, peak_rss_kb;
    char errors[1024]; /* the start of its standard error */
} SandboxExit;

/* Returning false ends the child. */
typedef bool SandboxOutput(void *context, const uint8_t *data, size_t size);

typedef struct {
    SandboxOutput *output; /* gets standard output as it comes */
    void *context;
    int stops[2]; /* the child is ended when either turns readable; -1 for none */
} SandboxObserver;

/* Starts children ahead of their orders, without waiting for them. For when there is no work. */
void sandbox_stock_up(Sandbox *sandbox);

/* Returns once the child is gone. Fails only if it could not be run. Safe from any thread. */
bool sandbox_run(Sandbox *sandbox, const SandboxOrder *order, const SandboxObserver *observer,
                 SandboxExit *out, Error *err);
