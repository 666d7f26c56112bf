#include "compilers/input/recipe/damage.h"

#include "compilers/core/geometry/disjoint_sets.h"

/* ashlar's own figures. */
static const double SUPPORT_GAP = 1e-3, JOINED_GAP = 1e-6, UNCHANGED = 1e-9;

/* Pieces of several members. */
typedef struct {
    PieceList pieces;
    IndexList owners;
    LIST(Piece *) homes; /* where each lies in its member, if it still does */
} Heap;

typedef LIST(Debris) DebrisList;

/* An island is a set of pieces that touch in the undamaged building. Damage joins nothing, so a
 * collapse need only look at the islands that were hit. */
typedef struct {
    Building *building;
    Workshop *shop;
    const BoxTree *member_index;
    double ground;
    bool *is_shaken; /* for each island: hit since the last collapse */
    size_t island_count;
    DebrisList afloat; /* what never had support */
} Wrecker;

static uint32_t group_of(const Wrecker *wrecker, const Heap *heap, size_t index)
{
    return wrecker->building->members.items[heap->owners.items[index]].instance->group;
}

/* For each piece, the first that it is connected to. Only support passes between groups. */
static uint32_t *connect(const Wrecker *wrecker, Arena *arena, const Heap *heap, bool for_support)
{
    Workshop *shop = wrecker->shop;
    const Piece *pieces = heap->pieces.items;
    double gap = for_support ? SUPPORT_GAP : JOINED_GAP;
    const BoxTree *index = pieces_index(arena, heap->pieces);
    uint32_t *parents = sets_create(arena, heap->pieces.count);
    for (uint32_t i = 0; i < heap->pieces.count; i++) {
        ArenaMark mark = arena_mark(shop->scratch);
        IndexList near =
            workshop_is_spent(shop)
                ? (IndexList){0}
                : box_tree_search(index, shop->scratch, box_grown(pieces[i].bounds, 2 * gap));
        shop->effort.steps += 16 + near.count;
        for (size_t k = 0; k < near.count && near.items[k] < i; k++) {
            uint32_t other = near.items[k], own = sets_root(parents, i),
                     its = sets_root(parents, other);
            if (own != its
                && (for_support || group_of(wrecker, heap, i) == group_of(wrecker, heap, other))
                && pieces_touch(shop, &pieces[i], &pieces[other], gap))
                parents[own > its ? own : its] = own > its ? its : own;
        }
        arena_rewind(shop->scratch, mark);
    }
    for (uint32_t i = 0; i < heap->pieces.count; i++)
        parents[i] = sets_root(parents, i);
    return parents;
}

static void add_to_heap(Arena *arena, Heap *heap, Piece *piece, uint32_t owner)
{
    LIST_PUSH(arena, &heap->pieces, *piece);
    LIST_PUSH(arena, &heap->owners, owner);
    LIST_PUSH(arena, &heap->homes, piece);
}

/* The heap's connected lumps. Each keeps the order of its pieces. */
static Heap *lumps_of(const Wrecker *wrecker, Arena *arena, const Heap *heap, size_t *count)
{
    uint32_t *firsts = connect(wrecker, arena, heap, false);
    uint32_t *numbers = NEW(arena, uint32_t, heap->pieces.count);
    Heap *lumps = NEW(arena, Heap, heap->pieces.count);
    *count = 0;
    for (uint32_t i = 0; i < heap->pieces.count; i++) {
        numbers[i] = firsts[i] == i ? (uint32_t)(*count)++ : numbers[firsts[i]];
        add_to_heap(arena, &lumps[numbers[i]], heap->homes.items[i], heap->owners.items[i]);
    }
    return lumps;
}

