#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static bool read_to_end(int descriptor, Buffer *buffer)
{
    struct stat status;
    if (fstat(descriptor, &status) != 0)
        return false;
    /* One byte over the size, so that a regular file needs no second allocation to find its end. */
    size_t room = S_ISREG(status.st_mode) ? (size_t)status.st_size + 1 : 1 << 16;
    for (;;) {
        ssize_t got = read(descriptor, buffer_extend(buffer, room), room);
        buffer->size -= room - (got > 0 ? (size_t)got : 0);
        if (got == 0 || (got < 0 && errno != EINTR))
            return got == 0;
        room = buffer->capacity > buffer->size ? buffer->capacity - buffer->size : buffer->size;
    }
}

bool file_read(Arena *arena, const char *path, Bytes *out, Error *err)
{
    Buffer buffer = {.arena = arena};
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    bool ok = descriptor >= 0 && read_to_end(descriptor, &buffer);
    if (!ok) {
        if (errno == ENOENT || errno == EACCES || errno == EISDIR || errno == ENOTDIR)
            error_set(err, ERROR_INPUT, "unreadable_file", "cannot read %s: %s", path,
                      strerror(errno));
        else
            error_from_errno(err, "cannot read %s", path);
    }
    if (descriptor >= 0)
        close(descriptor);
    *out = buffer_bytes(&buffer);
    return ok;
}

bool file_write_all(int descriptor, Bytes data)
{
    for (size_t done = 0; done < data.size;) {
        ssize_t wrote = write(descriptor, data.data + done, data.size - done);
        if (wrote < 0 && errno != EINTR)
            return false;
        done += wrote > 0 ? (size_t)wrote : 0;
    }
    return true;
}

bool file_write(const char *path, Bytes data, Error *err)
{
    return file_write_pieces(path, &data, 1, err);
}

bool file_write_pieces(const char *path, const Bytes *pieces, size_t count, Error *err)
{
    char draft[PATH_MAX + 32];
    snprintf(draft, sizeof draft, "%s.%ld.draft", path, (long)getpid());
    unlink(draft); /* left by a killed process that had our id */
    int descriptor = open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (descriptor < 0)
        return error_from_errno(err, "cannot write %s", path);
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++)
        ok = file_write_all(descriptor, pieces[i]);
    ok = close(descriptor) == 0 && ok && rename(draft, path) == 0;
    if (!ok) {
        error_from_errno(err, "cannot write %s", path); /* first: cleanup may change errno */
        unlink(draft);
    }
    return ok;
}

bool file_exists(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0;
}

bool file_make_folders(const char *path, Error *err)
{
    char partial[PATH_MAX];
    size_t length = strlen(path);
    if (length >= sizeof partial)
        return error_set(err, ERROR_USAGE, "path_too_long", "the path %.80s... is too long", path);
    for (size_t end = 1; end <= length; end++) {
        if (end < length && path[end] != '/')
            continue;
        memcpy(partial, path, end);
        partial[end] = '\0';
        if (!file_exists(partial) && mkdir(partial, 0777) != 0 && errno != EEXIST)
            return error_from_errno(err, "cannot make the folder %s", partial);
    }
    return true;
}
