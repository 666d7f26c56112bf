#include "compilers/pipeline/project/unpack.h"

#include "base/file.h"
#include "base/folder.h"
#include "base/text.h"
#include "compilers/formats/archive/pk3.h"
#include "compilers/formats/mapped.h"
#include "compilers/pipeline/project/archive_reader.h"
#include "contract/graph.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

typedef struct {
    Arena *arena;
    /* NULL in the first pass, which refuses an archive before any of it is written. */
    const char *folder;
    ArchiveReader *reader;
    size_t entries, files;
    uint64_t bytes;
    Error *err;
} Unpacker;

static bool refuse(Unpacker *unpacker, const char *path, const char *problem)
{
    return error_set(unpacker->err, ERROR_INPUT, "unsafe_archive", "\"%.200s\" %s", path, problem);
}

static bool over_limit(Unpacker *unpacker, long limit, const char *what)
{
    return error_set(unpacker->err, ERROR_LIMIT, "archive_too_large",
                     "the archive passes the limit of %ld %s", limit, what);
}

/* `*out` is the stored path with plain slashes and no `.` parts, or "" if it is to be left out. */
static bool clean_path(Unpacker *unpacker, const char *stored, const char **out)
{
    Arena *arena = unpacker->arena;
    const char *whole = text_as_utf8(arena, stored), *clean = "";
    if (strlen(whole) > UNPACK_MOST_PATH_BYTES)
        return over_limit(unpacker, UNPACK_MOST_PATH_BYTES, "bytes in a path");
    if (*whole == '/' || *whole == '\\' || (*whole && whole[1] == ':'))
        return refuse(unpacker, whole, "is an absolute path");
    bool hidden = false;
    int depth = 0;
    for (const char *at = whole; *at; at += strspn(at, "/\\")) {
        const char *part = arena_text(arena, at, strcspn(at, "/\\"));
        at += strlen(part);
        if (text_equal(part, "."))
            continue;
        if (text_equal(part, ".."))
            return refuse(unpacker, whole, "leads out of the archive");
        if (strlen(part) > UNPACK_MOST_NAME_BYTES)
            return over_limit(unpacker, UNPACK_MOST_NAME_BYTES, "bytes in a file's name");
        if (++depth > UNPACK_MOST_DEPTH)
            return over_limit(unpacker, UNPACK_MOST_DEPTH, "nested folders");
        /* "Icon\r" is how macOS stores a folder's picture. */
        hidden |= *part == '.' || text_equal(part, "__MACOSX") || text_equal(part, "Icon\r");
        clean = path_join(arena, clean, part);
    }
    *out = hidden ? "" : clean;
    return !**out || name_is_safe_path(clean)
           || refuse(unpacker, whole, "holds a control character");
}

static bool count_bytes(Unpacker *unpacker, uint64_t bytes)
{
    if (bytes > UNPACK_MOST_BYTES - unpacker->bytes)
        return over_limit(unpacker, UNPACK_MOST_BYTES, "bytes when unpacked");
    unpacker->bytes += bytes;
    return true;
}

static bool check_expansion(Unpacker *unpacker)
{
    return unpacker->bytes <= UNPACK_FREE_BYTES
           || unpacker->bytes / UNPACK_MOST_EXPANSION <= archive_reader_place(unpacker->reader)
           || over_limit(unpacker, UNPACK_MOST_EXPANSION, "times its own size when unpacked");
}

/* Counts what really comes out, since a header may lie. A descriptor of -1 keeps nothing. */
static bool copy_data(Unpacker *unpacker, int descriptor, const char *path)
{
    Bytes chunk;
    while (archive_reader_read(unpacker->reader, &chunk, unpacker->err)) {
        if (!chunk.size)
            return true;
        if (!count_bytes(unpacker, chunk.size) || !check_expansion(unpacker))
            return false;
        if (descriptor >= 0 && !file_write_all(descriptor, chunk))
            return error_from_errno(unpacker->err, "cannot write %s", path);
    }
    return false;
}

