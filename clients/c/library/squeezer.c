#include "clients/c/library/squeezer.h"

#include <stdio.h>
#include <stdlib.h>
#include <zstd.h>

/* Small tables: the default ones would double the memory that the client itself takes. */
enum { WINDOW_LOG = 18, HASH_LOG = 15, CHUNK_BYTES = 32 << 10 };

struct Squeezer {
    const char *path;
    FILE *file;
    ZSTD_CCtx *stream;
    ZSTD_inBuffer input;
    uint64_t taken;
    bool ended;
    char chunk[CHUNK_BYTES];
};

bool squeezer_open(const char *path, Squeezer **out, Error *err)
{
    Squeezer *squeezer = calloc(1, sizeof *squeezer);
    if (!squeezer || !(squeezer->stream = ZSTD_createCCtx())
        || !(squeezer->file = fopen(path, "rb"))) {
        error_from_errno(err, "cannot read %s", path);
        squeezer_close(squeezer);
        return false;
    }
    squeezer->path = path;
    ZSTD_CCtx_setParameter(squeezer->stream, ZSTD_c_windowLog, WINDOW_LOG);
    ZSTD_CCtx_setParameter(squeezer->stream, ZSTD_c_hashLog, HASH_LOG);
    *out = squeezer;
    return true;
}

bool squeezer_read(Squeezer *squeezer, void *room, size_t size, size_t *filled, Error *err)
{
    ZSTD_outBuffer output = {room, size, 0};
    while (!output.pos && !squeezer->ended) {
        if (squeezer->input.pos == squeezer->input.size && !feof(squeezer->file)) {
            squeezer->input = (ZSTD_inBuffer){
                squeezer->chunk, fread(squeezer->chunk, 1, CHUNK_BYTES, squeezer->file), 0};
            squeezer->taken += squeezer->input.size;
        }
        bool last = feof(squeezer->file);
        size_t left = ZSTD_compressStream2(squeezer->stream, &output, &squeezer->input,
                                           last ? ZSTD_e_end : ZSTD_e_continue);
        if (ferror(squeezer->file) || ZSTD_isError(left))
            return error_from_errno(err, "cannot read %s", squeezer->path);
        squeezer->ended = last && !left;
    }
    *filled = output.pos;
    return true;
}

uint64_t squeezer_taken(const Squeezer *squeezer)
{
    return squeezer->taken;
}

void squeezer_close(Squeezer *squeezer)
{
    if (!squeezer)
        return;
    if (squeezer->file)
        fclose(squeezer->file);
    ZSTD_freeCCtx(squeezer->stream);
    free(squeezer);
}
