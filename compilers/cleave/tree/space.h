/* A tree with its leaves made out: what bounds each, what lies beyond, and which are open. */
#pragma once
#include "compilers/cleave/scene/scene.h"
#include "compilers/cleave/tree/tree.h"

#define OUTSIDE UINT32_MAX

/* A polygon that two leaves share. Its plane looks into the first, which may be OUTSIDE. */
typedef struct {
    uint32_t leaves[2];
    Plane plane;
    Winding winding;
    bool is_hint;
} LeafPortal;

typedef struct Space {
    Tree tree;
    Box bounds; /* beyond which is outside */
    LIST(LeafPortal) portals;
    uint32_t *first_portal; /* for each leaf and one more, into leaf_portals */
    uint32_t *leaf_portals;
    Box *leaf_bounds;
    bool *open;
    bool *in_visblocker; /* NULL if the space has none */
} Space;

/* Without `earlier`, a leaf is open unless a structural solid fills it. With it, a leaf is open
 * where that space is, so `facets` need hold only what bounds its open leaves. */
Space space_build(const Scene *scene, Arena *arena, FacetList facets, const Space *earlier);

/* Finds the portals of a space that has only its tree and bounds. */
void space_cut_portals(const Scene *scene, Arena *arena, Space *space);

static inline uint32_t portal_beyond(const LeafPortal *portal, uint32_t leaf)
{
    return portal->leaves[portal->leaves[0] == leaf];
}
