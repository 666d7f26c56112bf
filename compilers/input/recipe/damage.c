#include "compilers/input/recipe/damage.h"

#include "compilers/core/geometry/disjoint_sets.h"

/* ashlar's own figures. */
static const double SUPPORT_GAP = 1e-3, JOINED_GAP = 1e-6, UNCHANGED = 1e-9;

/* Pieces of several members. */
typedef struct {
    PieceList pieces;
    IndexList owners;
    LIST(Piece *) homes; /* where each lies in its member, if it still does */
} PieceSet;

typedef LIST(Debris) DebrisList;

/* An island is a set of pieces that touch in the undamaged building. Damage joins nothing, so a
 * collapse need only look at the islands that were hit. */
typedef struct {
    Building *building;
    Csg *csg;
    const BoxTree *member_index;
    double ground;
    bool *is_shaken; /* for each island: hit since the last collapse */
    size_t island_count;
    DebrisList afloat; /* what never had support */
} DamageState;

static uint32_t group_of(const DamageState *damage, const PieceSet *set, size_t index)
{
    return damage->building->members.items[set->owners.items[index]].instance->group;
}

/* For each piece, the first that it is connected to. Only support passes between groups. */
static uint32_t *connect(const DamageState *damage, Arena *arena, const PieceSet *set,
                         bool for_support)
{
    Csg *csg = damage->csg;
    const Piece *pieces = set->pieces.items;
    double gap = for_support ? SUPPORT_GAP : JOINED_GAP;
    const BoxTree *index = pieces_index(arena, set->pieces);
    uint32_t *parents = sets_create(arena, set->pieces.count);
    for (uint32_t i = 0; i < set->pieces.count; i++) {
        ArenaMark mark = arena_mark(csg->scratch);
        IndexList near = csg_is_spent(csg) ? (IndexList){0}
                                           : box_tree_search(index, csg->scratch,
                                                             box_grown(pieces[i].bounds, 2 * gap));
        csg->work.steps += 16 + near.count;
        for (size_t k = 0; k < near.count && near.items[k] < i; k++) {
            uint32_t other = near.items[k], own = sets_root(parents, i),
                     its = sets_root(parents, other);
            if (own != its
                && (for_support || group_of(damage, set, i) == group_of(damage, set, other))
                && pieces_touch(csg, &pieces[i], &pieces[other], gap))
                parents[own > its ? own : its] = own > its ? its : own;
        }
        arena_rewind(csg->scratch, mark);
    }
    for (uint32_t i = 0; i < set->pieces.count; i++)
        parents[i] = sets_root(parents, i);
    return parents;
}

static void add_to_set(Arena *arena, PieceSet *set, Piece *piece, uint32_t owner)
{
    LIST_PUSH(arena, &set->pieces, *piece);
    LIST_PUSH(arena, &set->owners, owner);
    LIST_PUSH(arena, &set->homes, piece);
}

/* The set's connected lumps. Each keeps the order of its pieces. */
static PieceSet *lumps_of(const DamageState *damage, Arena *arena, const PieceSet *set,
                          size_t *count)
{
    uint32_t *firsts = connect(damage, arena, set, false);
    uint32_t *numbers = NEW(arena, uint32_t, set->pieces.count);
    PieceSet *lumps = NEW(arena, PieceSet, set->pieces.count);
    *count = 0;
    for (uint32_t i = 0; i < set->pieces.count; i++) {
        numbers[i] = firsts[i] == i ? (uint32_t)(*count)++ : numbers[firsts[i]];
        add_to_set(arena, &lumps[numbers[i]], set->homes.items[i], set->owners.items[i]);
    }
    return lumps;
}

static Debris describe(const DamageState *damage, const PieceSet *lump, DebrisKind kind,
                       uint32_t hit)
{
    const Building *building = damage->building;
    Debris debris = {kind, hit, carve_volume(damage->csg, lump->pieces),
                     pieces_bounds(lump->pieces)};
    for (size_t i = 0; i < lump->owners.count; i++) {
        uint32_t instance = (uint32_t)(building->members.items[lump->owners.items[i]].instance
                                       - building->recipe->instances.items);
        if (!i || debris.instances.items[debris.instances.count - 1] != instance)
            LIST_PUSH(damage->csg->arena, &debris.instances, instance);
    }
    return debris;
}

/* The merged pieces of the shaken islands; or all of them, before there are islands. */
static PieceSet gather(const DamageState *damage, Arena *arena)
{
    const Building *building = damage->building;
    PieceSet set = {0};
    for (uint32_t i = 0; i < building->members.count; i++) {
        const Member *member = &building->members.items[i];
        damage->csg->work.steps += 1 + member->pieces.count / 8;
        for (size_t k = 0; k < member->pieces.count && member_is_merged(building, member); k++)
            if (!damage->is_shaken || damage->is_shaken[member->pieces.items[k].island])
                add_to_set(arena, &set, &member->pieces.items[k], i);
    }
    return set;
}

static PieceSet unsupported_of(const DamageState *damage, Arena *arena, const PieceSet *set,
                               const uint32_t *firsts)
{
    bool *stands = NEW(arena, bool, set->pieces.count);
    for (size_t i = 0; i < set->pieces.count; i++)
        stands[firsts[i]] |= set->pieces.items[i].bounds.mins.y <= damage->ground + SUPPORT_GAP;
    PieceSet unsupported = {0};
    for (size_t i = 0; i < set->pieces.count; i++)
        if (!stands[firsts[i]])
            add_to_set(arena, &unsupported, set->homes.items[i], set->owners.items[i]);
    return unsupported;
}

