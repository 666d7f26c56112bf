#include "base/file.h"
#include "server/sandbox/inside.h"
#include "storage/disk.h"

#include <assert.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *const SYSTEM_LIBRARIES[] = {"/lib",       "/lib64",         "/usr/lib",
                                               "/usr/lib64", "/usr/local/lib", "/etc/ld.so.cache"};

enum { SPARE_CELLS = 8 }; /* the tasks of one map */

struct Sandbox {
    Arena arena;
    Policy policy;
    pid_t launcher;
    int socket;
    const char *faults[LAYER_COUNT];
    Launch launch; /* with the layers in use */
    pthread_mutex_t mutex;
    Cell spares[SPARE_CELLS];
    size_t spare_count;
};

/* A failure is left for the task that finds no spare, which can report it. */
void sandbox_stock_up(Sandbox *sandbox)
{
    Error unused;
    pthread_mutex_lock(&sandbox->mutex);
    while (sandbox->spare_count < SPARE_CELLS
           && cell_open(sandbox->socket, &sandbox->launch, &sandbox->spares[sandbox->spare_count],
                        &unused))
        sandbox->spare_count++;
    pthread_mutex_unlock(&sandbox->mutex);
}

/* The oldest spare, as the likeliest to be ready. */
static bool take_cell(Sandbox *sandbox, Cell *out, Error *err)
{
    bool found = false;
    pthread_mutex_lock(&sandbox->mutex);
    while (!found && sandbox->spare_count) {
        *out = sandbox->spares[0];
        memmove(sandbox->spares, sandbox->spares + 1, --sandbox->spare_count * sizeof *out);
        found = !cell_is_dead(out);
        if (!found)
            cell_close(out);
    }
    pthread_mutex_unlock(&sandbox->mutex);
    return found || cell_open(sandbox->socket, &sandbox->launch, out, err);
}

static bool hand_over_out(const Policy *policy, const SandboxOrder *order, Error *err)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s/out", policy->folder, order->folder);
    return geteuid() != 0 || chown(path, policy->user, policy->group) == 0
           || error_from_errno(err, "cannot give %s to user %u", path, policy->user);
}

static bool check_layers(const Sandbox *sandbox, Error *err)
{
    if (!sandbox->launch.layers[LAYER_SECCOMP])
        return error_set(err, ERROR_SERVER, "no_sandbox", "the sandbox needs seccomp: %s",
                         sandbox->faults[LAYER_SECCOMP]);
    if (!sandbox->launch.layers[LAYER_LANDLOCK] && !sandbox->launch.layers[LAYER_MOUNTS])
        return error_set(err, ERROR_SERVER, "no_sandbox",
                         "the sandbox needs Landlock (%s) or a mount namespace (%s)",
                         sandbox->faults[LAYER_LANDLOCK], sandbox->faults[LAYER_MOUNTS]);
    return true;
}

bool sandbox_run(Sandbox *sandbox, const SandboxOrder *order, const SandboxObserver *observer,
                 SandboxExit *out, Error *err)
{
    const SandboxLimits *limits = &order->limits;
    assert(limits->memory_bytes > 0 && limits->disk_bytes > 0 && limits->wall_ms > 0
           && limits->cpu_ms > 0 && limits->threads > 0);
    assert(*order->folder && !strchr(order->folder, '/'));
    Cell cell;
    return check_layers(sandbox, err) && hand_over_out(&sandbox->policy, order, err)
           && take_cell(sandbox, &cell, err) && cell_run(&cell, order, observer, out, err);
}

static bool ignore_output(void *context, const uint8_t *data, size_t size)
{
    (void)context, (void)data, (void)size;
    return true;
}

/* Runs a layer to its end in a child: some hosts allow its first steps, and refuse the last. */
static const char *probe(Sandbox *sandbox, Layer layer)
{
    const SandboxOrder order = {.folder = "probe", .limits = {1 << 30, 1 << 20, 10000, 10000, 1}};
    Launch wanted = {.probe = true};
    wanted.layers[layer] = true;
    wanted.layers[LAYER_NAMESPACES] |= layer == LAYER_MOUNTS;
    SandboxExit exit;
    Error err;
    Cell cell;
    if (!cell_open(sandbox->socket, &wanted, &cell, &err)
        || !cell_run(&cell, &order, &(SandboxObserver){ignore_output, NULL, {-1, -1}}, &exit, &err))
        return arena_printf(&sandbox->arena, "%s", err.message);
    return exit.signal || exit.exit_code ? "the child that tried it was killed" : NULL;
}

static void choose_layers(Sandbox *sandbox)
{
    for (Layer layer = 0; layer < LAYER_COUNT; layer++) {
        if (!sandbox->faults[layer])
            sandbox->faults[layer] = probe(sandbox, layer);
        sandbox->launch.layers[layer] = !sandbox->faults[layer];
    }
    /* One barrier is enough, and a private root costs milliseconds for every task. */
    sandbox->launch.layers[LAYER_MOUNTS] &= !sandbox->launch.layers[LAYER_LANDLOCK];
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

/* Without a cgroup, the keepers' measurements and the resource limits have to do. */
static bool start_launcher(Sandbox *sandbox, Error *err)
{
    Policy *policy = &sandbox->policy;
    Error fault;
    bool has_cgroup = cgroup_open(&sandbox->arena, policy, &fault);
    if (!launcher_start(policy, &sandbox->launcher, &sandbox->socket, err))
        return false;
    if (!has_cgroup || !cgroup_add_launcher(policy, sandbox->launcher, &fault))
        sandbox->faults[LAYER_CGROUP] = arena_printf(&sandbox->arena, "%s", fault.message);
    return true;
}

bool sandbox_open(const SandboxSetup *setup, Sandbox **out, Error *err)
{
    Arena arena = {0};
    Sandbox *sandbox = NEW(&arena, Sandbox, 1);
    *sandbox = (Sandbox){
        .arena = arena, .policy.program = -1, .socket = -1, .mutex = PTHREAD_MUTEX_INITIALIZER};
    if (!make_policy(&sandbox->arena, setup, &sandbox->policy, err)
        || !furnish_folder(&sandbox->arena, setup->folder, err) || !start_launcher(sandbox, err)) {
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
    for (size_t i = 0; i < sandbox->spare_count; i++)
        cell_close(&sandbox->spares[i]);
    if (sandbox->socket >= 0)
        close(sandbox->socket);
    if (sandbox->launcher > 0)
        waitpid(sandbox->launcher, NULL, 0);
    if (sandbox->policy.cgroup)
        cgroup_close(sandbox->policy.cgroup);
    if (sandbox->policy.program >= 0)
        close(sandbox->policy.program);
    Arena arena = sandbox->arena;
    arena_destroy(&arena);
}

const char *sandbox_layer_name(Layer layer)
{
    static const char *const NAMES[LAYER_COUNT] = {"seccomp", "landlock", "namespaces", "mounts",
                                                   "cgroup"};
    return NAMES[layer];
}

const char *sandbox_layer_fault(const Sandbox *sandbox, Layer layer)
{
    return sandbox->faults[layer];
}

bool sandbox_uses(const Sandbox *sandbox, Layer layer)
{
    return sandbox->launch.layers[layer];
}

int sandbox_program(const Sandbox *sandbox)
{
    return sandbox->policy.program;
}

int sandbox_lifeline(const Sandbox *sandbox)
{
    return sandbox->socket;
}
