/* The daemon's side of one keeper and its child. */
#include "server/sandbox/inside.h"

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

/* Reads both pipes to their end, which comes when the keeper has reported. Returns whether the
 * observer still wanted the child by then. */
static bool follow(const int channels[CHANNEL_COUNT], const SandboxObserver *observer, char *errors,
                   size_t errors_room)
{
    struct pollfd waits[] = {{channels[CHANNEL_OUTPUT], POLLIN},
                             {channels[CHANNEL_ERRORS], POLLIN},
                             {observer->stops[0], POLLIN},
                             {observer->stops[1], POLLIN}};
    bool wanted = true;
    while (waits[0].fd >= 0 || waits[1].fd >= 0) {
        if (poll(waits, wanted ? COUNT_OF(waits) : 2, -1) < 0)
            continue;
        for (int i = 0; i < 2; i++) {
            if (!waits[i].revents)
                continue;
            uint8_t data[64 << 10];
            ssize_t got = read(waits[i].fd, data, sizeof data);
            size_t used = strlen(errors);
            if (got <= 0)
                waits[i].fd = -1;
            else if (i == 1)
                snprintf(errors + used, errors_room - used, "%.*s", (int)got, (const char *)data);
            else if (wanted)
                wanted = observer->output(observer->context, data, (size_t)got);
        }
        wanted = wanted && !waits[2].revents && !waits[3].revents;
        if (!wanted)
            shutdown(channels[CHANNEL_CONTROL], SHUT_WR);
    }
    return wanted;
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
    /* If the keeper is gone already, its verdict says why. */
    int control = cell->channels[CHANNEL_CONTROL];
    if (send(control, order, sizeof *order, MSG_NOSIGNAL) < 0)
        shutdown(control, SHUT_WR);
    Verdict verdict = {0};
    char errors[sizeof out->errors] = "";
    bool stopped = !follow(cell->channels, observer, errors, sizeof errors);
    if (!receive_last(control, &verdict, sizeof verdict))
        error_set(&verdict.error, ERROR_SERVER, "system", "a child's keeper gave no report");
    cell_close(cell);
    *out = verdict.exit;
    out->stopped = stopped;
    memcpy(out->errors, errors, sizeof errors);
    if (verdict.error.kind)
        *err = verdict.error;
    return !verdict.error.kind;
}
