#include "compilers/input/recipe/overlaps.h"

#include "base/text.h"

#include <stdlib.h>

enum { MOST_FOUND = 200000 };

/* Less than this is rounding: a cubic millimetre, and a square one. */
static const double LEAST_VOLUME = 1e-9, LEAST_AREA = 1e-6;

typedef struct {
    const Building *building;
    Arena *arena; /* for the results */
    Csg *trial;
    PieceList pieces;
    IndexList owners;
    const BoxTree *index;
    IndexList near; /* the piece in hand */
    IndexTable intersections, coplanars;
    Overlaps out;
} Finder;

static const Member *member_of(const Finder *finder, uint32_t piece)
{
    return &finder->building->members.items[finder->owners.items[piece]];
}

static void note_intersection(Finder *finder, uint32_t first, uint32_t second)
{
    const Instance *a = member_of(finder, first)->instance,
                   *b = member_of(finder, second)->instance;
    if (a == b)
        return;
    Piece common =
        piece_common(finder->trial, finder->pieces.items[first], &finder->pieces.items[second]);
    if (!common.count || piece_volume(&common) < LEAST_VOLUME)
        return;
    const Instance *all = finder->building->recipe->instances.items;
    uint64_t key = (uint64_t)(a - all) << 32 | (uint64_t)(b - all);
    uint32_t index = (uint32_t)finder->out.intersections.count;
    if (!index_table_get(&finder->intersections, key, &index)) {
        index_table_add(&finder->intersections, key, index);
        Vec3 point = vec3_mix(winding_centre(common.facets[0].winding),
                              winding_centre(common.facets[common.count - 1].winding), 0.5);
        LIST_PUSH(finder->arena, &finder->out.intersections,
                  (Intersection){{a, b}, 0, point, true});
    }
    Intersection *entry = &finder->out.intersections.items[index];
    entry->volume += piece_volume(&common);
    entry->is_merged &= members_are_one_union(finder->building, member_of(finder, first),
                                              member_of(finder, second));
}

static bool values_equal(const Ron *a, const Ron *b)
{
    return b && text_equal(a->text, b->text) && a->number == b->number && a->count == b->count
           && (!a->count
               || (a->first->number == b->first->number
                   && a->first->next->number == b->first->next->number
                   && a->first->next->next->number == b->first->next->next->number));
}

static bool bindings_equal(const Binding *a, const Binding *b)
{
    if (a->finish != b->finish || !a->parameters || !b->parameters)
        return a->finish == b->finish && a->parameters == b->parameters;
    for (const Ron *value = a->parameters->first; value; value = value->next)
        if (!values_equal(value, ron_field(b->parameters, value->key)))
            return false;
    return a->parameters->count == b->parameters->count;
}

static Coplanar *entry_like(Finder *finder, Coplanar fresh)
{
    const Member *all = finder->building->members.items;
    uint64_t key = (uint64_t)(fresh.members[0] - all) << 32 | (uint64_t)(fresh.members[1] - all);
    IndexSearch search = index_table_search(&finder->coplanars, key);
    for (uint32_t index; index_search_next(&search, &index); finder->trial->work.steps++) {
        Coplanar *known = &finder->out.coplanars.items[index];
        if (known->bindings[0] == fresh.bindings[0] && known->bindings[1] == fresh.bindings[1]
            && vec3_dot(known->plane.normal, fresh.plane.normal) > 1 - 1e-12
            && fabs(plane_height(known->plane, fresh.point)) < 10 * PIECE_EPSILON)
            return known;
    }
    fresh.has_same_binding = bindings_equal(fresh.bindings[0], fresh.bindings[1]);
    index_table_add(&finder->coplanars, key, (uint32_t)finder->out.coplanars.count);
    LIST_PUSH(finder->arena, &finder->out.coplanars, fresh);
    return &finder->out.coplanars.items[finder->out.coplanars.count - 1];
}

/* Takes away what is hidden by the two members' own pieces, or else by all others. Returns the
 * area that is left. */
static double hide(Finder *finder, WindingList *parts, const Facet *shared,
                   const Member *const members[2], bool by_own)
{
    Box bounds = box_grown(winding_bounds(shared->winding), 10 * PIECE_EPSILON);
    finder->trial->work.steps += finder->near.count;
    for (size_t i = 0; i < finder->near.count && parts->count; i++) {
        const Member *member = member_of(finder, finder->near.items[i]);
        const Piece *piece = &finder->pieces.items[finder->near.items[i]];
        if ((member == members[0] || member == members[1]) == by_own
            && box_overlaps(bounds, piece->bounds))
            carve_hide(finder->trial, parts, shared, piece, false);
    }
    double area = 0;
    for (size_t i = 0; i < parts->count; i++)
        area += winding_area(parts->items[i]);
    return area;
}

