#include "compilers/cleave/tree/clusters.h"

#include "compilers/core/geometry/disjoint_sets.h"

#include <stdlib.h>

static const double CONVEX_EPSILON = 0.05;

/* Nothing worth drawing is seen only through a narrower one. */
static const double LEAST_PORTAL_WIDTH = 0.005;

typedef struct {
    const Space *space;
    Arena *arena;
    uint32_t *leader;  /* for each leaf: the first leaf of its cluster */
    IndexList *border; /* for each leader: the portals around its cluster */
} Merger;

typedef struct {
    uint32_t portal;
    double area;
    uint32_t clusters[2];
} Link;

typedef LIST(Link) LinkList;

static uint32_t leader_of(const Merger *merger, uint32_t leaf)
{
    return leaf == OUTSIDE ? leaf : sets_root(merger->leader, leaf);
}

static bool touches(const Merger *merger, const LeafPortal *portal, uint32_t cluster)
{
    return leader_of(merger, portal->leaves[0]) == cluster
           || leader_of(merger, portal->leaves[1]) == cluster;
}

/* Whether `other` lies behind every border of `own` but the one that they share. */
static bool lies_within_borders(const Merger *merger, uint32_t own, uint32_t other)
{
    const LeafPortal *portals = merger->space->portals.items;
    for (size_t i = 0; i < merger->border[own].count; i++) {
        const LeafPortal *border = &portals[merger->border[own].items[i]];
        if (touches(merger, border, other)) {
            if (border->is_hint)
                return false;
            continue;
        }
        Side beyond = leader_of(merger, border->leaves[1]) == own ? SIDE_FRONT : SIDE_BACK;
        for (size_t k = 0; k < merger->border[other].count; k++)
            if (winding_side(portals[merger->border[other].items[k]].winding, border->plane,
                             CONVEX_EPSILON)
                & beyond)
                return false;
    }
    return true;
}

static bool try_to_merge(Merger *merger, const LeafPortal *between)
{
    uint32_t a = leader_of(merger, between->leaves[0]), b = leader_of(merger, between->leaves[1]);
    if (a == b || !lies_within_borders(merger, a, b) || !lies_within_borders(merger, b, a))
        return false;
    IndexList border = {0};
    for (int side = 0; side < 2; side++) {
        IndexList own = merger->border[side ? b : a];
        for (size_t i = 0; i < own.count; i++)
            if (!touches(merger, &merger->space->portals.items[own.items[i]], side ? a : b))
                LIST_PUSH(merger->arena, &border, own.items[i]);
    }
    merger->leader[a] = merger->leader[b] = a < b ? a : b;
    merger->border[a < b ? a : b] = border;
    return true;
}

static int compare_areas(const void *left, const void *right)
{
    const Link *a = left, *b = right;
    if (a->area != b->area)
        return a->area > b->area ? -1 : 1;
    return (a->portal > b->portal) - (a->portal < b->portal);
}

static int compare_clusters(const void *left, const void *right)
{
    const Link *a = left, *b = right;
    for (int side = 0; side < 2; side++)
        if (a->clusters[side] != b->clusters[side])
            return a->clusters[side] < b->clusters[side] ? -1 : 1;
    return compare_areas(left, right);
}

static bool is_on_visblocker(const Space *space, const LeafPortal *portal)
{
    return space->in_visblocker
           && space->in_visblocker[portal->leaves[0]] != space->in_visblocker[portal->leaves[1]];
}

static LinkList links_of(Arena *arena, const Space *space)
{
    LinkList links = {0};
    LIST_RESERVE(arena, &links, 1);
    for (uint32_t i = 0; i < space->portals.count; i++) {
        const LeafPortal *portal = &space->portals.items[i];
        if (portal->leaves[0] != OUTSIDE && space->open[portal->leaves[0]]
            && space->open[portal->leaves[1]] && !is_on_visblocker(space, portal)
            && winding_width(portal->winding) > LEAST_PORTAL_WIDTH)
            LIST_PUSH(arena, &links, (Link){i, winding_area(portal->winding)});
    }
    return links;
}

