#include "base/file.h"
#include "server/sandbox/inside.h"
#include "storage/disk.h"

#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *const SYSTEM_LIBRARIES[] = {"/lib",       "/lib64",         "/usr/lib",
                                               "/usr/lib64", "/usr/local/lib", "/etc/ld.so.cache"};

struct Sandbox {
    Arena arena;
    Policy policy;
    pid_t launcher;
    int socket;
    const char *faults[LAYER_COUNT];
    bool layers[LAYER_COUNT]; /* in use */
};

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

static bool launch(Sandbox *sandbox, const Launch *wanted, const SandboxObserver *observer,
                   SandboxExit *out, Error *err)
{
    int ours[CHANNEL_COUNT] = {-1, -1, -1}, theirs[CHANNEL_COUNT] = {-1, -1, -1};
    bool ok =
        open_channels(ours, theirs, err) && launcher_send(sandbox->socket, wanted, theirs, err);
    close_all(theirs);

    Verdict verdict = {0};
    char errors[sizeof out->errors] = "";
    bool stopped = ok && !follow(ours, observer, errors, sizeof errors);
    if (ok && recv(ours[CHANNEL_CONTROL], &verdict, sizeof verdict, 0) != sizeof verdict)
        error_set(&verdict.error, ERROR_SERVER, "system", "a child's keeper gave no report");
    close_all(ours);
    *out = verdict.exit;
    out->stopped = stopped;
    memcpy(out->errors, errors, sizeof errors);
    if (verdict.error.kind)
        *err = verdict.error;
    return ok && !verdict.error.kind;
}

bool sandbox_run(Sandbox *sandbox, const SandboxOrder *order, const SandboxObserver *observer,
                 SandboxExit *out, Error *err)
{
    Launch wanted = {.order = *order};
    memcpy(wanted.layers, sandbox->layers, sizeof wanted.layers);
    return sandbox_check(sandbox, err) && launch(sandbox, &wanted, observer, out, err);
}

static bool ignore_output(void *context, const uint8_t *data, size_t size)
{
    (void)context, (void)data, (void)size;
    return true;
}

/* Runs a layer to its end in a child: some hosts allow its first steps, and refuse the last. */
static const char *probe(Sandbox *sandbox, Layer layer)
{
    Launch wanted = {.probe = true,
                     .order = {.folder = "probe", .limits = {1 << 30, 1 << 20, 10000, 10000, 1}}};
    wanted.layers[layer] = true;
    wanted.layers[LAYER_NAMESPACES] |= layer == LAYER_MOUNTS;
    SandboxExit exit;
    Error err;
    if (!launch(sandbox, &wanted, &(SandboxObserver){ignore_output, NULL, {-1, -1}}, &exit, &err))
        return arena_printf(&sandbox->arena, "%s", err.message);
    return exit.signal || exit.exit_code ? "the child that tried it was killed" : NULL;
}

static void choose_layers(Sandbox *sandbox)
{
    for (Layer layer = 0; layer < LAYER_COUNT; layer++) {
        sandbox->faults[layer] = probe(sandbox, layer);
        sandbox->layers[layer] = !sandbox->faults[layer];
    }
    /* One barrier is enough, and a private root costs milliseconds for every task. */
    sandbox->layers[LAYER_MOUNTS] &= !sandbox->layers[LAYER_LANDLOCK];
}

static bool choose_user(const char *name, Policy *policy, Error *err)
{
    policy->user = geteuid();
    policy->group = getegid();
    if (policy->user != 0)
        return true;
    const struct passwd *user = getpwnam(name);
    if (!user || user->pw_uid == 0)
        return error_set(err, ERROR_USAGE, "invalid_setting",
                         "sandbox_user must name a user other than root, not \"%s\"", name);
    policy->user = user->pw_uid;
    policy->group = user->pw_gid;
    return true;
}

