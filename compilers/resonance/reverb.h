/* The formulas that turn a place's measurements into how it sounds, and that compare two places. */
#pragma once
#include "compilers/formats/kerosene/acoustics.h"

static const double LEAST_RT60 = 0.05, MOST_RT60 = 20, MOST_PREDELAY = 0.08;

/* Means over the flights of sound between surfaces. */
typedef struct {
    double length, length_squared;
    double log_kept[BAND_COUNT]; /* ln(1 - absorption) where they end */
    double first_length;         /* of those that start at the listener */
    double escaped;              /* the share of rays, not of flights, that end in the sky */
} Flights;

/* Eyring's formula, with the loss in air. */
Reverb reverb_of(const Flights *flights);

/* `share` of the way from one to the other; times and lengths mix geometrically. */
Reverb reverb_mix(const Reverb *from, const Reverb *to, double share);

/* Whether a listener would take them for one room. */
bool reverb_alike(const Reverb *a, const Reverb *b);
