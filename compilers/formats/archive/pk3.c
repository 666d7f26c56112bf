#include "compilers/formats/archive/pk3.h"

#include "base/folder.h"
#include "base/text.h"
#include "compilers/formats/mapped.h"

#include <minizip/unzip.h>
#include <minizip/zip.h>
#include <stdlib.h>

/* Deflate shrinks nothing by more. */
enum { MOST_RATIO = 1032 };

/* The engine reads no Zip64. */
enum { MOST_FILES = 65535 };
#define MOST_PACKAGE_BYTES ((uint64_t)INT32_MAX)

/* A file in memory, for minizip. One that is only read has no arena. */
typedef struct {
    Buffer buffer;
    size_t at;
} Stream;

static voidpf stream_open(voidpf stream, const void *name, int mode)
{
    (void)name, (void)mode;
    return stream;
}

static uLong stream_read(voidpf context, voidpf unused, void *into, uLong size)
{
    (void)unused;
    Stream *stream = context;
    size = size < stream->buffer.size - stream->at ? size : stream->buffer.size - stream->at;
    if (size)
        memcpy(into, stream->buffer.data + stream->at, size);
    stream->at += size;
    return size;
}

static uLong stream_write(voidpf context, voidpf unused, const void *from, uLong size)
{
    (void)unused;
    Stream *stream = context;
    if (stream->at + size > stream->buffer.size)
        buffer_extend(&stream->buffer, stream->at + size - stream->buffer.size);
    if (size)
        memcpy(stream->buffer.data + stream->at, from, size);
    stream->at += size;
    return size;
}

static ZPOS64_T stream_tell(voidpf stream, voidpf unused)
{
    (void)unused;
    return ((Stream *)stream)->at;
}

static long stream_seek(voidpf context, voidpf unused, ZPOS64_T offset, int origin)
{
    (void)unused;
    Stream *stream = context;
    offset += origin == ZLIB_FILEFUNC_SEEK_CUR   ? stream->at
              : origin == ZLIB_FILEFUNC_SEEK_END ? stream->buffer.size
                                                 : 0;
    if (offset > stream->buffer.size)
        return -1;
    stream->at = offset;
    return 0;
}

static int stream_succeed(voidpf stream, voidpf unused)
{
    (void)stream, (void)unused;
    return 0;
}

static zlib_filefunc64_def functions_of(Stream *stream)
{
    return (zlib_filefunc64_def){stream_open, stream_read,    stream_write,   stream_tell,
                                 stream_seek, stream_succeed, stream_succeed, stream};
}

static unzFile open_for_reading(Bytes file, Stream *stream)
{
    *stream = (Stream){{.data = (uint8_t *)file.data, .size = file.size}};
    zlib_filefunc64_def functions = functions_of(stream);
    return unzOpen2_64("", &functions);
}

static int compare_entries(const void *left, const void *right)
{
    const Pk3Entry *a = left, *b = right;
    int order = strcmp(a->key, b->key);
    return order ? order : (a->place > b->place) - (a->place < b->place);
}

static int compare_key(const void *key, const void *entry)
{
    return strcmp(key, ((const Pk3Entry *)entry)->key);
}

static int list_entry(Arena *arena, unzFile zip, Pk3 *out)
{
    char name[1024];
    unz_file_info64 info;
    int status = unzGetCurrentFileInfo64(zip, &info, name, sizeof name, NULL, 0, NULL, 0);
    if (status != UNZ_OK || !info.size_filename || info.size_filename >= sizeof name)
        return status;
    const char *key = vault_key(arena, name);
    if (key && *text_file_name(name) && path_tidy(arena, name))
        LIST_PUSH(
            arena, &out->entries,
            (Pk3Entry){key, info.uncompressed_size, unzGetOffset64(zip), path_tidy(arena, name)});
    return UNZ_OK;
}

/* Counts their marks: the count at the end of a zip may have wrapped around, or lie. */
bool pk3_lists_more_than(Bytes file, size_t entries)
{
    Stream stream;
    unzFile zip = open_for_reading(file, &stream);
    if (!zip)
        return false;
    uint64_t start = unzGetOffset64(zip);
    unzClose(zip);
    const uint8_t *end = file.data + file.size, *at = start < file.size ? file.data + start : end;
    size_t found = 0;
    for (; found <= entries && (at = memmem(at, (size_t)(end - at), "PK\1\2", 4)); at++)
        found++;
    return found > entries;
}

