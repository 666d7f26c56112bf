/* What the sandbox's processes share. Only this folder includes it. */
#pragma once
#include "server/sandbox/sandbox.h"

#include <dirent.h>
#include <linux/filter.h>

/* Fixed when the launcher starts. */
typedef struct {
    int program;
    const char *folder;
    TextList readable; /* the system's libraries and the operator's, as far as they exist */
    uid_t user;
    gid_t group;
    struct sock_fprog filter;
    const char *cgroup; /* the folder of the one that we were given, or NULL */
} Policy;

/* From the daemon to the launcher, with three descriptors. When there is work a SandboxOrder
 * follows over the control channel, and then a bool for each change: whether to pause. */
typedef struct {
    bool layers[LAYER_COUNT];
    bool probe; /* instead of running the program, see that the layers bite */
} Launch;

enum { CHANNEL_CONTROL, CHANNEL_OUTPUT, CHANNEL_ERRORS, CHANNEL_COUNT };

/* The keeper's last message over the control channel. Each one before it is a SandboxUse. */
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

/* The daemon's ends of the channels to a keeper, whose child awaits one order. */
typedef struct {
    int channels[CHANNEL_COUNT];
} Cell;

/* Does not wait for the processes to start. */
bool cell_open(int launcher, const Launch *launch, Cell *out, Error *err);
void cell_close(const Cell *cell);
bool cell_is_dead(const Cell *cell);

/* As sandbox_run. Closes the cell. */
bool cell_run(const Cell *cell, const SandboxOrder *order, const SandboxObserver *observer,
              SandboxExit *out, Error *err);

/* Reads what a peer sent before it ended, even if it left a message of ours unread. */
bool receive_last(int socket, void *message, size_t size);

_Noreturn void keeper_main(const Policy *policy, const Launch *launch,
                           const int channels[CHANNEL_COUNT]);

/* Awaits its order on `keeper`, a socket, confines the calling process, then runs the program. If
 * that fails it answers with an Error. */
_Noreturn void child_main(const Policy *policy, const Launch *launch,
                          const int channels[CHANNEL_COUNT], int keeper);

/* The RLIMIT_CPU that a child gets. */
int64_t child_cpu_backstop_s(const SandboxLimits *limits);

/* What a child has used so far. */
typedef struct {
    int64_t wall_ms, cpu_ms, memory_bytes, disk_bytes, threads;
} Use;

/* A child's files under /proc, opened while it is still sure to be ours to read. */
typedef struct {
    int stat, io;
    DIR *threads;
} Meter;

Meter meter_open(pid_t child);

/* Fills in CPU time, memory and threads, and as disk all that the child has written. */
void meter_read(Meter meter, Use *use);

/* The child's threads that are on a core or waiting for one. */
int64_t meter_runnable_threads(Meter meter);

/* CPU time as RLIMIT_CPU counts it, by sampling at the timer's ticks. On a busy or virtual machine
 * this can run well ahead of the true time. */
int64_t meter_sampled_cpu_ms(pid_t child);

/* What the files in the child's `out` hold. */
int64_t meter_folder_bytes(void);

bool filter_compile(Arena *arena, struct sock_fprog *out, Error *err);

/* The file barriers. Each is called in the child's folder. */
bool landlock_confine(const Policy *policy, const SandboxOrder *order, Error *err);
bool mounts_confine(const Policy *policy, const SandboxOrder *order, Error *err);

/* Moves the daemon below its cgroup and sets `policy->cgroup`, if that is delegated to it alone.
 * Otherwise it changes nothing, and says why. */
bool cgroup_open(Arena *arena, Policy *policy, Error *err);
bool cgroup_add_launcher(const Policy *policy, pid_t launcher, Error *err);

/* Leaves the cgroup as it was found. The launcher must have ended. */
void cgroup_close(const char *path);

/* A child's own cgroup, which its keeper holds. */
typedef struct {
    int parent, folder;
    char name[32];
} TaskCgroup;

bool cgroup_add_child(const Policy *policy, pid_t child, TaskCgroup *out, Error *err);
bool cgroup_limit(const TaskCgroup *cgroup, const SandboxLimits *limits, Error *err);

/* The limit that the kernel has enforced, if any. */
Breach cgroup_breach(const TaskCgroup *cgroup);
void cgroup_remove(const TaskCgroup *cgroup);

/* The start of a file under /proc or /sys; empty if it cannot be read. */
typedef struct {
    char letters[8192];
} KernelText;

KernelText kernel_read(int folder, const char *path);
KernelText kernel_reread(int file);

/* What follows `label` at the start of a line; NULL or 0 if no line has it. */
const char *kernel_text_after(const KernelText *text, const char *label);
int64_t kernel_number_after(const KernelText *text, const char *label);

bool kernel_write(int folder, const char *path, const char *text, Error *err);
