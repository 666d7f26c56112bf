#include "compilers/assets/timbre/sound_reader.h"

#include "base/library.h"
#include "base/text.h"

#include <sndfile.h>
#include <stdlib.h>

#define EACH_FUNCTION(X) X(open_virtual) X(close) X(command) X(readf_float)

struct SoundReader {
#define DECLARE(name) __typeof__(sf_##name) *name;
    EACH_FUNCTION(DECLARE)
    SNDFILE *sound;
    Reader file;
};

static bool load_library(SoundReader *reader, Error *err)
{
#define WANT(name) {"sf_" #name, &reader->name},
    const LibraryFunction functions[] = {EACH_FUNCTION(WANT){0}};
    return library_load(SOUND_READER_LIBRARY, functions, "system", err);
}

static sf_count_t file_length(void *file)
{
    return (sf_count_t)((Reader *)file)->bytes.size;
}

static sf_count_t file_tell(void *file)
{
    return (sf_count_t)((Reader *)file)->offset;
}

static sf_count_t file_seek(sf_count_t offset, int origin, void *file)
{
    sf_count_t base = origin == SEEK_CUR   ? file_tell(file)
                      : origin == SEEK_END ? file_length(file)
                                           : 0;
    offset = offset < -base                      ? 0
             : offset > file_length(file) - base ? file_length(file)
                                                 : base + offset;
    ((Reader *)file)->offset = (size_t)offset;
    return offset;
}

static sf_count_t file_take(void *into, sf_count_t count, void *file)
{
    Bytes piece =
        reader_bytes(file, (size_t)count < reader_left(file) ? (size_t)count : reader_left(file));
    if (piece.size)
        memcpy(into, piece.data, piece.size);
    return (sf_count_t)piece.size;
}

/* libsndfile passes on only the comments that it knows. */
static uint64_t flac_comment(Arena *arena, Bytes file, const char *prefix)
{
    enum { COMMENTS = 4, IS_LAST = 0x80 };
    Reader reader = {file, strlen("fLaC")};
    for (uint8_t type = 0;
         !(type & IS_LAST) && !reader.overrun && bytes_start_with(file, "fLaC");) {
        uint32_t header = __builtin_bswap32(reader_u32(&reader));
        Reader block = {reader_bytes(&reader, header & 0xFFFFFF)};
        type = (uint8_t)(header >> 24);
        if ((type & ~IS_LAST) != COMMENTS)
            continue;
        reader_counted_text(&block, arena); /* the encoder's name */
        for (uint32_t left = reader_count(&block, sizeof(uint32_t)); left; left--) {
            const char *comment = reader_counted_text(&block, arena);
            if (text_starts_any_case(comment, prefix))
                return strtoull(comment + strlen(prefix), NULL, 10) & UINT32_MAX;
        }
    }
    return 0;
}

static void find_loop(Arena *arena, SoundReader *reader, SoundShape *shape)
{
    SF_INSTRUMENT instrument = {0};
    uint64_t length = flac_comment(arena, reader->file.bytes, "LOOPLENGTH=");
    if (length) {
        shape->loop_start = flac_comment(arena, reader->file.bytes, "LOOPSTART=");
        shape->loop_end = shape->loop_start + length;
    } else if (reader->command(reader->sound, SFC_GET_INSTRUMENT, &instrument, sizeof instrument)
               && instrument.loop_count > 0) {
        shape->loop_start = instrument.loops[0].start;
        shape->loop_end = instrument.loops[0].end;
    }
}

bool sound_reader_open(Arena *arena, Bytes file, SoundReader **out, SoundShape *shape, Error *err)
{
    SoundReader *reader = *out = NEW(arena, SoundReader, 1);
    if (!load_library(reader, err))
        return false;
    reader->file.bytes = file;
    SF_VIRTUAL_IO functions = {file_length, file_seek, file_take, NULL, file_tell};
    SF_INFO info = {0};
    reader->sound = reader->open_virtual(&functions, SFM_READ, &info, &reader->file);
    /* The library's own words lie in a global, which another thread may have changed. */
    if (!reader->sound)
        return error_set(err, ERROR_INPUT, "bad_asset",
                         file.size ? "it is no WAV, FLAC or MP3, or its header is damaged"
                                   : "the file is empty");
    bool is_lossy = (info.format & SF_FORMAT_TYPEMASK) == SF_FORMAT_MPEG
                    || (info.format & SF_FORMAT_TYPEMASK) == SF_FORMAT_OGG;
    *shape = (SoundShape){(uint32_t)info.channels, (uint32_t)info.samplerate,
                          is_lossy || info.frames == SF_COUNT_MAX ? 0 : (uint64_t)info.frames,
                          .is_lossy = is_lossy};
    find_loop(arena, reader, shape);
    return true;
}

void sound_reader_close(SoundReader *reader)
{
    reader->close(reader->sound);
}

size_t sound_reader_read(SoundReader *reader, float *samples, size_t most_frames)
{
    sf_count_t frames = reader->readf_float(reader->sound, samples, (sf_count_t)most_frames);
    return frames > 0 ? (size_t)frames : 0;
}
