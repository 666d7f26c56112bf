/* Decodes a sound file. Only this module sees libsndfile, which it loads on demand so that other
 * tasks start quickly. */
#pragma once
#include "base/bytes.h"

#define SOUND_READER_LIBRARY "libsndfile.so.1"

typedef struct SoundReader SoundReader;

/* All as the file's header has it. */
typedef struct {
    uint32_t channels, rate;
    uint64_t frames;               /* 0 if it does not say, or only guesses */
    uint64_t loop_start, loop_end; /* the end is past the loop's last frame; 0 for no loop */
    bool is_lossy;
} SoundShape;

/* Borrows `file`. Fails with the code "bad_asset". */
bool sound_reader_open(Arena *arena, Bytes file, SoundReader **out, SoundShape *shape, Error *err);
void sound_reader_close(SoundReader *reader);

/* Interleaved, with full scale at 1. Returns how many frames it gave: 0 at the end. */
size_t sound_reader_read(SoundReader *reader, float *samples, size_t most_frames);
