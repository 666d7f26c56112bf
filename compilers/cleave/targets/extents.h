/* Quake's formats do not store a lightmap's size: each engine works it out from the face, in its
 * own precision. Where a corner is within rounding of a luxel line they can differ by a column, and
 * the lightmap is then drawn sheared. */
#pragma once
#include "compilers/core/job.h"
#include "compilers/core/model/level.h"

/* Gives each lit face its lightmap's place and size. One that engines would disagree on first gets
 * a mapping that is shifted by a small part of a texel. */
void extents_settle(Job *job, Level *level);