static Merger merge_leaves(Arena *arena, const Space *space, LinkList links)
{
    uint32_t leaves = space->tree.leaf_count;
    Merger merger = {space, arena, sets_create(arena, leaves), NEW(arena, IndexList, leaves)};
    for (uint32_t leaf = 0; leaf < leaves; leaf++) {
        size_t count = space->first_portal[leaf + 1] - space->first_portal[leaf];
        merger.border[leaf] =
            (IndexList){space->leaf_portals + space->first_portal[leaf], count, count};
    }
    qsort(links.items, links.count, sizeof *links.items, compare_areas);
    /* Two clusters that would not merge are worth another try only once one of them has grown. */
    uint32_t *tried = NEW(arena, uint32_t, links.count), *grown = NEW(arena, uint32_t, leaves);
    for (uint32_t merges = 1, before = 0; merges != before;) {
        before = merges;
        for (size_t i = 0; i < links.count; i++) {
            const LeafPortal *between = &space->portals.items[links.items[i].portal];
            if (tried[i] > grown[leader_of(&merger, between->leaves[0])]
                && tried[i] > grown[leader_of(&merger, between->leaves[1])])
                continue;
            tried[i] = merges;
            if (try_to_merge(&merger, between))
                grown[leader_of(&merger, between->leaves[0])] = merges++;
        }
    }
    return merger;
}

/* Two convex clusters share one convex polygon, however many of their leaves touch. Takes the
 * links from the first on that join the same two in the same plane, and returns their count. */
static size_t add_portal(Arena *arena, const Space *space, const Link *links, size_t most,
                         Portals *portals)
{
    const LeafPortal *first = &space->portals.items[links[0].portal];
    LIST(Vec3) points = {0};
    size_t count = 0;
    for (; count < most
           && memcmp(links[count].clusters, links[0].clusters, sizeof links->clusters) == 0;
         count++) {
        Winding part = space->portals.items[links[count].portal].winding;
        if (count && winding_side(part, first->plane, LEAST_PORTAL_WIDTH) != SIDE_ON)
            break;
        for (uint32_t i = 0; i < part.count; i++)
            LIST_PUSH(arena, &points, part.points[i]);
    }
    Winding whole = count > 1 ? winding_hull(arena, points.items, points.count, first->plane.normal)
                              : first->winding;
    whole = winding_simplified(arena, whole, first->plane.normal, 1e-4);
    if (whole.count)
        LIST_PUSH(arena, &portals->portals,
                  (Portal){{links[0].clusters[0], links[0].clusters[1]}, whole});
    return count;
}

Clusters clusters_build(Arena *arena, const Space *space)
{
    LinkList links = links_of(arena, space);
    Merger merger = merge_leaves(arena, space, links);
    Clusters clusters = {NEW(arena, int32_t, space->tree.leaf_count)};
    for (uint32_t leaf = 0; leaf < space->tree.leaf_count; leaf++) {
        uint32_t leader = leader_of(&merger, leaf);
        clusters.of_leaf[leaf] = !space->open[leaf] ? NO_CLUSTER
                                 : leader == leaf   ? (int32_t)clusters.portals.cluster_count++
                                                    : clusters.of_leaf[leader];
    }
    size_t kept = 0;
    for (size_t i = 0; i < links.count; i++) {
        Link link = links.items[i];
        for (int side = 0; side < 2; side++)
            link.clusters[side] =
                (uint32_t)clusters.of_leaf[space->portals.items[link.portal].leaves[side]];
        if (link.clusters[0] != link.clusters[1])
            links.items[kept++] = link;
    }
    qsort(links.items, kept, sizeof *links.items, compare_clusters);
    for (size_t at = 0; at < kept;)
        at += add_portal(arena, space, links.items + at, kept - at, &clusters.portals);
    return clusters;
}
