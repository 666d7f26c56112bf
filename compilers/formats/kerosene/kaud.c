#include "compilers/formats/kerosene/kaud.h"

#include <math.h>

enum { HEADER_BYTES = 64, FULL_SCALE = 32767, NEGATIVE = 8 };

/* The IMA's tables. */
static const int16_t STEPS[] = {
    7,     8,     9,     10,    11,    12,    13,    14,    16,    17,    19,   21,    23,
    25,    28,    31,    34,    37,    41,    45,    50,    55,    60,    66,   73,    80,
    88,    97,    107,   118,   130,   143,   157,   173,   190,   209,   230,  253,   279,
    307,   337,   371,   408,   449,   494,   544,   598,   658,   724,   796,  876,   963,
    1060,  1166,  1282,  1411,  1552,  1707,  1878,  2066,  2272,  2499,  2749, 3024,  3327,
    3660,  4026,  4428,  4871,  5358,  5894,  6484,  7132,  7845,  8630,  9493, 10442, 11487,
    12635, 13899, 15289, 16818, 18500, 20350, 22385, 24623, 27086, 29794, 32767};
static const int8_t STEP_CHANGES[] = {-1, -1, -1, -1, 2, 4, 6, 8};

static int within(int value, int least, int most)
{
    return value < least ? least : value > most ? most : value;
}

/* Without branches, since sound leaves nothing to predict. */
static inline unsigned adpcm_code(AdpcmState *state, int sample)
{
    int step = STEPS[state->step], rest = sample - state->predicted, sign = -(rest < 0),
        change = step >> 3;
    unsigned code = 0;
    rest = (rest ^ sign) - sign;
#pragma GCC unroll 3
    for (int bit = 0; bit < 3; bit++, step >>= 1) {
        int taken = -(rest >= step);
        code = 2 * code + (unsigned)-taken;
        rest -= step & taken;
        change += step & taken;
    }
    state->predicted = within(state->predicted + ((change ^ sign) - sign), INT16_MIN, INT16_MAX);
    state->step = within(state->step + STEP_CHANGES[code], 0, (int)COUNT_OF(STEPS) - 1);
    return code | (NEGATIVE & (unsigned)sign);
}

static uint64_t bytes_for(const Kaud *sound, uint64_t frames)
{
    uint64_t samples = frames * sound->channels;
    return HEADER_BYTES + (sound->is_adpcm ? (samples + 1) / 2 : 2 * samples);
}

bool kaud_holds(const Kaud *sound, uint64_t frames)
{
    return frames <= UINT32_MAX && bytes_for(sound, frames) <= KAUD_MOST_BYTES;
}

static int quantised(float *peak, float sample)
{
    float size = isnan(sample) ? 0 : fabsf(sample);
    *peak = size > *peak ? size : *peak;
    int steps = (int)((double)((size < 1 ? size : 1) * FULL_SCALE) + 0.5);
    int sign = -(sample < 0);
    return (steps ^ sign) - sign;
}

void kaud_append(Kaud *sound, const float *samples, size_t frames)
{
    size_t first = (size_t)sound->frames * sound->channels, count = frames * sound->channels;
    sound->frames += (uint32_t)frames;
    buffer_zeros(&sound->file, bytes_for(sound, sound->frames) - sound->file.size);
    uint8_t *data = sound->file.data + HEADER_BYTES;
    /* A channel at a time, with copies of its state that no store to `data` can touch. */
    for (size_t channel = 0, channels = sound->channels; channel < channels; channel++) {
        AdpcmState state = sound->states[channel];
        float peak = sound->peak;
        for (size_t at = first + channel; at < first + count; at += channels) {
            int sample = quantised(&peak, samples[at - first]);
            if (sound->is_adpcm) {
                data[at / 2] |= (uint8_t)(adpcm_code(&state, sample) << at % 2 * 4);
            } else {
                data[2 * at] = (uint8_t)sample;
                data[2 * at + 1] = (uint8_t)((unsigned)sample >> 8);
            }
        }
        sound->states[channel] = state;
        sound->peak = peak;
    }
}

Bytes kaud_finish(Kaud *sound)
{
    Buffer header = {.data = sound->file.data, .capacity = HEADER_BYTES};
    buffer_text(&header, "KRAU");
    buffer_u32(&header, 1);
    buffer_u16(&header, (uint16_t)sound->channels);
    buffer_u16(&header, sound->is_adpcm);
    buffer_u32(&header, sound->rate);
    buffer_u32(&header, sound->frames);
    buffer_u32(&header, sound->loop_start);
    buffer_u32(&header, sound->loop_end);
    buffer_f32(&header, fminf(sound->peak, 1));
    return buffer_bytes(&sound->file);
}
