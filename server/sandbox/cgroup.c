/* Limits by a cgroup v2. A cgroup may hold processes or share out resources, but not both, so the
 * one that we were given is divided:
 *
 *     ours ─┬─ daemon
 *           └─ sandbox ─┬─ keepers     with the launcher
 *                       └─ task-PID    one for each child
 *
 * `sandbox` belongs to the user who runs the keepers, so each makes and removes its child's. */
#include "server/sandbox/host.h"
#include "server/sandbox/inside.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#define ENABLE_CONTROLLERS "+cpu +memory +pids"

enum { REMOVAL_TRIES = 200, REMOVAL_WAIT_US = 5000 };

static bool write_number(int folder, const char *path, int64_t number, Error *err)
{
    char text[24];
    snprintf(text, sizeof text, "%" PRId64, number);
    return kernel_write(folder, path, text, err);
}

static bool make_group(int folder, const char *name, Error *err)
{
    return mkdirat(folder, name, 0755) == 0 || errno == EEXIST
           || error_from_errno(err, "cannot make the cgroup %s", name);
}

/* Root can write to any cgroup, so for root that proves nothing. It takes systemd's mark, or the
 * top of a container's namespace, which unlike the machine's own top has a cgroup.type. */
static bool is_delegated(const char *path, int folder)
{
    char mark = 0;
    if (faccessat(folder, "cgroup.subtree_control", W_OK, AT_EACCESS) != 0)
        return false;
    return geteuid() != 0 || (fgetxattr(folder, "trusted.delegate", &mark, 1) == 1 && mark == '1')
           || (strcmp(path, CGROUP_ROOT) == 0 && faccessat(folder, "cgroup.type", F_OK, 0) == 0);
}

static bool check_usable(const char *path, int folder, Error *err)
{
    static const char *const NEEDED[] = {"cpu", "memory", "pids"};
    if (!is_delegated(path, folder))
        return error_set(err, ERROR_SERVER, "system", "%s is not delegated to kilnd", path);
    char *rest;
    KernelText text = kernel_read(folder, "cgroup.procs");
    if (strtol(text.letters, &rest, 10) != getpid() || strcmp(rest, "\n") != 0)
        return error_set(err, ERROR_SERVER, "system", "other processes share %s", path);
    for (size_t i = 0; i < COUNT_OF(NEEDED); i++) {
        text = kernel_read(folder, "cgroup.controllers");
        rest = text.letters;
        const char *name;
        while ((name = strsep(&rest, " \n")) && strcmp(name, NEEDED[i]) != 0)
            continue;
        if (!name)
            return error_set(err, ERROR_SERVER, "system", "%s has no %s controller", path,
                             NEEDED[i]);
    }
    return true;
}

static bool give_to_keepers(int ours, const char *path, const Policy *policy, Error *err)
{
    return geteuid() != 0 || fchownat(ours, path, policy->user, policy->group, 0) == 0
           || error_from_errno(err, "cannot give the cgroup %s to user %u", path, policy->user);
}

/* The daemon weighs ten times as much as all tasks together, so that it answers promptly. */
static bool divide(int ours, const Policy *policy, Error *err)
{
    return make_group(ours, "daemon", err) && kernel_write(ours, "daemon/cgroup.procs", "0", err)
           && kernel_write(ours, "cgroup.subtree_control", ENABLE_CONTROLLERS, err)
           && kernel_write(ours, "daemon/cpu.weight", "1000", err)
           && make_group(ours, "sandbox", err)
           && kernel_write(ours, "sandbox/cgroup.subtree_control", ENABLE_CONTROLLERS, err)
           && make_group(ours, "sandbox/keepers", err)
           && kernel_write(ours, "sandbox/keepers/cpu.weight", "1000", err)
           && give_to_keepers(ours, "sandbox", policy, err)
           && give_to_keepers(ours, "sandbox/cgroup.procs", policy, err);
}