static Debris describe(const Wrecker *wrecker, const Heap *lump, DebrisKind kind, uint32_t hit)
{
    const Building *building = wrecker->building;
    Debris debris = {kind, hit, carve_volume(wrecker->shop, lump->pieces),
                     pieces_bounds(lump->pieces)};
    for (size_t i = 0; i < lump->owners.count; i++) {
        uint32_t instance = (uint32_t)(building->members.items[lump->owners.items[i]].instance
                                       - building->recipe->instances.items);
        if (!i || debris.instances.items[debris.instances.count - 1] != instance)
            LIST_PUSH(wrecker->shop->arena, &debris.instances, instance);
    }
    return debris;
}

/* The merged pieces of the shaken islands; or all of them, before there are islands. */
static Heap gather(const Wrecker *wrecker, Arena *arena)
{
    const Building *building = wrecker->building;
    Heap heap = {0};
    for (uint32_t i = 0; i < building->members.count; i++) {
        const Member *member = &building->members.items[i];
        wrecker->shop->effort.steps += 1 + member->pieces.count / 8;
        for (size_t k = 0; k < member->pieces.count && member_is_merged(building, member); k++)
            if (!wrecker->is_shaken || wrecker->is_shaken[member->pieces.items[k].island])
                add_to_heap(arena, &heap, &member->pieces.items[k], i);
    }
    return heap;
}

static Heap unsupported_of(const Wrecker *wrecker, Arena *arena, const Heap *heap,
                           const uint32_t *firsts)
{
    bool *stands = NEW(arena, bool, heap->pieces.count);
    for (size_t i = 0; i < heap->pieces.count; i++)
        stands[firsts[i]] |= heap->pieces.items[i].bounds.mins.y <= wrecker->ground + SUPPORT_GAP;
    Heap unsupported = {0};
    for (size_t i = 0; i < heap->pieces.count; i++)
        if (!stands[firsts[i]])
            add_to_heap(arena, &unsupported, heap->homes.items[i], heap->owners.items[i]);
    return unsupported;
}

static void survey(Wrecker *wrecker, Arena *arena)
{
    const Building *building = wrecker->building;
    Arena *lasting = wrecker->shop->arena;
    Box *boxes = arena_take(lasting, building->members.count, sizeof *boxes);
    for (size_t i = 0; i < building->members.count; i++) {
        PieceList pieces = building->members.items[i].pieces;
        boxes[i] = pieces.count ? pieces_bounds(pieces) : (Box){0};
    }
    wrecker->member_index = box_tree_build(lasting, boxes, building->members.count);

    Heap all = gather(wrecker, arena);
    wrecker->ground = pieces_bounds(all.pieces).mins.y;
    const uint32_t *firsts = connect(wrecker, arena, &all, true);
    for (size_t i = 0; i < all.pieces.count; i++)
        all.homes.items[i]->island =
            firsts[i] == i ? (uint32_t)wrecker->island_count++ : all.homes.items[firsts[i]]->island;
    wrecker->is_shaken = NEW(lasting, bool, wrecker->island_count);

    size_t count;
    Heap unsupported = unsupported_of(wrecker, arena, &all, firsts);
    const Heap *lumps = lumps_of(wrecker, arena, &unsupported, &count);
    for (size_t i = 0; i < count; i++)
        LIST_PUSH(lasting, &wrecker->afloat, describe(wrecker, &lumps[i], DEBRIS_HANGING, 0));
}

static bool was_always_afloat(const Wrecker *wrecker, const Debris *debris)
{
    wrecker->shop->effort.steps += wrecker->afloat.count / 8;
    for (size_t i = 0; i < wrecker->afloat.count; i++) {
        const Debris *old = &wrecker->afloat.items[i];
        if (fabs(old->volume - debris->volume) <= UNCHANGED
            && vec3_distance(old->bounds.mins, debris->bounds.mins) <= UNCHANGED
            && vec3_distance(old->bounds.maxs, debris->bounds.maxs) <= UNCHANGED)
            return true;
    }
    return false;
}

