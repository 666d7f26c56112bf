#include "server/sandbox/inside.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

enum { ORDERS_DESCRIPTOR = 3, PROGRAM_DESCRIPTOR = 4 };

typedef struct {
    struct iovec body;
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int[CHANNEL_COUNT]))];
    struct msghdr header;
} Message;

static void frame(Message *message, Launch *launch)
{
    *message = (Message){.body = {launch, sizeof *launch},
                         .header = {.msg_iov = &message->body,
                                    .msg_iovlen = 1,
                                    .msg_control = message->control,
                                    .msg_controllen = sizeof message->control}};
}

bool launcher_send(int socket, const Launch *launch, const int channels[CHANNEL_COUNT], Error *err)
{
    Message message;
    frame(&message, (Launch *)launch);
    struct cmsghdr *rights = CMSG_FIRSTHDR(&message.header);
    rights->cmsg_level = SOL_SOCKET;
    rights->cmsg_type = SCM_RIGHTS;
    rights->cmsg_len = CMSG_LEN(sizeof(int[CHANNEL_COUNT]));
    memcpy(CMSG_DATA(rights), channels, sizeof(int[CHANNEL_COUNT]));
    return sendmsg(socket, &message.header, MSG_NOSIGNAL) >= 0
           || error_from_errno(err, "cannot reach the sandbox's launcher");
}

bool receive_last(int socket, void *message, size_t size)
{
    ssize_t got = recv(socket, message, size, 0);
    if (got < 0 && errno == ECONNRESET) /* told once, ahead of what is queued */
        got = recv(socket, message, size, 0);
    return got == (ssize_t)size;
}

/* False once the daemon is gone. */
static bool receive(Launch *launch, int channels[CHANNEL_COUNT])
{
    Message message;
    frame(&message, launch);
    if (recvmsg(ORDERS_DESCRIPTOR, &message.header, MSG_CMSG_CLOEXEC) != sizeof *launch)
        return false;
    struct cmsghdr *rights = CMSG_FIRSTHDR(&message.header);
    if (!rights || (message.header.msg_flags & MSG_CTRUNC))
        return false;
    memcpy(channels, CMSG_DATA(rights), sizeof(int[CHANNEL_COUNT]));
    return true;
}

/* Keeps the two descriptors, and lets go of all else that the daemon had or inherited. */
static bool shed_descriptors(int orders, int program)
{
    orders = fcntl(orders, F_DUPFD, PROGRAM_DESCRIPTOR + 1);
    program = fcntl(program, F_DUPFD, PROGRAM_DESCRIPTOR + 1);
    int nothing = open("/dev/null", O_RDWR);
    for (int standard = 0; standard <= STDERR_FILENO; standard++)
        if (dup2(nothing, standard) < 0)
            return false;
    if (dup3(orders, ORDERS_DESCRIPTOR, O_CLOEXEC) < 0
        || dup3(program, PROGRAM_DESCRIPTOR, O_CLOEXEC) < 0)
        return false;
    closefrom(PROGRAM_DESCRIPTOR + 1);
    return true;
}

static _Noreturn void launcher_main(Policy *policy, int orders)
{
    if (!shed_descriptors(orders, policy->program))
        _exit(ERROR_SERVER);
    policy->program = PROGRAM_DESCRIPTOR;
    prctl(PR_SET_NAME, "kilnd-sandbox");
    setsid();                 /* Ctrl-C is for the daemon, which drains */
    signal(SIGCHLD, SIG_IGN); /* keepers report to the daemon, so nobody waits for them */

    Launch launch;
    int channels[CHANNEL_COUNT];
    while (receive(&launch, channels)) {
        if (fork() == 0) {
            close(ORDERS_DESCRIPTOR);
            keeper_main(policy, &launch, channels);
        }
        for (int i = 0; i < CHANNEL_COUNT; i++)
            close(channels[i]);
    }
    _exit(0);
}

bool launcher_start(Policy *policy, pid_t *process, int *socket, Error *err)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return error_from_errno(err, "cannot make the launcher's socket");
    *process = fork();
    if (*process == 0)
        launcher_main(policy, ends[1]);
    bool ok = *process > 0 || error_from_errno(err, "cannot start the sandbox's launcher");
    close(ends[1]);
    *socket = ends[0];
    return ok;
}
