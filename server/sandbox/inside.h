/* What the sandbox's processes share. Only this folder includes it. */
#pragma once
#include "server/sandbox/sandbox.h"

#include <linux/filter.h>

/* Fixed when the launcher starts. */
typedef struct {
    int program;
    const char *folder;
    TextList readable; /* the system's libraries and the operator's, as far as they exist */
    uid_t user;
    gid_t group;
    struct sock_fprog filter;
} Policy;

/* From the daemon to the launcher, with three descriptors. */
typedef struct {
    SandboxOrder order;
    bool layers[LAYER_COUNT];
    bool probe; /* instead of running the program, see that the layers bite */
} Launch;

enum { CHANNEL_CONTROL, CHANNEL_OUTPUT, CHANNEL_ERRORS, CHANNEL_COUNT };

/* From the keeper to the daemon, over the control channel. */
typedef struct {
    SandboxExit exit;
    Error error; /* set if the child never ran */
} Verdict;

/* Both lie in the sandbox's folder. Anyone may read the canary, unless a file barrier works. */
#define CANARY_NAME "canary"
#define NEW_ROOT_NAME "root"

/* Forks the launcher, and gives the daemon's end of its socket. */
bool launcher_start(Policy *policy, pid_t *process, int *socket, Error *err);
bool launcher_send(int socket, const Launch *launch, const int channels[CHANNEL_COUNT], Error *err);

_Noreturn void keeper_main(const Policy *policy, const Launch *launch,
                           const int channels[CHANNEL_COUNT]);

/* Confines the calling process, then runs the program. If that fails it writes an Error to
 * `report`, a pipe that only the keeper reads. */
_Noreturn void child_main(const Policy *policy, const Launch *launch,
                          const int channels[CHANNEL_COUNT], int report);

bool filter_compile(Arena *arena, struct sock_fprog *out, Error *err);

/* The file barriers. Each is called in the child's folder. */
bool landlock_confine(const Policy *policy, const SandboxOrder *order, Error *err);
bool mounts_confine(const Policy *policy, const SandboxOrder *order, Error *err);