static void remove_lump(Wrecker *wrecker, const Heap *lump)
{
    for (size_t i = 0; i < lump->pieces.count; i++) {
        lump->homes.items[i]->count = 0;
        wrecker->building->is_damaged[group_of(wrecker, lump, i)] = true;
    }
}

/* Lists what has lost its support, and takes it away if it is to fall. */
static void settle(Wrecker *wrecker, Arena *arena, DebrisKind kind, uint32_t hit)
{
    Building *building = wrecker->building;
    Heap shaken = gather(wrecker, arena);
    Heap unsupported =
        unsupported_of(wrecker, arena, &shaken, connect(wrecker, arena, &shaken, true));
    size_t count;
    const Heap *lumps = lumps_of(wrecker, arena, &unsupported, &count);
    for (size_t i = 0; i < count; i++) {
        Debris debris = describe(wrecker, &lumps[i], kind, hit);
        if (was_always_afloat(wrecker, &debris))
            continue;
        LIST_PUSH(wrecker->shop->arena, &building->debris, debris);
        if (kind == DEBRIS_FALLEN)
            remove_lump(wrecker, &lumps[i]);
    }
    for (size_t i = 0; i < unsupported.owners.count; i++)
        if (!i || unsupported.owners.items[i] != unsupported.owners.items[i - 1])
            pieces_drop_empty(&building->members.items[unsupported.owners.items[i]].pieces);
    memset(wrecker->is_shaken, 0, wrecker->island_count * sizeof *wrecker->is_shaken);
}

/* Returns what the solid took. */
static Heap blast(Wrecker *wrecker, Arena *arena, PieceList solid)
{
    Building *building = wrecker->building;
    IndexList near = box_tree_search(wrecker->member_index, arena, pieces_bounds(solid));
    Heap taken = {0};
    for (size_t i = 0; i < near.count; i++) {
        Member *member = &building->members.items[near.items[i]];
        PieceList removed = {0};
        if (member_is_merged(building, member))
            carve_subtract(wrecker->shop, &member->pieces, solid, &removed);
        for (size_t k = 0; k < removed.count; k++) {
            add_to_heap(arena, &taken, &removed.items[k], near.items[i]);
            wrecker->is_shaken[removed.items[k].island] = true;
            building->is_damaged[member->instance->group] = true;
        }
    }
    return taken;
}

static bool strike(Wrecker *wrecker, Arena *arena, uint32_t number)
{
    Building *building = wrecker->building;
    const Recipe *recipe = building->recipe;
    const Hit *hit = &recipe->hits.items[number];
    Body body;
    if (!evaluate(wrecker->shop, &recipe->log, &hit->solid, &body))
        return false;
    PieceList solid = {0};
    Transform transform = pose_transform(hit->pose);
    pieces_add_moved(wrecker->shop, &solid, body.pieces, &transform);
    Heap taken = blast(wrecker, arena, solid);
    size_t count;
    const Heap *lumps = lumps_of(wrecker, arena, &taken, &count);
    for (size_t i = 0; i < count; i++)
        LIST_PUSH(wrecker->shop->arena, &building->debris,
                  describe(wrecker, &lumps[i], DEBRIS_BLASTED, number));
    if (count && hit->collapses)
        settle(wrecker, arena, DEBRIS_FALLEN, number);
    if (number + 1 == recipe->hits.count)
        settle(wrecker, arena, DEBRIS_HANGING, number);
    return evaluate_may_go_on(wrecker->shop, &recipe->log, hit->at);
}

bool damage_replay(Building *building)
{
    if (!building->recipe->hits.count)
        return true;
    Wrecker wrecker = {building, building->shop};
    Arena arena = arena_like(building->shop->arena);
    survey(&wrecker, &arena);
    bool ok = true;
    for (uint32_t i = 0; ok && i < building->recipe->hits.count; i++) {
        arena_rewind(&arena, (ArenaMark){0});
        ok = strike(&wrecker, &arena, i);
    }
    arena_destroy(&arena);
    return ok;
}
