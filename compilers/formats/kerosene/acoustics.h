/* A .kbsp's acoustics: its rooms, and the room of each leaf. */
#pragma once
#include "base/bytes.h"
#include "compilers/core/model/material.h"

enum { NO_ROOM = 0xFFFF };
enum { ROOM_WATER = 1, ROOM_OUTDOOR = 2, ROOM_OVERRIDE = 4, ROOM_INHERITED = 8 };

/* How a place sounds. Times are in seconds, and shares run from 0 to 1. */
typedef struct {
    double rt60[BAND_COUNT]; /* to fade by 60 dB */
    double absorption[BAND_COUNT];
    double mean_free_path;
    double predelay;
    double openness; /* the share of sound that escapes to the sky */
    double wet;
    double diffusion;
} Reverb;

typedef struct {
    Reverb reverb;
    Box bounds;
    double volume;
    uint32_t flags; /* ROOM_* */
    uint32_t leaf_count;
} Room;

typedef struct {
    LIST(Room) rooms;
    IndexList room_of_leaf; /* or NO_ROOM */
} Acoustics;

/* The two lumps; both are empty if there are no rooms. */
void acoustics_write(Arena *arena, const Acoustics *acoustics, Bytes *rooms, Bytes *leaves);

/* A room's bounds come back as the cube round its stored centre that has its radius. Fails with the
 * code "corrupt_level". */
bool acoustics_read(Arena *arena, Bytes rooms, Bytes leaves, Acoustics *out, Error *err);