bool pk3_open(Arena *arena, Bytes file, Pk3 *out, Error *err)
{
    *out = (Pk3){file};
    Stream stream;
    unzFile zip = open_for_reading(file, &stream);
    unz_global_info64 whole = {0};
    int status = zip ? unzGetGlobalInfo64(zip, &whole) : UNZ_BADZIPFILE;
    for (uint64_t i = 0; status == UNZ_OK && i < whole.number_entry; i++) {
        status = i ? unzGoToNextFile(zip) : unzGoToFirstFile(zip);
        status = status == UNZ_OK ? list_entry(arena, zip, out) : status;
    }
    if (zip)
        unzClose(zip);
    if (out->entries.count)
        qsort(out->entries.items, out->entries.count, sizeof(Pk3Entry), compare_entries);
    return status == UNZ_OK
           || error_set(err, ERROR_INPUT, "bad_archive", "the package is cut short, or is no zip");
}

const Pk3Entry *pk3_find(const Pk3 *pk3, const char *key)
{
    if (!pk3->entries.count)
        return NULL;
    return bsearch(key, pk3->entries.items, pk3->entries.count, sizeof(Pk3Entry), compare_key);
}

bool pk3_read(Arena *arena, const Pk3 *pk3, const Pk3Entry *entry, Bytes *out, Error *err)
{
    if (entry->size > PK3_MOST_FILE_BYTES)
        return error_set(err, ERROR_INPUT, "bad_archive",
                         "%.200s in the package is over %d MiB, which is the limit", entry->key,
                         PK3_MOST_FILE_BYTES >> 20);
    Stream stream;
    unzFile zip = open_for_reading(pk3->file, &stream);
    bool ok = entry->size / MOST_RATIO <= pk3->file.size && zip
              && unzSetOffset64(zip, entry->place) == UNZ_OK && unzOpenCurrentFile(zip) == UNZ_OK;
    if (ok) {
        uint8_t *data = arena_take(arena, entry->size, 1);
        ok = unzReadCurrentFile(zip, data, (unsigned)entry->size) == (int)entry->size;
        ok = unzCloseCurrentFile(zip) == UNZ_OK && ok;
        *out = (Bytes){data, entry->size};
    }
    if (zip)
        unzClose(zip);
    return ok
           || error_set(err, ERROR_INPUT, "bad_archive", "%.200s in the package is damaged",
                        entry->key);
}

static bool is_compressed_already(const char *key)
{
    static const char *const EXTENSIONS[] = {".jpg", ".jpeg", ".png", ".webp", ".ogg", ".opus"};
    for (size_t i = 0; i < COUNT_OF(EXTENSIONS); i++)
        if (text_ends_any_case(key, EXTENSIONS[i]))
            return true;
    return false;
}

static bool add_piece(void *zip, Bytes piece)
{
    return zipWriteInFileInZip(zip, piece.data, (unsigned)piece.size) == ZIP_OK;
}

/* An edit of a level would change every deflated byte after it, and a client that has the package
 * before would fetch them all. So deflate starts afresh at places that the bytes themselves
 * choose, as `gzip --rsyncable` does: where a hash of the last 64 has its top bits clear. */
enum { RESTART_BITS = 15, LEAST_RUN_BYTES = 32 << 10, DEFLATED_STEP_BYTES = 16 << 10 };

typedef struct {
    zipFile zip;
    z_stream stream;
    uint64_t hash;
    size_t run_bytes;
    uLong crc;
} Deflater;

static bool deflate_run(Deflater *deflater, Bytes run, int flush)
{
    uint8_t out[DEFLATED_STEP_BYTES];
    z_stream *stream = &deflater->stream;
    stream->next_in = (Bytef *)run.data;
    stream->avail_in = (uInt)run.size;
    do {
        stream->next_out = out;
        stream->avail_out = sizeof out;
        if (deflate(stream, flush) == Z_STREAM_ERROR
            || !add_piece(deflater->zip, (Bytes){out, sizeof out - stream->avail_out}))
            return false;
    } while (!stream->avail_out);
    return true;
}

