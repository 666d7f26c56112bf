/* Cleave's steps for Quake's and Half-Life's formats. */
#pragma once
#include "compilers/cleave/targets/output.h"

extern const CleaveTarget QUAKE_CLEAVE_TARGET;
