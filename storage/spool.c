#include "storage/spool.h"

#include "base/file.h"
#include "storage/blobs_disk.h"

#include <fcntl.h>
#include <unistd.h>

enum { FEW_BYTES = 4 << 10, FREED_AT_ONCE_BYTES = 8 << 20 };

static bool write_out(const Spool *spool, Bytes data, Error *err)
{
    return file_write_all(spool->descriptor, data)
           || error_from_errno(err, "cannot write %s", spool->path);
}

bool spool_write(Spool *spool, Bytes data, Error *err)
{
    spool->written += data.size;
    if (spool->path)
        return write_out(spool, data, err);
    if (spool->written <= FEW_BYTES) {
        buffer_append(&spool->few, data.data, data.size);
        return true;
    }
    return blobs_create_draft(spool->blobs, spool->few.arena, &spool->path, &spool->descriptor, err)
           && write_out(spool, buffer_bytes(&spool->few), err) && write_out(spool, data, err);
}

bool spool_read(Spool *spool, void *out, size_t room, size_t *size, Error *err)
{
    uint64_t start = spool->read, left = spool->written - start;
    *size = left < room ? left : room;
    spool->read += *size;
    if (!*size)
        return true;
    if (!spool->path) {
        memcpy(out, buffer_bytes(&spool->few).data + start, *size);
        return true;
    }
    if (start / FREED_AT_ONCE_BYTES != spool->read / FREED_AT_ONCE_BYTES && start)
        fallocate(spool->descriptor, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0, (off_t)start);
    return pread(spool->descriptor, out, *size, (off_t)start) == (ssize_t)*size
           || error_from_errno(err, "cannot read %s", spool->path);
}

void spool_empty(Spool *spool)
{
    spool->written = spool->read = spool->few.size = 0;
    if (spool->path)
        lseek(spool->descriptor, 0, SEEK_SET);
}

void spool_close(Spool *spool)
{
    if (!spool->path)
        return;
    unlink(spool->path);
    close(spool->descriptor);
    spool->path = NULL;
}