static bool deflate_piece(void *context, Bytes piece)
{
    Deflater *deflater = context;
    deflater->crc = crc32(deflater->crc, piece.data, (uInt)piece.size);
    size_t start = 0;
    for (size_t i = 0; i < piece.size; i++) {
        deflater->hash = 2 * deflater->hash + (piece.data[i] + 1U) * UINT64_C(0x9E3779B97F4A7C15);
        if (++deflater->run_bytes < LEAST_RUN_BYTES || deflater->hash >> (64 - RESTART_BITS))
            continue;
        if (!deflate_run(deflater, (Bytes){piece.data + start, i + 1 - start}, Z_FULL_FLUSH))
            return false;
        start = i + 1;
        deflater->run_bytes = 0;
    }
    return deflate_run(deflater, (Bytes){piece.data + start, piece.size - start}, Z_NO_FLUSH);
}

static bool add_deflated(zipFile zip, const VaultEntry *file, const zip_fileinfo *info)
{
    /* On a level, zlib's default takes three times as long to save a tenth. */
    enum { LEVEL = 2, MEMORY_LEVEL = 8, RAW = 1 };
    Deflater deflater = {zip};
    bool ok = deflateInit2(&deflater.stream, LEVEL, Z_DEFLATED, -MAX_WBITS, MEMORY_LEVEL,
                           Z_DEFAULT_STRATEGY)
                  == Z_OK
              && zipOpenNewFileInZip2(zip, file->key, info, NULL, 0, NULL, 0, NULL, Z_DEFLATED,
                                      LEVEL, RAW)
                     == ZIP_OK
              && mapped_pour(file->data, file->is_mapped, deflate_piece, &deflater)
              && deflate_run(&deflater, (Bytes){0}, Z_FINISH)
              && zipCloseFileInZipRaw(zip, file->data.size, deflater.crc) == ZIP_OK;
    deflateEnd(&deflater.stream);
    return ok;
}

static bool add_file(zipFile zip, const VaultEntry *file)
{
    /* The first day that a zip can name. */
    zip_fileinfo info = {.tmz_date = {.tm_mday = 1, .tm_year = 1980}};
    if (!is_compressed_already(file->key))
        return add_deflated(zip, file, &info);
    return zipOpenNewFileInZip(zip, file->key, &info, NULL, 0, NULL, 0, NULL, 0, 0) == ZIP_OK
           && mapped_pour(file->data, file->is_mapped, add_piece, zip)
           && zipCloseFileInZip(zip) == ZIP_OK;
}

/* Without `functions`, into the file at `path`. */
static bool write_all(Vault *files, const char *path, zlib_filefunc64_def *functions, Error *err)
{
    uint64_t size = 0;
    for (size_t i = 0; i < files->count; i++)
        size += files->items[i].data.size;
    if (files->count > MOST_FILES || size > MOST_PACKAGE_BYTES)
        return error_set(err, ERROR_LIMIT, "map_limit",
                         "the package would hold %zu files of %zu MiB, and the limits are %d and "
                         "2048",
                         files->count, (size_t)(size >> 20), MOST_FILES);
    vault_sort(files);
    zipFile zip = zipOpen2_64(path, APPEND_STATUS_CREATE, NULL, functions);
    bool ok = zip != NULL;
    for (size_t i = 0; ok && i < files->count; i++)
        ok = add_file(zip, &files->items[i]);
    ok = zip && zipClose(zip, NULL) == ZIP_OK && ok;
    return ok || error_set(err, ERROR_SERVER, "system", "cannot write the package");
}

bool pk3_write(Arena *arena, Vault *files, Bytes *out, Error *err)
{
    Stream stream = {{.arena = arena}};
    zlib_filefunc64_def functions = functions_of(&stream);
    bool ok = write_all(files, "", &functions, err);
    *out = buffer_bytes(&stream.buffer);
    return ok;
}

bool pk3_write_file(Vault *files, const char *path, Error *err)
{
    return write_all(files, path, NULL, err);
}
