#include "compilers/pipeline/project/archive_reader.h"

#include "base/library.h"
#include "compilers/formats/file_kind.h"

#include <archive.h>
#include <archive_entry.h>
#include <stdio.h>
#include <zlib.h>

enum { CHUNK_BYTES = 256 << 10, MOST_PADDING_CHUNKS = 64 };

#define EACH_FUNCTION(X) \
    X(read_new) \
    X(read_free) \
    X(read_support_filter_gzip) \
    X(read_support_filter_zstd) \
    X(read_support_format_tar) \
    X(read_support_format_zip) \
    X(read_open) \
    X(read_open_filename) \
    X(read_next_header) \
    X(read_data) \
    X(filter_bytes) \
    X(filter_count) \
    X(error_string) \
    X(entry_pathname) \
    X(entry_filetype) \
    X(entry_hardlink) \
    X(entry_is_encrypted) \
    X(entry_size)

struct ArchiveReader {
#define DECLARE(name) __typeof__(archive_##name) *name;
    EACH_FUNCTION(DECLARE)
    struct archive *archive;
    gzFile gzip; /* NULL unless the file is one. libarchive would pass over its checksum. */
    bool gzip_is_damaged;
    uint8_t chunk[CHUNK_BYTES], inflated[CHUNK_BYTES];
};

static bool load_library(ArchiveReader *reader, Error *err)
{
#define WANT(name) {"archive_" #name, &reader->name},
    const LibraryFunction functions[] = {EACH_FUNCTION(WANT){0}};
    return library_load(ARCHIVE_READER_LIBRARY, functions, "system", err);
}

static bool damaged(const ArchiveReader *reader, Error *err)
{
    const char *cause = reader->gzip_is_damaged ? "its gzip stream is cut short or fails its check"
                                                : reader->error_string(reader->archive);
    return error_set(err, ERROR_INPUT, "bad_archive", "the archive is damaged: %s",
                     cause ? cause : "it is cut short");
}

static bool refuse_as_what_it_is(const char *path, Error *err)
{
    uint8_t start[FILE_KIND_BYTES] = {0};
    FILE *file = fopen(path, "rbe");
    const char *kind = file ? file_kind((Bytes){start, fread(start, 1, sizeof start, file)}) : NULL;
    if (file)
        fclose(file);
    if (kind && !strstr(kind, "zip") && !strstr(kind, "zstd"))
        return error_set(err, ERROR_INPUT, "not_a_map", "this is %s, not a map's source%s", kind,
                         strstr(kind, "compiled")
                             ? "; for a report on it, give it a name that ends in .bsp"
                             : "");
    return error_set(
        err, ERROR_INPUT, "bad_archive",
        "this is no whole zip, tar, tar.gz or tar.zst, and any other file's name must end in "
        ".kmap, .map, .vmf, .ron, .json, .bsp or .kbsp");
}

static la_ssize_t inflate_chunk(struct archive *archive, void *context, const void **out)
{
    (void)archive;
    ArchiveReader *reader = context;
    int size = gzread(reader->gzip, reader->inflated, sizeof reader->inflated), status;
    gzerror(reader->gzip, &status);
    reader->gzip_is_damaged = status != Z_OK;
    *out = reader->inflated;
    return reader->gzip_is_damaged ? ARCHIVE_FATAL : size;
}

static int open_file(ArchiveReader *reader, const char *path)
{
    gzFile file = gzopen(path, "rbe");
    if (file && gzbuffer(file, CHUNK_BYTES / 4) == 0 && !gzdirect(file)) {
        reader->gzip = file;
        return reader->read_open(reader->archive, reader, NULL, inflate_chunk, NULL);
    }
    gzclose(file);
    return reader->read_open_filename(reader->archive, path, CHUNK_BYTES);
}

/* The checksum lies behind the padding that ends a tar. */
static bool check_end(ArchiveReader *reader, Error *err)
{
    const void *padding;
    for (int i = 0; reader->gzip && i < MOST_PADDING_CHUNKS; i++)
        if (inflate_chunk(NULL, reader, &padding) <= 0)
            break;
    return !reader->gzip_is_damaged || damaged(reader, err);
}

bool archive_reader_open(Arena *arena, const char *path, ArchiveReader **out, Error *err)
{
    ArchiveReader *reader = *out = NEW(arena, ArchiveReader, 1);
    if (!load_library(reader, err))
        return false;
    reader->archive = reader->read_new();
    reader->read_support_filter_gzip(reader->archive);
    reader->read_support_filter_zstd(reader->archive);
    reader->read_support_format_tar(reader->archive);
    reader->read_support_format_zip(reader->archive);
    if (open_file(reader, path) == ARCHIVE_OK)
        return true;
    archive_reader_close(reader);
    return reader->gzip_is_damaged ? damaged(reader, err) : refuse_as_what_it_is(path, err);
}

void archive_reader_close(ArchiveReader *reader)
{
    reader->read_free(reader->archive);
    gzclose(reader->gzip);
}

static EntryKind kind_of(const ArchiveReader *reader, struct archive_entry *entry)
{
    mode_t type = reader->entry_filetype(entry);
    if (type == AE_IFLNK || reader->entry_hardlink(entry))
        return ENTRY_LINK;
    return type == AE_IFREG ? ENTRY_FILE : type == AE_IFDIR ? ENTRY_FOLDER : ENTRY_SPECIAL;
}

bool archive_reader_next(ArchiveReader *reader, ArchiveEntry *out, Error *err)
{
    *out = (ArchiveEntry){.kind = ENTRY_END};
    struct archive_entry *entry;
    int status = reader->read_next_header(reader->archive, &entry);
    if (status == ARCHIVE_EOF)
        return check_end(reader, err);
    /* A warning is about a name's encoding or a date, and the entry is still whole. */
    if ((status != ARCHIVE_OK && status != ARCHIVE_WARN) || !reader->entry_pathname(entry))
        return damaged(reader, err);
    if (reader->entry_is_encrypted(entry))
        return error_set(err, ERROR_INPUT, "bad_archive", "the archive needs a password");
    la_int64_t size = reader->entry_size(entry);
    *out = (ArchiveEntry){kind_of(reader, entry), reader->entry_pathname(entry),
                          size > 0 ? (uint64_t)size : 0};
    return true;
}

bool archive_reader_read(ArchiveReader *reader, Bytes *out, Error *err)
{
    la_ssize_t size = reader->read_data(reader->archive, reader->chunk, sizeof reader->chunk);
    *out = (Bytes){reader->chunk, size > 0 ? (size_t)size : 0};
    return size >= 0 || damaged(reader, err);
}

bool archive_reader_is_one_stream(const ArchiveReader *reader)
{
    return reader->gzip || reader->filter_count(reader->archive) > 1;
}

uint64_t archive_reader_place(const ArchiveReader *reader)
{
    return (uint64_t)(reader->gzip ? gzoffset(reader->gzip)
                                   : reader->filter_bytes(reader->archive, -1));
}
