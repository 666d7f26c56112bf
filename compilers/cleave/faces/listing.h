/* Which leaves list which faces of the world: each leaf with a cluster that a face looks into. */
#pragma once
#include "compilers/cleave/scene/scene.h"

/* For each of the level's leaves. Its nodes and faces still number their planes as the scene does.
 */
IndexList *listing_of_faces(const Scene *scene, const Level *level);

/* Appends the list to `all`, and says where. */
Range listing_append(Arena *arena, IndexList *all, IndexList list);