bool cgroup_open(Arena *arena, Policy *policy, Error *err)
{
    const char *path = host_cgroup(arena);
    if (!path)
        return error_set(err, ERROR_SERVER, "system", "no cgroup v2 is mounted at " CGROUP_ROOT);
    int ours = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (ours < 0)
        return error_from_errno(err, "cannot open %s", path);
    bool usable = check_usable(path, ours, err), ok = usable && divide(ours, policy, err);
    close(ours);
    if (ok)
        policy->cgroup = path;
    else if (usable)
        cgroup_close(path);
    return ok;
}

static int open_below(const char *ours, const char *name)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", ours, name);
    return open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

/* Also removes what a keeper that was killed has left. Returns whether `sandbox` is gone. */
static bool remove_sandbox(int ours)
{
    DIR *sandbox = fdopendir(openat(ours, "sandbox", O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    if (!sandbox)
        return true;
    for (const struct dirent *entry; (entry = readdir(sandbox));)
        if (entry->d_type == DT_DIR && *entry->d_name != '.')
            unlinkat(dirfd(sandbox), entry->d_name, AT_REMOVEDIR);
    closedir(sandbox);
    return unlinkat(ours, "sandbox", AT_REMOVEDIR) == 0;
}

void cgroup_close(const char *path)
{
    Error unused;
    int ours = open_below(path, ".");
    if (ours < 0)
        return;
    /* Nobody waits for the keepers that stood by, which may still be ending. */
    for (int tries = 0; !remove_sandbox(ours) && tries < REMOVAL_TRIES; tries++)
        usleep(REMOVAL_WAIT_US);
    kernel_write(ours, "cgroup.subtree_control", "-cpu -memory -pids", &unused);
    kernel_write(ours, "cgroup.procs", "0", &unused);
    unlinkat(ours, "daemon", AT_REMOVEDIR);
    close(ours);
}

bool cgroup_add_launcher(const Policy *policy, pid_t launcher, Error *err)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/sandbox/keepers/cgroup.procs", policy->cgroup);
    return write_number(AT_FDCWD, path, launcher, err);
}

bool cgroup_add_child(const Policy *policy, pid_t child, TaskCgroup *out, Error *err)
{
    snprintf(out->name, sizeof out->name, "task-%d", child);
    out->parent = open_below(policy->cgroup, "sandbox");
    /* One that a killed keeper left under this name would bring its counts along. */
    unlinkat(out->parent, out->name, AT_REMOVEDIR);
    if (!make_group(out->parent, out->name, err))
        return false;
    out->folder = openat(out->parent, out->name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return write_number(out->folder, "cgroup.procs", child, err);
}

bool cgroup_limit(const TaskCgroup *cgroup, const SandboxLimits *limits, Error *err)
{
    /* A kernel that does not account for swap lacks this file. */
    kernel_write(cgroup->folder, "memory.swap.max", "0", &(Error){0});
    /* With one thread too many it is over its limit, and the keeper can say so. */
    return write_number(cgroup->folder, "memory.max", limits->memory_bytes, err)
           && write_number(cgroup->folder, "pids.max", limits->threads + 1, err);
}

Breach cgroup_breach(const TaskCgroup *cgroup)
{
    /* `oom` counts only this cgroup's own limit, and `oom_kill` a kill for any. */
    KernelText text = kernel_read(cgroup->folder, "memory.events");
    if (kernel_number_after(&text, "oom_kill "))
        return kernel_number_after(&text, "oom ") ? BREACH_MEMORY : BREACH_HOST_MEMORY;
    text = kernel_read(cgroup->folder, "pids.events");
    return kernel_number_after(&text, "max ") ? BREACH_THREADS : BREACH_NONE;
}

void cgroup_remove(const TaskCgroup *cgroup)
{
    unlinkat(cgroup->parent, cgroup->name, AT_REMOVEDIR);
}
