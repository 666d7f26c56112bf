/* Sorts a block's luxels into batches. A ray packet costs the same however many of its lanes hold a
 * ray, and more the wider it is, so batches are made full and tight. Faces side by side have their
 * border luxels in the same places, and those share a lane. */
#pragma once
#include "compilers/radiance/bake/bake.h"

/* Places the luxels of every block, and gives each a lane. False if cancelled. */
bool batches_form(Bake *bake);

/* The luxel of each lane of each of the block's batches. Idle lanes are not set. */
const LuxelId *batches_luxels(Arena *arena, const Bake *bake, const LuxelBlock *block);

/* Of 1 to PACKET_LANES luxels. */
LuxelBatch batch_of(const Luxel *luxels, uint32_t count);

void region_add_batch(Region *region, const LuxelBatch *batch);
Region region_of_block(const LuxelBlock *block);
