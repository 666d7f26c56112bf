/* Kerosene's compiled sound, .kaud: 16-bit samples, or IMA ADPCM as one stream without blocks. */
#pragma once
#include "base/bytes.h"

enum { KAUD_MOST_BYTES = 256 << 20 };

typedef struct {
    int predicted, step;
} AdpcmState;

/* Start one with its first three members and `file.arena`. */
typedef struct {
    uint32_t channels, rate;
    bool is_adpcm;
    uint32_t frames, loop_start, loop_end;
    float peak; /* before clipping */
    AdpcmState states[2];
    Buffer file;
} Kaud;

/* Whether the engine would load the sound if it were that long. */
bool kaud_holds(const Kaud *sound, uint64_t frames);

/* Interleaved, with full scale at 1. What is not a number is silence. */
void kaud_append(Kaud *sound, const float *samples, size_t frames);

/* After at least one frame. */
Bytes kaud_finish(Kaud *sound);