static void note_coplanar(Finder *finder, const uint32_t pieces[2], const Facet *const facets[2])
{
    Facet shared = {facets[0]->plane, facet_contact(finder->trial->arena, facets[0],
                                                    &finder->pieces.items[pieces[1]], facets[1])};
    if (!shared.winding.count)
        return;
    Coplanar fresh = {.plane = shared.plane};
    for (int i = 0; i < 2; i++) {
        fresh.members[i] = member_of(finder, pieces[i]);
        fresh.bindings[i] = building_binding(finder->building, fresh.members[i], facets[i]);
    }
    WindingList parts = {0};
    LIST_PUSH(finder->trial->arena, &parts, shared.winding);
    /* A seam between the pieces of one element is no face. */
    double area = hide(finder, &parts, &shared, fresh.members, true);
    if (area < LEAST_AREA)
        return;
    fresh.point = winding_centre(parts.items[0]);
    Coplanar *entry = entry_like(finder, fresh);
    double open_area = hide(finder, &parts, &shared, fresh.members, false);
    entry->area += area;
    if (open_area >= LEAST_AREA) {
        entry->open_area += open_area;
        entry->point = winding_centre(parts.items[0]);
    }
}

static void compare_pieces(Finder *finder, uint32_t first, uint32_t second)
{
    const Piece *a = &finder->pieces.items[first], *b = &finder->pieces.items[second];
    /* Two pieces with a face in common lie behind it together, so they share space too. */
    if (!boxes_intersect(a->bounds, b->bounds))
        return;
    note_intersection(finder, first, second);
    finder->trial->work.steps += (uint64_t)a->count * b->count / 8;
    for (const Facet *one = a->facets; one < a->facets + a->count; one++)
        for (const Facet *other = b->facets; other < b->facets + b->count; other++)
            if (facets_are_flush(one, other, 1))
                note_coplanar(finder, (uint32_t[]){first, second}, (const Facet *[]){one, other});
}

static bool may_go_on(const Finder *finder)
{
    return !csg_is_spent(finder->trial)
           && finder->out.intersections.count + finder->out.coplanars.count < MOST_FOUND;
}

static int larger_volume_first(const void *left, const void *right)
{
    const Intersection *a = left, *b = right;
    if (a->volume != b->volume)
        return a->volume < b->volume ? 1 : -1;
    int side = a->instances[0] == b->instances[0];
    return (a->instances[side] > b->instances[side]) - (a->instances[side] < b->instances[side]);
}

/* A total order, since qsort need not be stable. */
static int larger_area_first(const void *left, const void *right)
{
    const Coplanar *a = left, *b = right;
    if (a->area != b->area)
        return a->area < b->area ? 1 : -1;
    for (int side = 0; side < 2; side++)
        if (a->members[side] != b->members[side])
            return a->members[side] > b->members[side] ? 1 : -1;
    for (int axis = 0; axis < 3; axis++)
        if (a->point.at[axis] != b->point.at[axis])
            return a->point.at[axis] > b->point.at[axis] ? 1 : -1;
    return 0;
}

Overlaps overlaps_find(Csg *csg, const Building *building)
{
    ScratchCsg trial;
    Finder finder = {building, csg->arena, trial_open(&trial, csg),
                     .intersections.arena = csg->arena, .coplanars.arena = csg->arena};
    finder.pieces = building_pieces(building, &trial.arena, &finder.owners);
    finder.index = pieces_index(&trial.arena, finder.pieces);
    ArenaMark mark = arena_mark(&trial.arena);
    for (uint32_t i = 0; i < finder.pieces.count && may_go_on(&finder); i++) {
        finder.near = box_tree_search(finder.index, &trial.arena,
                                      box_grown(finder.pieces.items[i].bounds, 10 * PIECE_EPSILON));
        finder.trial->work.steps += finder.near.count;
        for (size_t k = 0; k < finder.near.count && may_go_on(&finder); k++)
            if (finder.owners.items[finder.near.items[k]] > finder.owners.items[i])
                compare_pieces(&finder, i, finder.near.items[k]);
        arena_rewind(&trial.arena, mark);
        finder.trial->work.facets_made = may_go_on(&finder) ? 0 : finder.trial->work.facets_made;
    }
    Overlaps out = finder.out;
    out.is_complete = may_go_on(&finder);
    trial_close(&trial);
    if (out.intersections.count)
        qsort(out.intersections.items, out.intersections.count, sizeof(Intersection),
              larger_volume_first);
    if (out.coplanars.count)
        qsort(out.coplanars.items, out.coplanars.count, sizeof(Coplanar), larger_area_first);
    return out;
}
