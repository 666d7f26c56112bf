/* Preloaded into kilnd, it makes a chosen step of storing fail. Each write to a file, sync, rename
 * and new folder is a step. The test steers it through the file that KILN_FAULTS names. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

typedef struct {
    atomic_int steps;       /* taken so far */
    atomic_int first, last; /* of those that fail */
    atomic_int error;       /* 0 kills the process instead */
    atomic_int daemon;      /* its children are left alone */
} Plan;

/* A preloaded library has no caller to hold its state, so the plan lies at a fixed address. */
#define PLAN ((Plan *)0x10000000) /* NOLINT(performance-no-int-to-ptr) */

__attribute__((constructor)) static void map_plan(void)
{
    const char *path = getenv("KILN_FAULTS");
    int descriptor = path ? open(path, O_RDWR) : -1;
    if (descriptor < 0
        || mmap(PLAN, sizeof(Plan), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED_NOREPLACE,
                descriptor, 0)
               != PLAN)
        abort();
    close(descriptor);
    PLAN->daemon = getpid();
}

static bool step_fails(void)
{
    if (getpid() != PLAN->daemon)
        return false;
    int step = ++PLAN->steps;
    if (step < PLAN->first || step > PLAN->last)
        return false;
    if (!PLAN->error)
        raise(SIGKILL);
    errno = PLAN->error;
    return true;
}

static bool write_fails(int descriptor)
{
    struct stat status;
    return descriptor > STDERR_FILENO && fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode)
           && step_fails();
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's are reserved words */
ssize_t write(int descriptor, const void *data, size_t size)
{
    return write_fails(descriptor) ? -1 : syscall(SYS_write, descriptor, data, size);
}

ssize_t pwrite64(int descriptor, const void *data, size_t size, off64_t offset)
{
    return write_fails(descriptor) ? -1 : syscall(SYS_pwrite64, descriptor, data, size, offset);
}

int fsync(int descriptor)
{
    return step_fails() ? -1 : (int)syscall(SYS_fsync, descriptor);
}

int fdatasync(int descriptor)
{
    return step_fails() ? -1 : (int)syscall(SYS_fdatasync, descriptor);
}

int syncfs(int descriptor)
{
    return step_fails() ? -1 : (int)syscall(SYS_syncfs, descriptor);
}

int rename(const char *from, const char *to)
{
    return step_fails() ? -1 : renameat(AT_FDCWD, from, AT_FDCWD, to);
}

int mkdir(const char *path, mode_t mode)
{
    return step_fails() ? -1 : mkdirat(AT_FDCWD, path, mode);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
