/* Reads a zip or a tar, plain or in gzip or zstd, one entry after another. Only this module sees
 * libarchive, which it loads on demand so that other tasks start quickly. Names are converted by
 * LC_CTYPE, which must be a UTF-8 locale. */
#pragma once
#include "base/bytes.h"

#define ARCHIVE_READER_LIBRARY "libarchive.so.13"

typedef struct ArchiveReader ArchiveReader;

typedef enum { ENTRY_END, ENTRY_FILE, ENTRY_FOLDER, ENTRY_LINK, ENTRY_SPECIAL } EntryKind;

typedef struct {
    EntryKind kind;
    const char *path;      /* as stored, so not to be trusted; lasts until the next entry */
    uint64_t claimed_size; /* 0 if it makes no claim */
} ArchiveEntry;

/* A damaged archive, or a file that is none, fails with the code "bad_archive". */
bool archive_reader_open(Arena *arena, const char *path, ArchiveReader **out, Error *err);
void archive_reader_close(ArchiveReader *reader);

bool archive_reader_next(ArchiveReader *reader, ArchiveEntry *out, Error *err);

/* The entry's next bytes, which last until the next call. Empty at its end. */
bool archive_reader_read(ArchiveReader *reader, Bytes *out, Error *err);

/* Whether it is compressed as a whole, so that passing over an entry costs as much as reading it.
 */
bool archive_reader_is_one_stream(const ArchiveReader *reader);

/* How far into the file itself it has come. */
uint64_t archive_reader_place(const ArchiveReader *reader);
