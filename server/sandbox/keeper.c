/* The process that starts one child, measures it, pauses it, and says how it ended. */
#include "server/sandbox/host.h"
#include "server/sandbox/inside.h"
#include "storage/clock.h"

#include <assert.h>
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

enum { LOOK_EVERY_MS = 20, REPORT_EVERY_MS = 100, WALK_EVERY_MS = 200 };

typedef struct {
    pid_t child;
    int ended;   /* readable once the child has */
    int socket;  /* to the child, until the program starts */
    int control; /* to the daemon */
    Meter meter;
    TaskCgroup cgroup;
    bool has_cgroup;
    SandboxOrder order;
    int64_t oom_kills; /* the host's, when the child started */

    bool paused;
    int64_t wall_ms, counted_until_ms; /* the second is by the steady clock */
    Use reported;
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

/* The time for which the child has run, without its pauses. */
static int64_t count_wall_ms(Keeper *keeper)
{
    int64_t now_ms = clock_steady_ms();
    if (!keeper->paused)
        keeper->wall_ms += now_ms - keeper->counted_until_ms;
    keeper->counted_until_ms = now_ms;
    return keeper->wall_ms;
}

/* Counting runnable threads shows what a child wants on a crowded machine, and its CPU time shows
 * what it took between two counts. A daemon that is busy misses a report, and gets the next. */
static void report(Keeper *keeper, const Use *use)
{
    int64_t wall_ms = use->wall_ms - keeper->reported.wall_ms;
    assert(wall_ms > 0);
    int64_t taken = (use->cpu_ms - keeper->reported.cpu_ms + wall_ms / 2) / wall_ms;
    int64_t wanted = meter_runnable_threads(keeper->meter);
    SandboxUse message = {use->cpu_ms, use->memory_bytes, wanted > taken ? wanted : taken};
    send(keeper->control, &message, sizeof message, MSG_NOSIGNAL | MSG_DONTWAIT);
    keeper->reported = *use;
}

static Breach look(Keeper *keeper)
{
    int64_t last_ms = keeper->wall_ms;
    Use use = {.wall_ms = count_wall_ms(keeper)};
    meter_read(keeper->meter, &use);
    Breach breach = judge(&use, &keeper->order.limits);
    if (!breach && use.wall_ms / WALK_EVERY_MS > last_ms / WALK_EVERY_MS)
        breach = judge_folder(&keeper->order.limits);
    if (use.wall_ms - keeper->reported.wall_ms >= REPORT_EVERY_MS)
        report(keeper, &use);
    return breach;
}

/* False if the daemon has hung up. */
static bool obey(Keeper *keeper)
{
    bool paused;
    if (recv(keeper->control, &paused, sizeof paused, 0) != sizeof paused)
        return false;
    assert(keeper->child > 0); /* any other number would signal more than the child */
    count_wall_ms(keeper);
    keeper->paused = paused;
    kill(keeper->child, paused ? SIGSTOP : SIGCONT);
    return true;
}

/* Returns when the child has ended, the daemon has hung up, or a limit is passed. It looks before
 * it obeys, so that frequent pauses cannot keep it from looking. */
static Breach watch(Keeper *keeper)
{
    struct pollfd waits[] = {{keeper->ended, POLLIN}, {keeper->control, POLLIN}};
    for (;;) {
        if (poll(waits, COUNT_OF(waits), keeper->paused ? -1 : LOOK_EVERY_MS) < 0)
            continue;
        if (waits[0].revents)
            return BREACH_NONE;
        Breach breach = look(keeper);
        if (breach || (waits[1].revents && !obey(keeper)))
            return breach;
    }
}

static int64_t milliseconds(struct timeval time)
{
    return time.tv_sec * SECOND_MS + time.tv_usec / 1000;
}

/* Whether it was the kernel that ended the child, at one of the limits behind ours. The first
 * process of a namespace gets only SIGKILL, so the signal alone does not say which. */
static Breach judge_death(const Keeper *keeper, int signal, int64_t cpu_ms)
{
    Breach breach = keeper->has_cgroup ? cgroup_breach(&keeper->cgroup) : BREACH_NONE;
    if (breach)
        return breach;
    if (signal == SIGXFSZ)
        return BREACH_DISK;
    if (signal == SIGXCPU
        || (signal == SIGKILL && cpu_ms >= child_cpu_backstop_s(&keeper->order.limits) * SECOND_MS))
        return BREACH_CPU;
    return signal == SIGKILL && !keeper->has_cgroup && host_oom_kills() > keeper->oom_kills
               ? BREACH_HOST_MEMORY
               : BREACH_NONE;
}

static void reap(Keeper *keeper, SandboxExit *exit)
{
    Use use = {0};
    meter_read(keeper->meter, &use); /* these two while there is a process to ask about */
    int64_t sampled_ms = meter_sampled_cpu_ms(keeper->child);
    int status = 0;
    struct rusage usage = {0};
    kill(keeper->child, SIGKILL); /* harmless if it has ended */
    wait4(keeper->child, &status, 0, &usage);
    exit->exit_code = WIFEXITED(status) ? WEXITSTATUS(status) : 0;
    exit->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    exit->wall_ms = count_wall_ms(keeper);
    exit->cpu_ms = use.cpu_ms = milliseconds(usage.ru_utime) + milliseconds(usage.ru_stime);
    exit->peak_rss_kb = usage.ru_maxrss;
    use.memory_bytes = exit->peak_rss_kb * 1024;
    if (!exit->breach)
        exit->breach = judge(&use, &keeper->order.limits);
    if (!exit->breach)
        exit->breach =
            judge_death(keeper, exit->signal, sampled_ms > use.cpu_ms ? sampled_ms : use.cpu_ms);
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
    keeper->counted_until_ms = clock_steady_ms();
    if (keeper->has_cgroup && !cgroup_limit(&keeper->cgroup, &order->limits, err))
        return false;
    return (chdir(order->folder) == 0
            && send(keeper->socket, order, sizeof *order, MSG_NOSIGNAL) >= 0)
           || error_from_errno(err, "cannot start a child in %s", order->folder);
}

static void keep(Keeper *keeper, const Policy *policy, Verdict *verdict)
{
    if ((!keeper->has_cgroup
         || cgroup_add_child(policy, keeper->child, &keeper->cgroup, &verdict->error))
        && pass_on_order(keeper, &verdict->error)) {
        keeper->oom_kills = host_oom_kills();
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
    Keeper keeper = {.control = channels[CHANNEL_CONTROL],
                     .cgroup = {-1, -1},
                     .has_cgroup = launch->layers[LAYER_CGROUP]};
    Verdict verdict = {0};
    if (give_up_root(policy, &verdict.error)
        && start_child(&keeper, policy, launch, channels, &verdict.error))
        keep(&keeper, policy, &verdict);
    send(channels[CHANNEL_CONTROL], &verdict, sizeof verdict, MSG_NOSIGNAL);
    /* Exiting would close them too, but only after unmapping all our libraries. */
    close(channels[CHANNEL_OUTPUT]);
    close(channels[CHANNEL_ERRORS]);
    if (keeper.has_cgroup)
        cgroup_remove(&keeper.cgroup);
    _exit(0);
}
