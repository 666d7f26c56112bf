#include "compilers/formats/mapped.h"

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PIECE_BYTES = 4 << 20 };

bool mapped_open(MappedFiles *files, const char *path, Bytes *out, Error *err)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    struct stat status = {0};
    const void *data = MAP_FAILED;
    if (descriptor >= 0 && fstat(descriptor, &status) == 0)
        data = status.st_size
                   ? mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0)
                   : "";
    if (data == MAP_FAILED)
        error_set(err, errno == ENOMEM ? ERROR_LIMIT : ERROR_INPUT, "unreadable_file",
                  "cannot read %s: %s", path, strerror(errno));
    if (descriptor >= 0)
        close(descriptor);
    if (data == MAP_FAILED)
        return false;
    *out = (Bytes){data, (size_t)status.st_size};
    if (out->size)
        LIST_PUSH(files->arena, &files->files, *out);
    return true;
}

void mapped_close(MappedFiles *files)
{
    for (size_t i = 0; i < files->files.count; i++)
        munmap((void *)files->files.items[i].data, files->files.items[i].size);
    files->files.count = 0;
}

bool mapped_pour(Bytes bytes, bool is_mapped, PieceSink *sink, void *context)
{
    for (size_t done = 0; done < bytes.size; done += PIECE_BYTES) {
        Bytes piece = {bytes.data + done,
                       bytes.size - done < PIECE_BYTES ? bytes.size - done : PIECE_BYTES};
        if (!sink(context, piece))
            return false;
        size_t lead = (uintptr_t)piece.data % (size_t)getpagesize();
        if (is_mapped)
            madvise((void *)(piece.data - lead), lead + piece.size, MADV_DONTNEED);
    }
    return true;
}

bool mapped_write_piece(void *descriptor, Bytes piece)
{
    return file_write_all(*(int *)descriptor, piece);
}

bool mapped_copy_file(const char *from, const char *to, size_t *size, Error *err)
{
    Arena arena = {0};
    MappedFiles mapped = {&arena};
    Bytes file = {0};
    const char *draft = arena_printf(&arena, "%s.%ld.draft", to, (long)getpid());
    bool ok = mapped_open(&mapped, from, &file, err);
    int descriptor =
        ok ? open(draft, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0666) : -1;
    bool wrote = descriptor >= 0 && mapped_pour(file, true, mapped_write_piece, &descriptor);
    if (ok && !(descriptor >= 0 && close(descriptor) == 0 && wrote && rename(draft, to) == 0)) {
        ok = error_from_errno(err, "cannot write %s", to);
        unlink(draft);
    }
    *size = file.size;
    mapped_close(&mapped);
    arena_destroy(&arena);
    return ok;
}
