#include "base/file.h"
#include "server/sandbox/inside.h"
#include "storage/clock.h"

#include <fcntl.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

enum { MOST_OPEN_FILES = 128, STACK_BYTES = 8 << 20, NICENESS = 10 };

static bool die_with_keeper(int keeper, Error *err)
{
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0)
        return error_from_errno(err, "cannot ask for the parent-death signal");
    /* If the keeper died before that call, its socket has hung up. */
    struct pollfd socket = {.fd = keeper};
    return poll(&socket, 1, 0) == 0 || error_set(err, ERROR_SERVER, "system", "the keeper is gone");
}

/* A supervisor may send its stop signal to all our processes. That is for the daemon, which drains.
 */
static bool connect_streams(const int channels[CHANNEL_COUNT], Error *err)
{
    sigset_t blocked;
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGTERM);
    sigaddset(&blocked, SIGINT);
    return (dup2(channels[CHANNEL_OUTPUT], STDOUT_FILENO) >= 0
            && dup2(channels[CHANNEL_ERRORS], STDERR_FILENO) >= 0
            && sigprocmask(SIG_SETMASK, &blocked, NULL) == 0)
           || error_from_errno(err, "cannot connect the child's output");
}

/* To the same ids, which are not root's: so starting the program drops every capability. */
static bool map_ids(const Policy *policy, Error *err)
{
    char users[64], groups[64];
    snprintf(users, sizeof users, "%u %u 1", policy->user, policy->user);
    snprintf(groups, sizeof groups, "%u %u 1", policy->group, policy->group);
    return kernel_write(AT_FDCWD, "/proc/self/setgroups", "deny", err)
           && kernel_write(AT_FDCWD, "/proc/self/uid_map", users, err)
           && kernel_write(AT_FDCWD, "/proc/self/gid_map", groups, err);
}

static bool lower_limit(int resource, int64_t most, Error *err)
{
    struct rlimit limit;
    getrlimit(resource, &limit);
    if ((rlim_t)most < limit.rlim_max)
        limit.rlim_max = (rlim_t)most;
    limit.rlim_cur = limit.rlim_max;
    return setrlimit(resource, &limit) == 0 || error_from_errno(err, "cannot set a limit");
}

int64_t sandbox_most_cpu_ms(void)
{
    struct rlimit limit;
    getrlimit(RLIMIT_CPU, &limit);
    return limit.rlim_max < INT64_MAX / SECOND_MS ? (int64_t)limit.rlim_max * SECOND_MS : INT64_MAX;
}

/* Well behind the limit, because the kernel only samples the time. */
int64_t child_cpu_backstop_s(const SandboxLimits *limits)
{
    int64_t wanted = limits->cpu_ms / SECOND_MS * 5 / 4 + 2,
            most = sandbox_most_cpu_ms() / SECOND_MS;
    return wanted < most ? wanted : most;
}

/* The daemon comes first for the CPU, and a task goes first when memory runs out. A host may
 * forbid either, which costs no safety. */
static void yield_to_daemon(void)
{
    setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + NICENESS);
    kernel_write(AT_FDCWD, "/proc/self/oom_score_adj", "1000", &(Error){0});
}

/* The keeper enforces the real limits, and can say which was hit. These stand just behind them, and
 * bound what a child can take between two of its looks. */
static bool set_backstops(const SandboxLimits *limits, Error *err)
{
    return lower_limit(RLIMIT_DATA, 2 * limits->memory_bytes + limits->threads * STACK_BYTES, err)
           && lower_limit(RLIMIT_STACK, STACK_BYTES, err)
           && lower_limit(RLIMIT_CPU, child_cpu_backstop_s(limits), err)
           && lower_limit(RLIMIT_FSIZE, limits->disk_bytes + 1, err)
           && lower_limit(RLIMIT_NOFILE, MOST_OPEN_FILES, err) && lower_limit(RLIMIT_CORE, 0, err);
}

static bool forbid_privileges(Error *err)
{
    return (prctl(PR_CAP_AMBIENT, PR_CAP_AMBIENT_CLEAR_ALL, 0, 0, 0) == 0
            && prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0)
           || error_from_errno(err, "cannot give up privileges");
}

static bool load_filter(const Policy *policy, Error *err)
{
    return prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &policy->filter) == 0
           || error_from_errno(err, "cannot load a seccomp filter");
}

static bool await_order(int keeper, SandboxOrder *order, Error *err)
{
    return (read(keeper, order, sizeof *order) == sizeof *order && chdir(order->folder) == 0)
           || error_from_errno(err, "cannot enter a task's folder");
}

static bool confine(const Policy *policy, const bool *layers, const SandboxOrder *order, Error *err)
{
    return (!layers[LAYER_MOUNTS] || mounts_confine(policy, order, err)) && forbid_privileges(err)
           && (!layers[LAYER_LANDLOCK] || landlock_confine(policy, order, err))
           && set_backstops(&order->limits, err)
           && (!layers[LAYER_SECCOMP] || load_filter(policy, err));
}

static bool layers_bite(const bool *layers, Error *err)
{
    bool has_barrier = layers[LAYER_LANDLOCK] || layers[LAYER_MOUNTS];
    if ((layers[LAYER_SECCOMP] && socket(AF_UNIX, SOCK_STREAM, 0) >= 0)
        || (has_barrier && open("../" CANARY_NAME, O_RDONLY) >= 0)
        || (layers[LAYER_NAMESPACES] && getpid() != 1))
        return error_set(err, ERROR_SERVER, "system",
                         "the kernel accepts it, but it has no effect");
    return true;
}

static void run_program(const Policy *policy, const SandboxOrder *order, Error *err)
{
    char *words[SANDBOX_MOST_WORDS + 1] = {0}, *no_environment[] = {NULL};
    for (size_t i = 0; i < SANDBOX_MOST_WORDS && *order->words[i]; i++)
        words[i] = (char *)order->words[i];
    fexecve(policy->program, words, no_environment);
    error_from_errno(err, "cannot run the compiler as user %u", policy->user);
}

void child_main(const Policy *policy, const Launch *launch, const int channels[CHANNEL_COUNT],
                int keeper)
{
    Error err;
    SandboxOrder order;
    yield_to_daemon();
    if (die_with_keeper(keeper, &err) && connect_streams(channels, &err)
        && (!launch->layers[LAYER_NAMESPACES] || map_ids(policy, &err))
        && await_order(keeper, &order, &err) && confine(policy, launch->layers, &order, &err)) {
        if (!launch->probe)
            run_program(policy, &order, &err);
        else if (layers_bite(launch->layers, &err))
            _exit(0);
    }
    file_write_all(keeper, (Bytes){(const uint8_t *)&err, sizeof err});
    _exit(ERROR_SERVER);
}
