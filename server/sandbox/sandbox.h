/* Runs the compiler confined. docs/security.md says what that stops.
 *
 * An upload may take over the compiler that reads it. So each task is a process of its own, the
 * child, which can only read its inputs, write its `out` folder and print. Nothing that it says
 * about itself is believed: another process, its keeper, measures it from outside.
 *
 *     daemon ── forks once ─→ launcher ── forks for each task ─→ keeper ── forks ─→ child
 *       │ ↑                                                       ↑ │                 │
 *       │ └───────────── use, ten times a second; the verdict ────│─┘                 │
 *       ├─────────────── the order; pause, resume; hang up ───────┘                   │
 *       └←────────────── standard output and error ───────────────────────────────────┘
 *
 * The launcher is forked before the daemon has a thread or a secret, so its descendants hold
 * neither. A keeper gives up root, starts the child, pauses it when told, ends it at a limit, and
 * reports why it ended. The keeper also ends the child when the daemon's socket closes, and the
 * kernel does if the keeper dies: so no child outlives the daemon.
 *
 * A child confines itself in layers before it runs the program. Each layer is tried when the
 * sandbox opens, and those that work are used. Limits are enforced by the keeper, which can name
 * the one that was passed. Resource limits, and a cgroup if we were given one, bound what a child
 * can take between two of the keeper's measurements.
 *
 * Two forks and new namespaces take as long as a small task, so a few keepers and children are
 * started ahead of their orders. Each still serves just one. */
#pragma once
#include "base/arena.h"

#include <pthread.h>
#include <sys/types.h>

typedef struct Sandbox Sandbox;

typedef enum {
    LAYER_SECCOMP,
    LAYER_LANDLOCK,
    LAYER_NAMESPACES, /* user, PID, network and IPC */
    LAYER_MOUNTS,     /* a private root, in place of Landlock */
    LAYER_CGROUP,     /* hard limits on memory and threads, and equal shares of the CPU */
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
    int64_t memory_bytes, disk_bytes, wall_ms, cpu_ms, threads; /* pauses are not wall time */
} SandboxLimits;

/* The most CPU time that a child can have, under the resource limit that we were started with. */
int64_t sandbox_most_cpu_ms(void);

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
    BREACH_HOST_MEMORY, /* within its own limit, but the kernel killed it for want of memory */
} Breach;

typedef struct {
    int exit_code, signal; /* `signal` is 0 if it exited */
    Breach breach;
    bool stopped; /* by its observer */
    int64_t wall_ms, cpu_ms, peak_rss_kb;
    char errors[1024]; /* the start of its standard error */
} SandboxExit;

/* What a running child has used, by its keeper's last report. */
typedef struct {
    int64_t cpu_ms, memory_bytes;
    int64_t cores; /* how many it could keep busy now */
} SandboxUse;

/* Lets other threads pause a child and see its use. Start one as SANDBOX_CONTROL. */
typedef struct {
    pthread_mutex_t mutex;
    int keeper; /* a socket while a child runs, else -1 */
    bool paused;
    SandboxUse use;
} SandboxControl;

#define SANDBOX_CONTROL ((SandboxControl){PTHREAD_MUTEX_INITIALIZER, .keeper = -1})

/* Never waits. It also holds for a child that starts later. */
void sandbox_pause(SandboxControl *control, bool paused);

/* False while no child runs. All is zero until the first report, but for one core. */
bool sandbox_use(SandboxControl *control, SandboxUse *out);

/* Either ends the child by returning false. */
typedef bool SandboxOutput(void *context, const uint8_t *data, size_t size);
typedef bool SandboxProgress(void *context, const SandboxUse *use);

typedef struct {
    SandboxOutput *output; /* gets standard output as it comes */
    void *context;
    int stops[2];              /* the child is ended when either turns readable; -1 for none */
    SandboxProgress *progress; /* gets each report; may be NULL */
    SandboxControl *control;   /* may be NULL */
} SandboxObserver;

/* Starts children ahead of their orders, without waiting for them. For when there is no work. */
void sandbox_stock_up(Sandbox *sandbox);

/* Returns once the child is gone. Fails only if it could not be run. Safe from any thread. */
bool sandbox_run(Sandbox *sandbox, const SandboxOrder *order, const SandboxObserver *observer,
                 SandboxExit *out, Error *err);
