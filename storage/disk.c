#include "storage/disk.h"

#include "base/file.h"
#include "base/text.h"
#include "storage/clock.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#define DRAFT_MARK ".kilnd-draft-"

enum { MOST_DEPTH = 64 };

bool disk_make_folder(const char *path, mode_t mode, Error *err)
{
    return mkdir(path, mode) == 0 || errno == EEXIST
           || error_from_errno(err, "cannot make the folder %s", path);
}

bool disk_sync(const char *path, Error *err)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    bool ok = (descriptor >= 0 && fsync(descriptor) == 0)
              || error_from_errno(err, "cannot sync %s", path);
    if (descriptor >= 0)
        close(descriptor);
    return ok;
}

bool disk_write(const char *path, Bytes data, mode_t mode, Error *err)
{
    char draft[PATH_MAX];
    snprintf(draft, sizeof draft, "%s" DRAFT_MARK "XXXXXX", path);
    int descriptor = mkostemp(draft, O_CLOEXEC);
    if (descriptor < 0)
        return error_from_errno(err, "cannot write %s", path);
    bool ok = fchmod(descriptor, mode) == 0 && file_write_all(descriptor, data)
              && fsync(descriptor) == 0 && rename(draft, path) == 0;
    if (!ok) {
        error_from_errno(err, "cannot write %s", path);
        unlink(draft);
    }
    close(descriptor);
    return ok && disk_sync(dirname(draft), err);
}

bool disk_copy(const char *from, const char *to, Error *err)
{
    int source = open(from, O_RDONLY | O_CLOEXEC);
    if (source < 0)
        return error_from_errno(err, "cannot read %s", from);
    int target = open(to, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    ssize_t sent = target < 0 ? -1 : 1;
    while (sent > 0)
        sent = sendfile(target, source, NULL, 1 << 30);
    bool ok = (sent == 0 && fsync(target) == 0) || error_from_errno(err, "cannot write %s", to);
    if (target >= 0)
        close(target);
    close(source);
    return ok;
}

bool disk_hash(int descriptor, Hash *hash, uint64_t *size, Error *err)
{
    Hasher hasher = {0};
    uint8_t chunk[64 << 10];
    ssize_t got;
    for (*size = 0; (got = read(descriptor, chunk, sizeof chunk)) > 0; *size += (uint64_t)got)
        hasher_add(&hasher, (Bytes){chunk, (size_t)got});
    bool ok = got == 0 || error_from_errno(err, "cannot read a file to hash it");
    *hash = hasher_finish(&hasher);
    return ok;
}

uint64_t disk_free_bytes(const char *path)
{
    struct statvfs status;
    return statvfs(path, &status) == 0 ? (uint64_t)status.f_bavail * status.f_frsize : 0;
}

static DIR *open_folder(int parent, const char *name)
{
    int descriptor = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    DIR *folder = descriptor < 0 ? NULL : fdopendir(descriptor);
    if (!folder && descriptor >= 0)
        close(descriptor);
    return folder;
}

static const char *next_name(DIR *folder)
{
    for (struct dirent *entry; (entry = readdir(folder));)
        if (!text_equal(entry->d_name, ".") && !text_equal(entry->d_name, ".."))
            return entry->d_name;
    return NULL;
}

void disk_drop_drafts(const char *path)
{
    DIR *folder = open_folder(AT_FDCWD, path);
    if (!folder)
        return;
    for (const char *name; (name = next_name(folder));)
        if (strstr(name, DRAFT_MARK))
            unlinkat(dirfd(folder), name, 0);
    closedir(folder);
}

typedef struct {
    DiskVisitor *visit;
    void *context;
    char path[(MOST_DEPTH + 1) * (NAME_MAX + 1) + 1];
} Walk;

static bool walk_folder(Walk *walk, int parent, const char *name, int depth, Error *err)
{
    if (depth > MOST_DEPTH)
        return error_set(err, ERROR_INPUT, "invalid_path", "folders are nested more than %d deep",
                         MOST_DEPTH);
    DIR *folder = open_folder(parent, name);
    if (!folder)
        return errno == ENOENT || error_from_errno(err, "cannot list %s", name);
    size_t length = strlen(walk->path);
    bool ok = true;
    for (const char *child; ok && (child = next_name(folder));) {
        struct stat status;
        if (fstatat(dirfd(folder), child, &status, AT_SYMLINK_NOFOLLOW) != 0) {
            ok = errno == ENOENT || error_from_errno(err, "cannot examine %s", child);
            continue;
        }
        snprintf(walk->path + length, sizeof walk->path - length, "%s%s", length ? "/" : "", child);
        DiskEntry entry = {.folder = dirfd(folder),
                           .name = child,
                           .path = walk->path,
                           .mode = status.st_mode,
                           .size = (uint64_t)status.st_size,
                           .modified_ms = status.st_mtime * SECOND_MS};
        ok = walk->visit(walk->context, &entry, err)
             && (!S_ISDIR(entry.mode) || walk_folder(walk, entry.folder, child, depth + 1, err));
    }
    closedir(folder);
    return ok;
}

bool disk_walk(const char *root, DiskVisitor *visit, void *context, Error *err)
{
    Walk walk = {.visit = visit, .context = context};
    return walk_folder(&walk, AT_FDCWD, root, 0, err);
}

typedef struct {
    int root;
    unsigned hoisted;
} Removal;

/* A folder too deep to recurse into is moved up to the root, for the next pass. */
static void empty_folder(Removal *removal, DIR *folder, int depth)
{
    for (const char *name; (name = next_name(folder));) {
        if (unlinkat(dirfd(folder), name, 0) == 0 || errno != EISDIR)
            continue;
        fchmodat(dirfd(folder), name, 0700, 0);
        if (depth == MOST_DEPTH) {
            char hoisted[32];
            snprintf(hoisted, sizeof hoisted, ".deep%u", removal->hoisted);
            removal->hoisted += renameat(dirfd(folder), name, removal->root, hoisted) == 0;
            continue;
        }
        DIR *child = open_folder(dirfd(folder), name);
        if (child) {
            empty_folder(removal, child, depth + 1);
            closedir(child);
        }
        unlinkat(dirfd(folder), name, AT_REMOVEDIR);
    }
}

void disk_remove(const char *path)
{
    DIR *root = open_folder(AT_FDCWD, path);
    if (!root)
        return;
    Removal removal = {.root = dirfd(root)};
    unsigned hoisted_before;
    do {
        hoisted_before = removal.hoisted;
        rewinddir(root);
        empty_folder(&removal, root, 0);
    } while (removal.hoisted > hoisted_before);
    closedir(root);
    rmdir(path);
}
