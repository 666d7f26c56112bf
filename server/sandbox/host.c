#include "server/sandbox/host.h"

#include "server/sandbox/inside.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/vfs.h>
#include <unistd.h>

char *host_cgroup(Arena *arena)
{
    struct statfs mount;
    KernelText text = kernel_read(AT_FDCWD, "/proc/self/cgroup");
    const char *path = kernel_text_after(&text, "0::");
    if (!path || statfs(CGROUP_ROOT, &mount) != 0 || mount.f_type != CGROUP2_SUPER_MAGIC)
        return NULL;
    int length = (int)strcspn(path, "\n");
    return arena_printf(arena, CGROUP_ROOT "%.*s", length > 1 ? length : 0, path);
}

/* The least of `most` and the limits that this cgroup and those above it have in `file`. It holds
 * "max" or a number, which cpu.max follows with the period that the number is a part of. */
static int64_t least_limit(const char *file, int64_t most)
{
    Arena arena = {0};
    for (char *folder = host_cgroup(&arena); folder && strlen(folder) >= strlen(CGROUP_ROOT);
         *strrchr(folder, '/') = '\0') {
        KernelText text = kernel_read(AT_FDCWD, arena_printf(&arena, "%s/%s", folder, file));
        char *rest;
        int64_t limit = strtoll(text.letters, &rest, 10), period = strtoll(rest, NULL, 10);
        if (period > 0)
            limit = (limit + period - 1) / period;
        if (limit > 0 && limit < most)
            most = limit;
    }
    arena_destroy(&arena);
    return most;
}

int64_t host_cores(void)
{
    cpu_set_t cpus;
    return least_limit("cpu.max",
                       sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? CPU_COUNT(&cpus) : 1);
}

int64_t host_memory_bytes(void)
{
    return least_limit("memory.max", (int64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
}

int64_t host_oom_kills(void)
{
    KernelText text = kernel_read(AT_FDCWD, "/proc/vmstat");
    return kernel_number_after(&text, "oom_kill ");
}
