/* A recipe made solid: every element of every instance, in its place. Still metres, with Y up. */
#pragma once
#include "compilers/input/recipe/evaluate.h"

/* One element of one instance. */
typedef struct {
    const Instance *instance;
    const Element *element;
    const Body *body; /* in the part's frame, and undamaged */
    Transform transform;
    PieceList pieces;
} Member;

typedef struct {
    const Member *member;
    Opening opening;
} Doorway;

typedef enum { DEBRIS_BLASTED, DEBRIS_FALLEN, DEBRIS_HANGING } DebrisKind;

/* One connected lump. A hanging one has lost its support, but no collapse has come to take it. */
typedef struct {
    DebrisKind kind;
    uint32_t hit; /* that took it, or the last one */
    double volume;
    Box bounds;
    IndexList instances;
} Debris;

typedef struct {
    const Recipe *recipe;
    Csg *csg;
    LIST(Member) members; /* by instance, then element */
    LIST(Doorway) doorways;
    Box bounds;       /* before any damage */
    bool *is_damaged; /* for each group */
    LIST(Debris) debris;
} Building;

/* Makes it undamaged. `brushes_before` counts toward the limit on a map's brushes. */
bool building_raise(Csg *csg, const Recipe *recipe, size_t brushes_before, Building *out);

/* The pieces of all members, and for each the index of its member. */
PieceList building_pieces(const Building *building, Arena *arena, IndexList *owners);

const Binding *building_binding(const Building *building, const Member *member, const Facet *facet);

/* In a merged recipe, and so able to take damage. */
static inline bool member_is_merged(const Building *building, const Member *member)
{
    return building->recipe->is_merged && !member->element->is_standalone;
}

static inline bool members_are_one_union(const Building *building, const Member *a, const Member *b)
{
    return member_is_merged(building, a) && member_is_merged(building, b)
           && a->instance->group == b->instance->group;
}
