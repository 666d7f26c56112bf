/* A root of the child's own: the libraries where they belong, and its folders under /box. */
#include "base/file.h"
#include "server/sandbox/inside.h"

#include <libgen.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <unistd.h>

#define NEW_ROOT "../" NEW_ROOT_NAME

static bool make_mount_point(Arena *arena, const char *source, const char *target, Error *err)
{
    struct stat status;
    if (stat(source, &status) == 0 && S_ISDIR(status.st_mode))
        return file_make_folders(target, err);
    return file_make_folders(dirname(arena_printf(arena, "%s", target)), err)
           && file_write(target, (Bytes){0}, err);
}

/* In a user namespace a remount must keep the restrictions that the mount came with. */
static bool restrict_mount(const char *path, unsigned long flags)
{
    struct statvfs status;
    return statvfs(path, &status) == 0
           && mount(NULL, path, NULL,
                    MS_REMOUNT | MS_BIND | MS_NOSUID | MS_NODEV | flags
                        | (status.f_flag & ST_NOEXEC ? MS_NOEXEC : 0),
                    NULL)
                  == 0;
}

static bool show(Arena *arena, const char *source, const char *as, unsigned long flags, Error *err)
{
    const char *target = arena_printf(arena, NEW_ROOT "%s", as);
    if (!make_mount_point(arena, source, target, err))
        return false;
    return (mount(source, target, NULL, MS_BIND | MS_REC, NULL) == 0
            && restrict_mount(target, flags))
           || error_from_errno(err, "cannot mount %s", source);
}

static bool furnish(Arena *arena, const Policy *policy, const SandboxOrder *order, Error *err)
{
    for (size_t i = 0; i < policy->readable.count; i++)
        if (!show(arena, policy->readable.items[i], policy->readable.items[i], MS_RDONLY, err))
            return false;
    for (size_t i = 0; i < SANDBOX_MOST_SHARES; i++) {
        const char *name = order->shares[i];
        if (*name
            && !show(arena, arena_printf(arena, "../%s", name),
                     arena_printf(arena, "/box/%s", name), MS_RDONLY | MS_NOEXEC, err))
            return false;
    }
    return show(arena, ".", "/box/task", MS_RDONLY | MS_NOEXEC, err)
           && show(arena, "out", "/box/task/out", MS_NOEXEC, err);
}

bool mounts_confine(const Policy *policy, const SandboxOrder *order, Error *err)
{
    if (mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) != 0
        || mount("tmpfs", NEW_ROOT, "tmpfs", MS_NOSUID | MS_NODEV, "size=64k,mode=755") != 0)
        return error_from_errno(err, "cannot mount a private root");
    Arena arena = {0};
    bool ok = furnish(&arena, policy, order, err);
    arena_destroy(&arena);
    /* pivot_root(".", ".") stacks the old root on the new one, from where it can be detached. */
    return ok
           && ((chdir(NEW_ROOT) == 0 && syscall(SYS_pivot_root, ".", ".") == 0
                && umount2(".", MNT_DETACH) == 0 && restrict_mount("/", MS_RDONLY)
                && chdir("/box/task") == 0)
               || error_from_errno(err, "cannot enter the private root"));
}