static bool write_file(Unpacker *unpacker, const char *path)
{
    const char *target = path_join(unpacker->arena, unpacker->folder, path);
    /* Whatever stops this also stops `open`, whose errno then says whose fault it is. */
    Error unused;
    file_make_folders(path_folder(unpacker->arena, target), &unused);
    int descriptor = open(target, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644);
    if (descriptor < 0 && (errno == EEXIST || errno == ENOTDIR))
        return refuse(unpacker, path, "stands twice, or has a file where it needs a folder");
    if (descriptor < 0)
        return error_from_errno(unpacker->err, "cannot write %s", path);
    bool ok = copy_data(unpacker, descriptor, path);
    if (close(descriptor) != 0 && ok)
        ok = error_from_errno(unpacker->err, "cannot write %s", path);
    unpacker->files++;
    return ok;
}

static bool unpack_entry(Unpacker *unpacker, const ArchiveEntry *entry)
{
    const char *path = "";
    if (++unpacker->entries > UNPACK_MOST_ENTRIES)
        return over_limit(unpacker, UNPACK_MOST_ENTRIES, "files and folders");
    if (entry->claimed_size > UNPACK_MOST_BYTES - unpacker->bytes)
        return over_limit(unpacker, UNPACK_MOST_BYTES, "bytes when unpacked");
    if (!clean_path(unpacker, entry->path, &path))
        return false;
    /* Some Windows tools mark a folder only by a closing backslash. */
    bool is_kept = *path && entry->kind != ENTRY_FOLDER && *text_file_name(entry->path);
    if (is_kept && entry->kind == ENTRY_LINK)
        return refuse(unpacker, path, "is a link; put the file itself in the archive");
    if (is_kept && entry->kind == ENTRY_SPECIAL)
        return refuse(unpacker, path, "is a device or a pipe");
    /* A compressed tar has to be inflated to get to its next header anyway. */
    if (!unpacker->folder && !archive_reader_is_one_stream(unpacker->reader))
        return count_bytes(unpacker, entry->claimed_size);
    return is_kept && unpacker->folder ? write_file(unpacker, path) : copy_data(unpacker, -1, path);
}

static bool unpack_entries(Unpacker *unpacker)
{
    ArchiveEntry entry;
    while (archive_reader_next(unpacker->reader, &entry, unpacker->err)) {
        if (entry.kind == ENTRY_END)
            return true;
        ArenaMark mark = arena_mark(unpacker->arena);
        if (!unpack_entry(unpacker, &entry))
            return false;
        arena_rewind(unpacker->arena, mark);
    }
    return false;
}

static bool go_through(Unpacker *unpacker, const char *upload)
{
    if (!archive_reader_open(unpacker->arena, upload, &unpacker->reader, unpacker->err))
        return false;
    bool ok = unpack_entries(unpacker);
    archive_reader_close(unpacker->reader);
    return ok;
}

/* libarchive takes a zip's whole directory into memory before it gives the first entry. */
static bool check_directory(Unpacker *unpacker, const char *upload)
{
    MappedFiles mapped = {unpacker->arena};
    Bytes file;
    bool ok = mapped_open(&mapped, upload, &file, unpacker->err)
              && (!pk3_lists_more_than(file, UNPACK_MOST_ENTRIES)
                  || over_limit(unpacker, UNPACK_MOST_ENTRIES, "files and folders"));
    mapped_close(&mapped);
    return ok;
}

bool unpack_task(Task *task, Error *err)
{
    const char *upload = task->places->upload;
    Unpacker checker = {.arena = task->job.arena, .err = err};
    Unpacker unpacker = {.arena = task->job.arena, .folder = task->places->source, .err = err};
    if (!check_directory(&checker, upload) || !go_through(&checker, upload)
        || !go_through(&unpacker, upload))
        return error_locate(err, task_parameter(task, "name"), 0, 0);
    job_log(&task->job, "%zu files, %llu bytes", unpacker.files,
            (unsigned long long)unpacker.bytes);
    return true;
}
