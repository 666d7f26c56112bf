/* Kerosene's portal file, .kprt. */
#pragma once
#include "base/bytes.h"
#include "compilers/core/model/portals.h"

Bytes kprt_write(Arena *arena, const Portals *portals);
