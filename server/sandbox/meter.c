/* Measures a child from outside. */
#include "server/sandbox/inside.h"
#include "storage/clock.h"
#include "storage/disk.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    ENTRY_BYTES = 4096, /* what even an empty file or folder counts for */
    TEXT_BYTES = 1024,
};

static int open_file_of(pid_t child, const char *name)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/%s", child, name);
    return open(path, O_RDONLY | O_CLOEXEC);
}

Meter meter_open(pid_t child)
{
    return (Meter){open_file_of(child, "stat"), open_file_of(child, "io")};
}

/* Empty if the file cannot be read. */
static void read_text(int file, char text[TEXT_BYTES])
{
    ssize_t got = pread(file, text, TEXT_BYTES - 1, 0);
    text[got > 0 ? got : 0] = '\0';
}

static int64_t number_after(const char *text, const char *label)
{
    const char *at = strstr(text, label);
    return at ? strtoll(at + strlen(label), NULL, 10) : 0;
}

/* No walk finds a file that is unlinked but still open or mapped, so count what went into files.
 * The first figure misses the rest of a block that is written in part, and the second is not kept
 * for a file system in memory. */
static int64_t written_bytes(int io)
{
    char text[TEXT_BYTES];
    read_text(io, text);
    int64_t passed = number_after(text, "\nwchar:"), dirtied = number_after(text, "\nwrite_bytes:");
    return passed > dirtied ? passed : dirtied;
}

/* The fields are numbered as in proc_pid_stat(5). */
void meter_read(Meter meter, Use *use)
{
    enum { STATE = 3, USER_TICKS = 14, SYSTEM_TICKS = 15, THREADS = 20, RESIDENT_PAGES = 24 };
    char text[TEXT_BYTES];
    read_text(meter.stat, text);
    const char *at = strrchr(text, ')');
    int64_t fields[RESIDENT_PAGES + 1] = {0};
    for (int i = STATE; at && i <= RESIDENT_PAGES && (at = strchr(at + 1, ' ')); i++)
        fields[i] = strtoll(at, NULL, 10);
    use->cpu_ms = (fields[USER_TICKS] + fields[SYSTEM_TICKS]) * SECOND_MS / sysconf(_SC_CLK_TCK);
    use->threads = fields[THREADS];
    use->memory_bytes = fields[RESIDENT_PAGES] * sysconf(_SC_PAGESIZE);
    use->disk_bytes = written_bytes(meter.io);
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
