/* The daemon's side of one keeper and its child. */
#include "server/sandbox/inside.h"

#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

static void close_all(const int descriptors[CHANNEL_COUNT])
{
    for (int i = 0; i < CHANNEL_COUNT; i++)
        if (descriptors[i] >= 0)
            close(descriptors[i]);
}

static bool open_channels(int ours[CHANNEL_COUNT], int theirs[CHANNEL_COUNT], Error *err)
{
    for (int i = 0; i < CHANNEL_COUNT; i++) {
        int ends[2];
        if (i == CHANNEL_CONTROL ? socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends)
                                 : pipe2(ends, O_CLOEXEC))
            return error_from_errno(err, "cannot make a child's channels");
        ours[i] = ends[0];
        theirs[i] = ends[1];
    }
    return true;
}

static bool tell_keeper(int keeper, bool paused)
{
    return send(keeper, &paused, sizeof paused, MSG_NOSIGNAL | MSG_DONTWAIT) >= 0;
}

void sandbox_pause(SandboxControl *control, bool paused)
{
    pthread_mutex_lock(&control->mutex);
    if (paused != control->paused && (control->keeper < 0 || tell_keeper(control->keeper, paused)))
        control->paused = paused;
    pthread_mutex_unlock(&control->mutex);
}

bool sandbox_use(SandboxControl *control, SandboxUse *out)
{
    pthread_mutex_lock(&control->mutex);
    bool runs = control->keeper >= 0;
    *out = runs ? control->use : (SandboxUse){0};
    pthread_mutex_unlock(&control->mutex);
    return runs;
}

/* With a keeper that has its order, or with -1 before that keeper's socket is closed. */
static void connect_control(SandboxControl *control, int keeper)
{
    pthread_mutex_lock(&control->mutex);
    assert((control->keeper < 0) != (keeper < 0)); /* it serves one child at a time */
    control->keeper = keeper;
    control->use = (SandboxUse){.cores = 1};
    if (keeper >= 0 && control->paused)
        control->paused = tell_keeper(keeper, true);
    pthread_mutex_unlock(&control->mutex);
}

/* One child's run, as the daemon hears of it. */
typedef struct {
    const SandboxObserver *observer;
    SandboxControl *control;
    bool wanted; /* by the observer, still */
    Verdict verdict;
    char errors[sizeof(SandboxExit){0}.errors];
} Run;

/* These two return whether more may come. */
static bool hear_keeper(Run *run, int keeper)
{
    union {
        SandboxUse use;
        Verdict verdict;
    } message;
    static_assert(sizeof message.use != sizeof message.verdict, "their sizes tell them apart");
    ssize_t got = recv(keeper, &message, sizeof message, 0);
    if (got == sizeof message.verdict)
        run->verdict = message.verdict;
    if (got != sizeof message.use)
        return got < 0 && errno == ECONNRESET; /* told once, ahead of what is queued */
    pthread_mutex_lock(&run->control->mutex);
    run->control->use = message.use;
    pthread_mutex_unlock(&run->control->mutex);
    if (run->wanted && run->observer->progress)
        run->wanted = run->observer->progress(run->observer->context, &message.use);
    return true;
}

static bool hear_child(Run *run, int pipe, bool is_errors)
{
    uint8_t data[64 << 10];
    ssize_t got = read(pipe, data, sizeof data);
    size_t used = strlen(run->errors);
    if (got > 0 && is_errors)
        snprintf(run->errors + used, sizeof run->errors - used, "%.*s", (int)got,
                 (const char *)data);
    else if (got > 0 && run->wanted)
        run->wanted = run->observer->output(run->observer->context, data, (size_t)got);
    return got > 0;
}

/* Reads every channel to its end. */
static void follow(Run *run, const int channels[CHANNEL_COUNT])
{
    struct pollfd waits[] = {[CHANNEL_CONTROL] = {channels[CHANNEL_CONTROL], POLLIN},
                             [CHANNEL_OUTPUT] = {channels[CHANNEL_OUTPUT], POLLIN},
                             [CHANNEL_ERRORS] = {channels[CHANNEL_ERRORS], POLLIN},
                             {run->observer->stops[0], POLLIN},
                             {run->observer->stops[1], POLLIN}};
    for (int open_count = CHANNEL_COUNT; open_count;) {
        if (poll(waits, run->wanted ? COUNT_OF(waits) : CHANNEL_COUNT, -1) < 0)
            continue;
        for (int i = 0; i < CHANNEL_COUNT; i++) {
            if (!waits[i].revents
                || (i == CHANNEL_CONTROL ? hear_keeper(run, channels[i])
                                         : hear_child(run, channels[i], i == CHANNEL_ERRORS)))
                continue;
            waits[i].fd = -1;
            open_count--;
        }
        run->wanted =
            run->wanted && !waits[CHANNEL_COUNT].revents && !waits[CHANNEL_COUNT + 1].revents;
        if (!run->wanted)
            shutdown(channels[CHANNEL_CONTROL], SHUT_WR);
    }
}

bool cell_open(int launcher, const Launch *launch, Cell *out, Error *err)
{
    int theirs[CHANNEL_COUNT] = {-1, -1, -1};
    *out = (Cell){{-1, -1, -1}};
    bool ok =
        open_channels(out->channels, theirs, err) && launcher_send(launcher, launch, theirs, err);
    close_all(theirs);
    if (!ok)
        cell_close(out);
    return ok;
}

void cell_close(const Cell *cell)
{
    close_all(cell->channels);
}

bool cell_is_dead(const Cell *cell)
{
    return poll(&(struct pollfd){cell->channels[CHANNEL_CONTROL], POLLIN}, 1, 0) > 0;
}

bool cell_run(const Cell *cell, const SandboxOrder *order, const SandboxObserver *observer,
              SandboxExit *out, Error *err)
{
    SandboxControl unwatched = SANDBOX_CONTROL;
    Run run = {observer, observer->control ? observer->control : &unwatched, .wanted = true};
    error_set(&run.verdict.error, ERROR_SERVER, "system", "a child's keeper gave no report");
    /* If the keeper is gone already, its verdict says why. */
    int keeper = cell->channels[CHANNEL_CONTROL];
    if (send(keeper, order, sizeof *order, MSG_NOSIGNAL) < 0)
        shutdown(keeper, SHUT_WR);
    connect_control(run.control, keeper);
    follow(&run, cell->channels);
    connect_control(run.control, -1);
    cell_close(cell);
    *out = run.verdict.exit;
    out->stopped = !run.wanted;
    memcpy(out->errors, run.errors, sizeof run.errors);
    if (run.verdict.error.kind)
        *err = run.verdict.error;
    return !run.verdict.error.kind;
}
