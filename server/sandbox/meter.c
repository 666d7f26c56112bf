/* Measures a child from outside. */
#include "server/sandbox/inside.h"
#include "storage/clock.h"
#include "storage/disk.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum { ENTRY_BYTES = 4096 }; /* what even an empty file or folder counts for */

static int open_file_of(pid_t child, const char *name)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/%s", child, name);
    return open(path, O_RDONLY | O_CLOEXEC);
}

Meter meter_open(pid_t child)
{
    return (Meter){open_file_of(child, "stat"), open_file_of(child, "io"),
                   fdopendir(open_file_of(child, "task"))};
}

/* No walk finds a file that is unlinked but still open or mapped, so count what went into files.
 * The first figure misses the rest of a block that is written in part, and the second is not kept
 * for a file system in memory. */
static int64_t written_bytes(int io)
{
    KernelText text = kernel_reread(io);
    int64_t passed = kernel_number_after(&text, "wchar:"),
            dirtied = kernel_number_after(&text, "write_bytes:");
    return passed > dirtied ? passed : dirtied;
}

/* The fields are numbered as in proc_pid_stat(5). */
void meter_read(Meter meter, Use *use)
{
    enum { STATE = 3, USER_TICKS = 14, SYSTEM_TICKS = 15, THREADS = 20, RESIDENT_PAGES = 24 };
    KernelText text = kernel_reread(meter.stat);
    const char *at = strrchr(text.letters, ')');
    int64_t fields[RESIDENT_PAGES + 1] = {0};
    for (int i = STATE; at && i <= RESIDENT_PAGES && (at = strchr(at + 1, ' ')); i++)
        fields[i] = strtoll(at, NULL, 10);
    use->cpu_ms = (fields[USER_TICKS] + fields[SYSTEM_TICKS]) * SECOND_MS / sysconf(_SC_CLK_TCK);
    use->threads = fields[THREADS];
    use->memory_bytes = fields[RESIDENT_PAGES] * sysconf(_SC_PAGESIZE);
    use->disk_bytes = written_bytes(meter.io);
}

int64_t meter_runnable_threads(Meter meter)
{
    if (!meter.threads)
        return 0;
    int64_t count = 0;
    rewinddir(meter.threads);
    for (const struct dirent *entry; (entry = readdir(meter.threads));) {
        if (*entry->d_name == '.')
            continue;
        char path[sizeof entry->d_name + sizeof "/stat"];
        snprintf(path, sizeof path, "%s/stat", entry->d_name);
        KernelText text = kernel_read(dirfd(meter.threads), path);
        const char *state = strrchr(text.letters, ')');
        count += state && strncmp(state, ") R", 3) == 0;
    }
    return count;
}

int64_t meter_sampled_cpu_ms(pid_t child)
{
    /* The low two bits of a process's clock say which it is, and 0 is the sampled one. */
    clockid_t clock;
    struct timespec time;
    if (clock_getcpuclockid(child, &clock) != 0 || clock_gettime(clock & ~3, &time) != 0)
        return 0;
    return time.tv_sec * SECOND_MS + time.tv_nsec / 1000000;
}

static bool add_entry(void *total, const DiskEntry *entry, Error *err)
{
    (void)err;
    *(int64_t *)total += entry->size > ENTRY_BYTES ? (int64_t)entry->size : ENTRY_BYTES;
    return true;
}

/* A folder that cannot be looked into could hide anything. */
int64_t meter_folder_bytes(void)
{
    int64_t total = 0;
    Error unused;
    return disk_walk("out", add_entry, &total, &unused) ? total : INT64_MAX;
}
