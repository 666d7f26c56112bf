#include "compilers/resonance/links.h"

#include <stdlib.h>

static int compare_links(const void *left, const void *right)
{
    const Link *a = left, *b = right;
    if (a->weight != b->weight)
        return a->weight > b->weight ? -1 : 1;
    int end = a->leaves[0] == b->leaves[0];
    return (a->leaves[end] > b->leaves[end]) - (a->leaves[end] < b->leaves[end]);
}

static LinkList sorted(LinkList links)
{
    if (links.count)
        qsort(links.items, links.count, sizeof *links.items, compare_links);
    return links;
}

LinkList links_of_portals(Arena *arena, const Level *level, const Cell *cells,
                          const Portals *portals)
{
    /* A cluster's first leaf stands for it, and its other leaves hang on that one. */
    LinkList links = {0};
    uint32_t *first_plus_one = NEW(arena, uint32_t, level->cluster_count);
    for (uint32_t leaf = 0; leaf < level->leaves.count; leaf++) {
        if (!cells[leaf].is_open)
            continue;
        uint32_t *first = &first_plus_one[level->leaves.items[leaf].cluster];
        if (*first)
            LIST_PUSH(arena, &links, (Link){{*first - 1, leaf}, 1});
        else
            *first = leaf + 1;
    }
    for (size_t i = 0; i < portals->portals.count; i++) {
        const Portal *portal = &portals->portals.items[i];
        uint32_t a = first_plus_one[portal->clusters[0]], b = first_plus_one[portal->clusters[1]];
        if (a && b)
            LIST_PUSH(arena, &links,
                      (Link){{a - 1, b - 1}, larger(winding_area(portal->winding), 1)});
    }
    return sorted(links);
}

typedef struct {
    Box bounds;
    uint32_t leaf;
} LeafBox;

static int compare_left_edges(const void *left, const void *right)
{
    const LeafBox *a = left, *b = right;
    if (a->bounds.mins.x != b->bounds.mins.x)
        return a->bounds.mins.x < b->bounds.mins.x ? -1 : 1;
    return (a->leaf > b->leaf) - (a->leaf < b->leaf);
}

/* The largest side of the box that the two share. */
static double shared_area(Box a, Box b)
{
    Vec3 size;
    for (int axis = 0; axis < 3; axis++)
        size.at[axis] = larger(smaller(a.maxs.at[axis], b.maxs.at[axis])
                                   - larger(a.mins.at[axis], b.mins.at[axis]),
                               0);
    return larger(larger(size.x * size.y, size.y * size.z), size.z * size.x);
}

LinkList links_of_boxes(Arena *arena, const Level *level, const Cell *cells)
{
    LeafBox *boxes = NEW(arena, LeafBox, level->leaves.count);
    size_t count = 0;
    for (uint32_t leaf = 0; leaf < level->leaves.count; leaf++)
        if (cells[leaf].is_open)
            boxes[count++] = (LeafBox){level->leaves.items[leaf].bounds, leaf};
    qsort(boxes, count, sizeof *boxes, compare_left_edges);

    LinkList links = {0};
    for (size_t i = 0; i < count; i++) {
        Box near = box_grown(boxes[i].bounds, 1);
        for (size_t k = i + 1; k < count && boxes[k].bounds.mins.x <= near.maxs.x; k++)
            if (box_overlaps(near, boxes[k].bounds))
                LIST_PUSH(arena, &links,
                          (Link){{boxes[i].leaf, boxes[k].leaf},
                                 larger(shared_area(boxes[i].bounds, boxes[k].bounds), 1)});
    }
    return sorted(links);
}
