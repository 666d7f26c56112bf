#include "compilers/pipeline/build/scratch.h"

#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static int remove_one(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

static _Noreturn void sweep(const char *path, const int ends[2])
{
    char nothing;
    setsid(); /* out of reach of a kill of the whole group */
    close(ends[1]);
    _exit(read(ends[0], &nothing, 1) != 0 || nftw(path, remove_one, 16, FTW_DEPTH | FTW_PHYS) != 0);
}

static bool start_sweeper(char *pattern, Scratch *out)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return false;
    pid_t sweeper = mkdtemp(pattern) ? fork() : -1;
    if (sweeper == 0)
        sweep(pattern, ends);
    close(ends[0]);
    if (sweeper > 0)
        *out = (Scratch){pattern, sweeper, ends[1]};
    else
        close(ends[1]);
    return sweeper > 0;
}

bool scratch_open(Arena *arena, Scratch *out, Error *err)
{
    const char *parent = getenv("TMPDIR");
    parent = parent && *parent ? parent : "/tmp";
    char *pattern = arena_printf(arena, "%s/kiln-XXXXXX", parent);

    /* No Ctrl-C may fall between the folder and its sweeper, which keeps this mask. */
    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, &before);
    bool ok = start_sweeper(pattern, out);
    if (!ok) {
        error_from_errno(err, "cannot make a folder in %s", parent);
        rmdir(pattern);
    }
    sigprocmask(SIG_SETMASK, &before, NULL);
    return ok;
}

void scratch_close(const Scratch *scratch)
{
    if (!scratch->sweeper)
        return;
    close(scratch->lifeline);
    waitpid(scratch->sweeper, NULL, 0);
}
