/* Timbre: WAV, FLAC and MP3 to .kaud. */
#pragma once
#include "compilers/assets/asset.h"

#define TIMBRE_SOUNDS ((const char *const[]){".wav", ".flac", ".mp3", NULL})

/* The sounds in sound/, each with what sound/timbre.kcfg says of it. */
void timbre_find_orders(AssetScan *scan);

/* Settings: `encoding` (adpcm or pcm16), `gain`, `mono`, `loopstart` and `loopend`. */
bool timbre_compile(AssetWork *work, Error *err);

/* Fails with the code "bad_asset" if the pair is no valid setting. */
bool timbre_check_setting(const Pair *pair, Error *err);
