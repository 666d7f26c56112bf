#include "storage/spool.h"

#include "storage/blobs_disk.h"

#include <fcntl.h>
#include <unistd.h>

enum { FEW_BYTES = 4 << 10, FREED_AT_ONCE_BYTES = 8 << 20 };

static bool write_at(const Spool *spool, uint64_t offset, Bytes data, Error *err)
{
    for (size_t done = 0; done < data.size;) {
        ssize_t size =
            pwrite(spool->descriptor, data.data + done, data.size - done, (off_t)(offset + done));
        if (size < 0)
            return error_from_errno(err, "cannot write %s", spool->path);
        done += (size_t)size;
    }
    return true;
}

void spool_adopt(Spool *spool, int descriptor, uint64_t size)
{
    spool->path = "a stashed file";
    spool->descriptor = descriptor;
    spool->is_adopted = true;
    spool->written = size;
}

bool spool_write(Spool *spool, Bytes data, Error *err)
{
    uint64_t offset = spool->written;
    spool->written += data.size;
    if (spool->path)
        return write_at(spool, offset, data, err);
    if (spool->written <= FEW_BYTES) {
        buffer_append(&spool->few, data.data, data.size);
        return true;
    }
    return blobs_create_draft(spool->blobs, spool->few.arena, &spool->path, &spool->descriptor, err)
           && write_at(spool, 0, buffer_bytes(&spool->few), err)
           && write_at(spool, offset, data, err);
}

bool spool_peek(const Spool *spool, void *out, size_t room, size_t *size, Error *err)
{
    uint64_t left = spool->written - spool->read;
    *size = left < room ? left : room;
    if (!*size)
        return true;
    if (!spool->path) {
        memcpy(out, buffer_bytes(&spool->few).data + spool->read, *size);
        return true;
    }
    return pread(spool->descriptor, out, *size, (off_t)spool->read) == (ssize_t)*size
           || error_from_errno(err, "cannot read %s", spool->path);
}

bool spool_read(Spool *spool, void *out, size_t room, size_t *size, Error *err)
{
    uint64_t start = spool->read;
    bool ok = spool_peek(spool, out, room, size, err);
    spool->read += *size;
    if (start / FREED_AT_ONCE_BYTES != spool->read / FREED_AT_ONCE_BYTES && start
        && !spool->is_adopted)
        fallocate(spool->descriptor, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0, (off_t)start);
    return ok;
}

void spool_empty(Spool *spool)
{
    spool->written = spool->read = spool->few.size = 0;
}

void spool_close(Spool *spool)
{
    if (!spool->path)
        return;
    if (!spool->is_adopted)
        unlink(spool->path);
    close(spool->descriptor);
    spool->path = NULL;
}
