/* Cleave's steps for Quake 3 and Qfusion. */
#pragma once
#include "compilers/cleave/targets/output.h"

extern const CleaveTarget QUAKE3_CLEAVE_TARGET;
