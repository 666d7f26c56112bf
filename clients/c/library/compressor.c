#include "clients/c/library/compressor.h"

#include <stdio.h>
#include <stdlib.h>
#include <zstd.h>

/* Small tables: the default ones would double the memory that the client itself takes. */
enum { WINDOW_LOG = 18, HASH_LOG = 15, CHUNK_BYTES = 32 << 10 };

struct Compressor {
    const char *path;
    FILE *file;
    ZSTD_CCtx *stream;
    ZSTD_inBuffer input;
    uint64_t taken;
    bool ended;
    char chunk[CHUNK_BYTES];
};

bool compressor_open(const char *path, uint64_t skipped, Compressor **out, Error *err)
{
    Compressor *compressor = calloc(1, sizeof *compressor);
    if (!compressor || !(compressor->stream = ZSTD_createCCtx())
        || !(compressor->file = fopen(path, "rb"))) {
        error_from_errno(err, "cannot read %s", path);
        compressor_close(compressor);
        return false;
    }
    compressor->path = path;
    ZSTD_CCtx_setParameter(compressor->stream, ZSTD_c_windowLog, WINDOW_LOG);
    ZSTD_CCtx_setParameter(compressor->stream, ZSTD_c_hashLog, HASH_LOG);
    /* It shows if the parts of a resumed upload are of different files. */
    ZSTD_CCtx_setParameter(compressor->stream, ZSTD_c_checksumFlag, 1);
    char room[CHUNK_BYTES];
    for (size_t filled = 1; skipped && filled; skipped -= filled) {
        if (!compressor_read(compressor, room,
                             skipped < sizeof room ? (size_t)skipped : sizeof room, &filled, err)) {
            compressor_close(compressor);
            return false;
        }
    }
    *out = compressor;
    return true;
}

bool compressor_read(Compressor *compressor, void *room, size_t size, size_t *filled, Error *err)
{
    ZSTD_outBuffer output = {room, size, 0};
    while (!output.pos && !compressor->ended) {
        if (compressor->input.pos == compressor->input.size && !feof(compressor->file)) {
            compressor->input = (ZSTD_inBuffer){
                compressor->chunk, fread(compressor->chunk, 1, CHUNK_BYTES, compressor->file), 0};
            compressor->taken += compressor->input.size;
        }
        bool last = feof(compressor->file);
        size_t left = ZSTD_compressStream2(compressor->stream, &output, &compressor->input,
                                           last ? ZSTD_e_end : ZSTD_e_continue);
        if (ferror(compressor->file) || ZSTD_isError(left))
            return error_from_errno(err, "cannot read %s", compressor->path);
        compressor->ended = last && !left;
    }
    *filled = output.pos;
    return true;
}

uint64_t compressor_taken(const Compressor *compressor)
{
    return compressor->taken;
}

void compressor_close(Compressor *compressor)
{
    if (!compressor)
        return;
    if (compressor->file)
        fclose(compressor->file);
    ZSTD_freeCCtx(compressor->stream);
    free(compressor);
}