static bool add_readable(Arena *arena, Policy *policy, const char *path, Error *err)
{
    char real[PATH_MAX];
    if (!realpath(path, real))
        return true;
    size_t length = strlen(real);
    if (strncmp(policy->folder, real, length) == 0
        && (length == 1 || policy->folder[length] == '/'))
        return error_set(err, ERROR_USAGE, "invalid_setting",
                         "the data folder must not lie below %s, which every task may read", path);
    LIST_PUSH(arena, &policy->readable, path);
    return true;
}

static bool make_policy(Arena *arena, const SandboxSetup *setup, Policy *policy, Error *err)
{
    policy->folder = setup->folder;
    policy->program = open(setup->program, O_RDONLY | O_CLOEXEC);
    if (policy->program < 0)
        return error_from_errno(err, "cannot open the compiler %s", setup->program);
    for (size_t i = 0; i < COUNT_OF(SYSTEM_LIBRARIES); i++)
        if (!add_readable(arena, policy, SYSTEM_LIBRARIES[i], err))
            return false;
    for (size_t i = 0; i < setup->libraries.count; i++)
        if (!add_readable(arena, policy, setup->libraries.items[i], err))
            return false;
    return choose_user(setup->user, policy, err) && filter_compile(arena, &policy->filter, err);
}

static bool furnish_folder(Arena *arena, const char *folder, Error *err)
{
    /* Children pass through it to their shares, but may not list it. */
    return disk_make_folder(folder, 0711, err)
           && file_make_folders(arena_printf(arena, "%s/probe/out", folder), err)
           && file_make_folders(arena_printf(arena, "%s/" NEW_ROOT_NAME, folder), err)
           && file_write(arena_printf(arena, "%s/" CANARY_NAME, folder), (Bytes){0}, err);
}

bool sandbox_open(const SandboxSetup *setup, Sandbox **out, Error *err)
{
    Arena arena = {0};
    Sandbox *sandbox = NEW(&arena, Sandbox, 1);
    *sandbox = (Sandbox){.arena = arena, .policy.program = -1, .socket = -1};
    if (!make_policy(&sandbox->arena, setup, &sandbox->policy, err)
        || !furnish_folder(&sandbox->arena, setup->folder, err)
        || !launcher_start(&sandbox->policy, &sandbox->launcher, &sandbox->socket, err)) {
        sandbox_close(sandbox);
        return false;
    }
    choose_layers(sandbox);
    *out = sandbox;
    return true;
}

void sandbox_close(Sandbox *sandbox)
{
    if (!sandbox)
        return;
    if (sandbox->socket >= 0)
        close(sandbox->socket);
    if (sandbox->launcher > 0)
        waitpid(sandbox->launcher, NULL, 0);
    if (sandbox->policy.program >= 0)
        close(sandbox->policy.program);
    Arena arena = sandbox->arena;
    arena_destroy(&arena);
}

const char *sandbox_layer_name(Layer layer)
{
    static const char *const NAMES[LAYER_COUNT] = {"seccomp", "landlock", "namespaces", "mounts"};
    return NAMES[layer];
}

const char *sandbox_layer_fault(const Sandbox *sandbox, Layer layer)
{
    return sandbox->faults[layer];
}

bool sandbox_uses(const Sandbox *sandbox, Layer layer)
{
    return sandbox->layers[layer];
}

bool sandbox_check(const Sandbox *sandbox, Error *err)
{
    if (!sandbox->layers[LAYER_SECCOMP])
        return error_set(err, ERROR_SERVER, "no_sandbox", "the sandbox needs seccomp: %s",
                         sandbox->faults[LAYER_SECCOMP]);
    if (!sandbox->layers[LAYER_LANDLOCK] && !sandbox->layers[LAYER_MOUNTS])
        return error_set(err, ERROR_SERVER, "no_sandbox",
                         "the sandbox needs Landlock (%s) or a mount namespace (%s)",
                         sandbox->faults[LAYER_LANDLOCK], sandbox->faults[LAYER_MOUNTS]);
    return true;
}

int sandbox_program(const Sandbox *sandbox)
{
    return sandbox->policy.program;
}

int sandbox_lifeline(const Sandbox *sandbox)
{
    return sandbox->socket;
}