static void find_islands(DamageState *damage, Arena *arena)
{
    const Building *building = damage->building;
    Arena *lasting = damage->csg->arena;
    Box *boxes = arena_take(lasting, building->members.count, sizeof *boxes);
    for (size_t i = 0; i < building->members.count; i++) {
        PieceList pieces = building->members.items[i].pieces;
        boxes[i] = pieces.count ? pieces_bounds(pieces) : (Box){0};
    }
    damage->member_index = box_tree_build(lasting, boxes, building->members.count);

    PieceSet all = gather(damage, arena);
    damage->ground = pieces_bounds(all.pieces).mins.y;
    const uint32_t *firsts = connect(damage, arena, &all, true);
    for (size_t i = 0; i < all.pieces.count; i++)
        all.homes.items[i]->island =
            firsts[i] == i ? (uint32_t)damage->island_count++ : all.homes.items[firsts[i]]->island;
    damage->is_shaken = NEW(lasting, bool, damage->island_count);

    size_t count;
    PieceSet unsupported = unsupported_of(damage, arena, &all, firsts);
    const PieceSet *lumps = lumps_of(damage, arena, &unsupported, &count);
    for (size_t i = 0; i < count; i++)
        LIST_PUSH(lasting, &damage->afloat, describe(damage, &lumps[i], DEBRIS_HANGING, 0));
}

static bool was_always_afloat(const DamageState *damage, const Debris *debris)
{
    damage->csg->work.steps += damage->afloat.count / 8;
    for (size_t i = 0; i < damage->afloat.count; i++) {
        const Debris *old = &damage->afloat.items[i];
        if (fabs(old->volume - debris->volume) <= UNCHANGED
            && vec3_distance(old->bounds.mins, debris->bounds.mins) <= UNCHANGED
            && vec3_distance(old->bounds.maxs, debris->bounds.maxs) <= UNCHANGED)
            return true;
    }
    return false;
}

static void remove_lump(DamageState *damage, const PieceSet *lump)
{
    for (size_t i = 0; i < lump->pieces.count; i++) {
        lump->homes.items[i]->count = 0;
        damage->building->is_damaged[group_of(damage, lump, i)] = true;
    }
}

/* Lists what has lost its support, and takes it away if it is to fall. */
static void settle(DamageState *damage, Arena *arena, DebrisKind kind, uint32_t hit)
{
    Building *building = damage->building;
    PieceSet shaken = gather(damage, arena);
    PieceSet unsupported =
        unsupported_of(damage, arena, &shaken, connect(damage, arena, &shaken, true));
    size_t count;
    const PieceSet *lumps = lumps_of(damage, arena, &unsupported, &count);
    for (size_t i = 0; i < count; i++) {
        Debris debris = describe(damage, &lumps[i], kind, hit);
        if (was_always_afloat(damage, &debris))
            continue;
        LIST_PUSH(damage->csg->arena, &building->debris, debris);
        if (kind == DEBRIS_FALLEN)
            remove_lump(damage, &lumps[i]);
    }
    for (size_t i = 0; i < unsupported.owners.count; i++)
        if (!i || unsupported.owners.items[i] != unsupported.owners.items[i - 1])
            pieces_drop_empty(&building->members.items[unsupported.owners.items[i]].pieces);
    memset(damage->is_shaken, 0, damage->island_count * sizeof *damage->is_shaken);
}

/* Returns what the solid took. */
static PieceSet blast(DamageState *damage, Arena *arena, PieceList solid)
{
    Building *building = damage->building;
    IndexList near = box_tree_search(damage->member_index, arena, pieces_bounds(solid));
    PieceSet taken = {0};
    for (size_t i = 0; i < near.count; i++) {
        Member *member = &building->members.items[near.items[i]];
        PieceList removed = {0};
        if (member_is_merged(building, member))
            carve_subtract(damage->csg, &member->pieces, solid, &removed);
        for (size_t k = 0; k < removed.count; k++) {
            add_to_set(arena, &taken, &removed.items[k], near.items[i]);
            damage->is_shaken[removed.items[k].island] = true;
            building->is_damaged[member->instance->group] = true;
        }
    }
    return taken;
}

static bool strike(DamageState *damage, Arena *arena, uint32_t number)
{
    Building *building = damage->building;
    const Recipe *recipe = building->recipe;
    const Hit *hit = &recipe->hits.items[number];
    Body body;
    if (!evaluate(damage->csg, &recipe->log, &hit->solid, &body))
        return false;
    PieceList solid = {0};
    Transform transform = pose_transform(hit->pose);
    pieces_add_moved(damage->csg, &solid, body.pieces, &transform);
    PieceSet taken = blast(damage, arena, solid);
    size_t count;
    const PieceSet *lumps = lumps_of(damage, arena, &taken, &count);
    for (size_t i = 0; i < count; i++)
        LIST_PUSH(damage->csg->arena, &building->debris,
                  describe(damage, &lumps[i], DEBRIS_BLASTED, number));
    if (count && hit->collapses)
        settle(damage, arena, DEBRIS_FALLEN, number);
    if (number + 1 == recipe->hits.count)
        settle(damage, arena, DEBRIS_HANGING, number);
    return evaluate_may_go_on(damage->csg, &recipe->log, hit->at);
}

bool damage_replay(Building *building)
{
    if (!building->recipe->hits.count)
        return true;
    DamageState damage = {building, building->csg};
    Arena arena = arena_like(building->csg->arena);
    find_islands(&damage, &arena);
    bool ok = true;
    for (uint32_t i = 0; ok && i < building->recipe->hits.count; i++) {
        arena_rewind(&arena, (ArenaMark){0});
        ok = strike(&damage, &arena, i);
    }
    arena_destroy(&arena);
    return ok;
}
