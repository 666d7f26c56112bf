#include "compilers/resonance/rooms.h"

#include "base/index_table.h"
#include "compilers/core/geometry/disjoint_sets.h"
#include "compilers/resonance/reverb.h"

#include <assert.h>
#include <stdlib.h>

/* Anything smaller joins its neighbour, however it sounds. */
static const double LEAST_ROOM_VOLUME = 64 * 64 * 64;

static Reverb reverb_of_small_room(void)
{
    Material material = material_default("");
    Flights flights = {.length = 16, .length_squared = 2 * 16 * 16};
    for (int band = 0; band < BAND_COUNT; band++)
        flights.log_kept[band] = log(1 - material.absorption[band]);
    return reverb_of(&flights);
}

void cells_inherit(Arena *arena, Cell *cells, size_t count, LinkList links)
{
    LinkList open = {arena_copy(arena, links.items, links.count, sizeof(Link)), links.count};
    for (bool changed = true; changed;) {
        changed = false;
        size_t kept = 0;
        for (size_t i = 0; i < open.count; i++) {
            Cell *a = &cells[open.items[i].leaves[0]], *b = &cells[open.items[i].leaves[1]];
            if (a->measured != b->measured) {
                Cell *unmeasured = a->measured ? b : a;
                unmeasured->reverb = (a->measured ? a : b)->reverb;
                unmeasured->measured = unmeasured->inherited = changed = true;
            } else if (!a->measured) {
                open.items[kept++] = open.items[i];
            }
        }
        open.count = kept;
    }
    for (size_t i = 0; i < count; i++) {
        if (cells[i].is_open && !cells[i].measured) {
            cells[i].reverb = reverb_of_small_room();
            cells[i].measured = cells[i].inherited = true;
        }
    }
}

/* Sets of leaves. Only the room of a set's root is up to date. */
typedef struct {
    size_t count;
    uint32_t *parents;
    Room *rooms;
} Sets;

static Sets sets_of_cells(Arena *arena, const Level *level, const Cell *cells)
{
    size_t count = level->leaves.count;
    Sets sets = {count, sets_create(arena, count), NEW(arena, Room, count)};
    for (uint32_t i = 0; i < count; i++) {
        uint32_t flags =
            (cells[i].under_water ? ROOM_WATER : 0) | (cells[i].inherited ? ROOM_INHERITED : 0);
        sets.rooms[i] = (Room){cells[i].reverb, level->leaves.items[i].bounds, cells[i].volume,
                               flags, cells[i].is_open};
    }
    return sets;
}

static bool may_join(const Sets *sets, uint32_t a, uint32_t b)
{
    return a != b && !((sets->rooms[a].flags ^ sets->rooms[b].flags) & ROOM_WATER);
}

static Room union_of(const Room *a, const Room *b)
{
    double volume = a->volume + b->volume;
    return (Room){reverb_mix(&a->reverb, &b->reverb, b->volume / volume),
                  box_union(a->bounds, b->bounds), volume, a->flags & b->flags,
                  a->leaf_count + b->leaf_count};
}

static void join(Sets *sets, uint32_t root, uint32_t other, Room both)
{
    sets->parents[other] = root;
    sets->rooms[root] = both;
}

static void join_alike(Sets *sets, LinkList links)
{
    for (size_t i = 0; i < links.count; i++) {
        uint32_t a = sets_root(sets->parents, links.items[i].leaves[0]),
                 b = sets_root(sets->parents, links.items[i].leaves[1]);
        const Reverb *first = &sets->rooms[a].reverb, *second = &sets->rooms[b].reverb;
        /* Their union lies between them, so it is alike to each. */
        if (may_join(sets, a, b) && reverb_alike(first, second))
            join(sets, a, b, union_of(&sets->rooms[a], &sets->rooms[b]));
    }
}

typedef struct {
    uint32_t neighbour;
    double weight; /* of all links to it */
} Border;

/* For each small set, the neighbour that it is most open to. */
static Border *widest_borders(Arena *arena, Sets *sets, LinkList links)
{
    Border *widest = NEW(arena, Border, sets->count);
    IndexTable pairs = {.arena = arena};
    LIST(double) totals = {0};
    for (size_t i = 0; i < 2 * links.count; i++) {
        const Link *link = &links.items[i / 2];
        uint32_t own = sets_root(sets->parents, link->leaves[i % 2]),
                 other = sets_root(sets->parents, link->leaves[1 - i % 2]);
        if (sets->rooms[own].volume >= LEAST_ROOM_VOLUME || !may_join(sets, own, other))
            continue;
        uint64_t key = (uint64_t)own << 32 | other;
        uint32_t pair = (uint32_t)totals.count;
        if (!index_table_get(&pairs, key, &pair)) {
            index_table_add(&pairs, key, pair);
            LIST_PUSH(arena, &totals, 0);
        }
        totals.items[pair] += link->weight;
        if (totals.items[pair] > widest[own].weight)
            widest[own] = (Border){other, totals.items[pair]};
    }
    return widest;
}

/* Each round at least halves the small sets that have a neighbour. */
static void join_small(Arena *arena, Sets *sets, LinkList links)
{
    for (bool changed = true; changed;) {
        changed = false;
        ArenaMark mark = arena_mark(arena);
        const Border *widest = widest_borders(arena, sets, links);
        for (uint32_t i = 0; i < sets->count; i++) {
            uint32_t own = sets_root(sets->parents, i),
                     other = sets_root(sets->parents, widest[i].neighbour);
            if (widest[i].weight > 0 && own != other
                && sets->rooms[own].volume < LEAST_ROOM_VOLUME) {
                join(sets, other, own, union_of(&sets->rooms[other], &sets->rooms[own]));
                changed = true;
            }
        }
        arena_rewind(arena, mark);
    }
}

static int compare_roots(const void *left, const void *right, void *rooms)
{
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    double first = ((const Room *)rooms)[a].volume, second = ((const Room *)rooms)[b].volume;
    return first != second ? (first < second) - (first > second) : (a > b) - (a < b);
}

static IndexList roots_by_volume(Arena *arena, Sets *sets)
{
    IndexList roots = {0};
    for (uint32_t i = 0; i < sets->count; i++)
        if (sets->parents[i] == i && sets->rooms[i].leaf_count)
            LIST_PUSH(arena, &roots, i);
    if (roots.count)
        qsort_r(roots.items, roots.count, sizeof *roots.items, compare_roots, sets->rooms);
    return roots;
}

Acoustics rooms_merge(Arena *arena, const Level *level, const Cell *cells, LinkList links)
{
    Sets sets = sets_of_cells(arena, level, cells);
    join_alike(&sets, links);
    join_small(arena, &sets, links);
    IndexList roots = roots_by_volume(arena, &sets);

    Acoustics acoustics = {0};
    uint32_t *number_of_root = NEW(arena, uint32_t, sets.count);
    for (uint32_t i = 0; i < roots.count; i++) {
        Room room = sets.rooms[roots.items[i]];
        assert(room.volume > 0);
        room.flags |= room.reverb.openness > OUTDOOR_OPENNESS ? ROOM_OUTDOOR : 0;
        LIST_PUSH(arena, &acoustics.rooms, room);
        number_of_root[roots.items[i]] = i;
    }
    for (uint32_t i = 0; i < sets.count; i++)
        LIST_PUSH(arena, &acoustics.room_of_leaf,
                  cells[i].is_open ? number_of_root[sets_root(sets.parents, i)] : NO_ROOM);
    return acoustics;
}
