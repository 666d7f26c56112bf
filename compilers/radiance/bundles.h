/* Sorts a block's luxels into bundles. A beam costs the same however many of its lanes hold a ray,
 * and more the wider it is, so bundles are made full and tight. Faces side by side have their
 * border luxels in the same places, and those share a lane. */
#pragma once
#include "compilers/radiance/bake.h"

/* Places the block's luxels, and gives them their seats. Returns, in the tracer's scratch, the
 * luxel of each lane of each bundle. */
const Luxel *bundles_form(Tracer *tracer, Bake *bake, LuxelBlock *block);

/* Of 1 to BEAM_LANES luxels. */
Bundle bundle_of(const Luxel *luxels, uint32_t count);

void region_add_bundle(Region *region, const Bundle *bundle);
Region region_of_block(const LuxelBlock *block);
