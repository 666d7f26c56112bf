#include "server/sandbox/inside.h"
#include "storage/clock.h"

#include <grp.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LOOK_EVERY_MS = 20, LOOKS_PER_FOLDER_LOOK = 10 };

typedef struct {
    pid_t child;
    int ended;   /* readable once the child has */
    int socket;  /* to the child, until the program starts */
    int control; /* to the daemon */
    Meter meter;
    SandboxOrder order;
    int64_t started_ms;
} Keeper;

/* Enters the sandbox's folder first, since the new user may not be able to reach it. */
static bool give_up_root(const Policy *policy, Error *err)
{
    if (chdir(policy->folder) != 0)
        return error_from_errno(err, "cannot enter %s", policy->folder);
    if (geteuid() != 0)
        return true;
    /* Changing user makes /proc/self root's, and the child must write its id maps there. */
    return (setgroups(0, NULL) == 0 && setgid(policy->group) == 0 && setuid(policy->user) == 0
            && prctl(PR_SET_DUMPABLE, 1) == 0)
           || error_from_errno(err, "cannot change from root to user %u", policy->user);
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

static Breach judge_folder(const SandboxLimits *limits)
{
    return judge(&(Use){.disk_bytes = meter_folder_bytes()}, limits);
}

/* Returns when the child has ended, the daemon has hung up, or a limit is passed. */
static Breach watch(const Keeper *keeper)
{
    struct pollfd waits[] = {{keeper->ended, POLLIN}, {keeper->control, POLLIN}};
    Breach breach = BREACH_NONE;
    for (int look = 1; !breach && poll(waits, COUNT_OF(waits), LOOK_EVERY_MS) <= 0; look++) {
        Use use = {.wall_ms = clock_steady_ms() - keeper->started_ms};
        meter_read(keeper->meter, &use);
        breach = judge(&use, &keeper->order.limits);
        if (!breach && look % LOOKS_PER_FOLDER_LOOK == 0)
            breach = judge_folder(&keeper->order.limits);
    }
    return breach;
}

static int64_t milliseconds(struct timeval time)
{
    return time.tv_sec * SECOND_MS + time.tv_usec / 1000;
}

static void reap(const Keeper *keeper, SandboxExit *exit)
{
    Use use = {0};
    meter_read(keeper->meter, &use); /* while there is a process to ask about */
    int status = 0;
    struct rusage usage = {0};
    kill(keeper->child, SIGKILL); /* harmless if it has ended */
    wait4(keeper->child, &status, 0, &usage);
    exit->exit_code = WIFEXITED(status) ? WEXITSTATUS(status) : 0;
    exit->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    exit->wall_ms = clock_steady_ms() - keeper->started_ms;
    exit->cpu_ms = use.cpu_ms = milliseconds(usage.ru_utime) + milliseconds(usage.ru_stime);
    exit->peak_rss_kb = usage.ru_maxrss;
    use.memory_bytes = exit->peak_rss_kb * 1024;
    /* How it died says little, least of all for a namespace's first process: judge what it used. */
    if (!exit->breach)
        exit->breach = judge(&use, &keeper->order.limits);
    if (!exit->breach)
        exit->breach = judge_folder(&keeper->order.limits);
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

static bool start_child(Keeper *keeper, const Policy *policy, const Launch *launch,
                        const int channels[CHANNEL_COUNT], Error *err)
{
    int ends[2];
    keeper->ended = open_end_signal();
    if (keeper->ended < 0 || socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return error_from_errno(err, "cannot watch a child");
    keeper->child = fork_into_namespaces(launch->layers);
    if (keeper->child < 0)
        return error_from_errno(err, "cannot start a process%s",
                                launch->layers[LAYER_NAMESPACES] ? " in new namespaces" : "");
    if (keeper->child == 0) {
        close(ends[0]);
        child_main(policy, launch, channels, ends[1]);
    }
    close(ends[1]);
    keeper->socket = ends[0];
    keeper->meter = meter_open(keeper->child);
    return true;
}

/* Fails if the daemon hangs up or the child ends first. */
static bool pass_on_order(Keeper *keeper, Error *err)
{
    struct pollfd waits[] = {{keeper->ended, POLLIN}, {keeper->control, POLLIN}};
    SandboxOrder *order = &keeper->order;
    while (poll(waits, COUNT_OF(waits), -1) < 0)
        continue;
    if (waits[0].revents || recv(keeper->control, order, sizeof *order, 0) != sizeof *order)
        return error_set(err, ERROR_SERVER, "system", "a child ended before it had work");
    keeper->started_ms = clock_steady_ms();
    return (chdir(order->folder) == 0
            && send(keeper->socket, order, sizeof *order, MSG_NOSIGNAL) >= 0)
           || error_from_errno(err, "cannot start a child in %s", order->folder);
}

static void keep(Keeper *keeper, Verdict *verdict)
{
    if (pass_on_order(keeper, &verdict->error)) {
        verdict->exit.breach = watch(keeper);
        reap(keeper, &verdict->exit);
    } else {
        kill(keeper->child, SIGKILL);
        waitpid(keeper->child, NULL, 0);
    }
    /* The socket closed when the program started, so only our own code can have written to it. */
    receive_last(keeper->socket, &verdict->error, sizeof verdict->error);
}

void keeper_main(const Policy *policy, const Launch *launch, const int channels[CHANNEL_COUNT])
{
    Keeper keeper = {.control = channels[CHANNEL_CONTROL]};
    Verdict verdict = {0};
    if (give_up_root(policy, &verdict.error)
        && start_child(&keeper, policy, launch, channels, &verdict.error))
        keep(&keeper, &verdict);
    send(channels[CHANNEL_CONTROL], &verdict, sizeof verdict, MSG_NOSIGNAL);
    /* Exiting would close them too, but only after unmapping all our libraries. */
    close(channels[CHANNEL_OUTPUT]);
    close(channels[CHANNEL_ERRORS]);
    _exit(0);
}
