/* Cleave's last steps for Kerosene. */
#pragma once
#include "compilers/cleave/targets/output.h"

extern const CleaveTarget KEROSENE_CLEAVE_TARGET;
