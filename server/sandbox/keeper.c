#include "server/sandbox/inside.h"
#include "storage/clock.h"
#include "storage/disk.h"

#include <fcntl.h>
#include <grp.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    LOOK_EVERY_MS = 20,
    LOOKS_PER_DISK_LOOK = 10,
    ENTRY_BYTES = 4096, /* what even an empty file or folder counts for */
};

typedef struct {
    int64_t wall_ms, cpu_ms, memory_bytes, disk_bytes, threads;
} Use;

static bool enter_folder(const Policy *policy, const SandboxOrder *order, Error *err)
{
    if (chdir(policy->folder) != 0 || chdir(order->folder) != 0)
        return error_from_errno(err, "cannot enter %s", order->folder);
    if (geteuid() != 0)
        return true;
    /* Changing user makes /proc/self root's, and the child must write its id maps there. */
    return (chown("out", policy->user, policy->group) == 0 && setgroups(0, NULL) == 0
            && setgid(policy->group) == 0 && setuid(policy->user) == 0
            && prctl(PR_SET_DUMPABLE, 1) == 0)
           || error_from_errno(err, "cannot change from root to user %u", policy->user);
}

static bool add_entry(void *total, const DiskEntry *entry, Error *err)
{
    (void)err;
    *(int64_t *)total += entry->size > ENTRY_BYTES ? (int64_t)entry->size : ENTRY_BYTES;
    return true;
}

/* A folder that cannot be looked into could hide anything. */
static int64_t measure_disk(void)
{
    int64_t total = 0;
    Error unused;
    return disk_walk("out", add_entry, &total, &unused) ? total : INT64_MAX;
}

/* The fields are numbered as in proc_pid_stat(5). */
static void measure_process(pid_t child, Use *use)
{
    enum { STATE = 3, USER_TICKS = 14, SYSTEM_TICKS = 15, THREADS = 20, RESIDENT_PAGES = 24 };
    char path[32], text[1024] = "";
    snprintf(path, sizeof path, "/proc/%d/stat", child);
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return;
    char *at = read(file, text, sizeof text - 1) > 0 ? strrchr(text, ')') : NULL;
    close(file);
    int64_t fields[RESIDENT_PAGES + 1] = {0};
    for (int i = STATE; at && i <= RESIDENT_PAGES && (at = strchr(at + 1, ' ')); i++)
        fields[i] = strtoll(at, NULL, 10);
    use->cpu_ms = (fields[USER_TICKS] + fields[SYSTEM_TICKS]) * SECOND_MS / sysconf(_SC_CLK_TCK);
    use->threads = fields[THREADS];
    use->memory_bytes = fields[RESIDENT_PAGES] * sysconf(_SC_PAGESIZE);
}

static Breach judge(const Use *use, const SandboxLimits *limits)
{
    if (use->memory_bytes > limits->memory_bytes)
        return BREACH_MEMORY;
    if (use->disk_bytes > limits->disk_bytes)
        return BREACH_DISK;
    if (use->threads > limits->threads)
        return BREACH_THREADS;
    if (use->cpu_ms > limits->cpu_ms)
        return BREACH_CPU;
    return use->wall_ms > limits->wall_ms ? BREACH_TIME : BREACH_NONE;
}

/* Returns when the child has ended, the daemon has hung up, or a limit is passed. */
static Breach watch(pid_t child, int ended, int control, const SandboxLimits *limits,
                    int64_t started_ms)
{
    struct pollfd waits[] = {{ended, POLLIN}, {control, POLLIN}};
    Use use = {0};
    Breach breach = BREACH_NONE;
    for (int look = 1; !breach && poll(waits, COUNT_OF(waits), LOOK_EVERY_MS) <= 0; look++) {
        use.wall_ms = clock_steady_ms() - started_ms;
        measure_process(child, &use);
        if (look % LOOKS_PER_DISK_LOOK == 0)
            use.disk_bytes = measure_disk();
        breach = judge(&use, limits);
    }
    return breach;
}

static int64_t milliseconds(struct timeval time)
{
    return time.tv_sec * SECOND_MS + time.tv_usec / 1000;
}

static void reap(pid_t child, const SandboxLimits *limits, int64_t started_ms, SandboxExit *exit)
{
    int status = 0;
    struct rusage usage = {0};
    kill(child, SIGKILL); /* harmless if it has ended */
    wait4(child, &status, 0, &usage);
    exit->exit_code = WIFEXITED(status) ? WEXITSTATUS(status) : 0;
    exit->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    exit->wall_ms = clock_steady_ms() - started_ms;
    exit->cpu_ms = milliseconds(usage.ru_utime) + milliseconds(usage.ru_stime);
    exit->peak_rss_kb = usage.ru_maxrss;
    /* How it died says little, least of all for a namespace's first process: judge what it used. */
    if (!exit->breach)
        exit->breach = judge(&(Use){.cpu_ms = exit->cpu_ms,
                                    .memory_bytes = exit->peak_rss_kb * 1024,
                                    .disk_bytes = measure_disk()},
                             limits);
}

static pid_t fork_into_namespaces(const bool *layers)
{
    long flags = SIGCHLD;
    if (layers[LAYER_NAMESPACES])
        flags |= CLONE_NEWUSER | CLONE_NEWPID | CLONE_NEWNET | CLONE_NEWIPC;
    if (layers[LAYER_MOUNTS])
        flags |= CLONE_NEWNS;
    return (pid_t)syscall(SYS_clone, flags, NULL, NULL, NULL, NULL);
}

static int open_end_signal(void)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGCHLD);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    /* Undoes the launcher's SIG_IGN. A stopped child has not ended. */
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL, .sa_flags = SA_NOCLDSTOP}, NULL);
    return signalfd(-1, &signals, SFD_CLOEXEC);
}

static bool keep(const Policy *policy, const Launch *launch, const int channels[CHANNEL_COUNT],
                 SandboxExit *exit, Error *err)
{
    int ended = open_end_signal(), report[2];
    if (ended < 0 || pipe2(report, O_CLOEXEC) != 0)
        return error_from_errno(err, "cannot watch a child");
    int64_t started_ms = clock_steady_ms();
    pid_t child = fork_into_namespaces(launch->layers);
    if (child < 0)
        return error_from_errno(err, "cannot start a process%s",
                                launch->layers[LAYER_NAMESPACES] ? " in new namespaces" : "");
    if (child == 0) {
        close(report[0]);
        child_main(policy, launch, channels, report[1]);
    }
    close(report[1]);

    const SandboxLimits *limits = &launch->order.limits;
    exit->breach = watch(child, ended, channels[CHANNEL_CONTROL], limits, started_ms);
    reap(child, limits, started_ms, exit);
    /* The pipe closed when the program started, so only our own code can have written to it. */
    return read(report[0], err, sizeof *err) <= 0;
}

void keeper_main(const Policy *policy, const Launch *launch, const int channels[CHANNEL_COUNT])
{
    Verdict verdict = {0};
    if (enter_folder(policy, &launch->order, &verdict.error))
        keep(policy, launch, channels, &verdict.exit, &verdict.error);
    send(channels[CHANNEL_CONTROL], &verdict, sizeof verdict, MSG_NOSIGNAL);
    /* Exiting would close them too, but only after unmapping all our libraries. */
    close(channels[CHANNEL_OUTPUT]);
    close(channels[CHANNEL_ERRORS]);
    _exit(0);
}
