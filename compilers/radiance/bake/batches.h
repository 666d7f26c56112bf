/* Sorts a block's luxels into batches. A ray packet costs the same however many of its lanes hold a
 * ray, and more the wider it is, so batches are made full and tight. Faces side by side have their
 * border luxels in the same places, and those share a lane. */
#pragma once
#include "compilers/radiance/bake/bake.h"

/* Places the block's luxels, and gives them their seats. Returns, in the tracer's scratch, the
 * luxel of each lane of each batch. */
const Luxel *batches_form(Tracer *tracer, Bake *bake, LuxelBlock *block);

/* Of 1 to PACKET_LANES luxels. */
LuxelBatch batch_of(const Luxel *luxels, uint32_t count);

void region_add_batch(Region *region, const LuxelBatch *batch);
Region region_of_block(const LuxelBlock *block);
