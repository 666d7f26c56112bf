/* Holds a source against its dialect's table. Whatever is unsupported and really used draws the
 * warning `unsupported`, once, at the first place where it stands. A name that looks like a
 * compiler's, but that has no row, draws the note `unknown_name`: games and engines have such keys
 * too, so that is no warning. */
#pragma once
#include "compilers/input/source/source.h"

void source_review(Source *source, const TargetRules *target);

/* The same for the textures from `first` on, which came in through other shaders since. */
void source_review_textures(Source *source, const TargetRules *target, size_t first);
