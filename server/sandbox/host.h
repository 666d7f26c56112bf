/* What this process may use of its machine: all of it, or less if a cgroup v2 says so, as in a
 * container or a systemd unit. These calls only read. */
#pragma once
#include "base/arena.h"

#define CGROUP_ROOT "/sys/fs/cgroup"

/* The folder of this process's cgroup; NULL if no cgroup v2 is mounted at CGROUP_ROOT. */
char *host_cgroup(Arena *arena);

int64_t host_cores(void);
int64_t host_memory_bytes(void);

/* How many processes the kernel has killed for want of memory since it started. */
int64_t host_oom_kills(void);
