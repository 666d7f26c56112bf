#include "compilers/core/geometry/box_tree.h"

#include "compilers/core/geometry/bits.h"

enum { MOST_IN_LEAF = 6, DEPTH_OF_EVEN_HALVES = 48, MOST_FOR_INSERTION_SORT = 48 };

typedef struct {
    Box bounds;
    uint32_t first, count; /* of `order` */
    uint32_t after;        /* the first branch that is not below this one */
} Branch;

struct BoxTree {
    const Box *boxes;
    size_t count;
    uint32_t *order;
    LIST(Branch) branches; /* parents before children, so a search needs no stack */
};

/* Moves the boxes whose centres lie below the middle of `centres` to the front. */
static uint32_t partition(BoxTree *tree, uint32_t first, uint32_t count, Box centres)
{
    int axis = vec3_major_axis(box_size(centres));
    double twice_middle = centres.mins.at[axis] + centres.maxs.at[axis];
    uint32_t *order = tree->order + first, below = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t index = order[i];
        if (tree->boxes[index].mins.at[axis] + tree->boxes[index].maxs.at[axis] < twice_middle) {
            order[i] = order[below];
            order[below++] = index;
        }
    }
    return below;
}

static void add_branch(Arena *arena, BoxTree *tree, uint32_t first, uint32_t count, int depth)
{
    Box bounds = box_empty(), centres = box_empty();
    for (uint32_t i = first; i < first + count; i++) {
        bounds = box_union(bounds, tree->boxes[tree->order[i]]);
        centres = box_with_point(centres, box_centre(tree->boxes[tree->order[i]]));
    }
    size_t self = tree->branches.count;
    LIST_PUSH(arena, &tree->branches, (Branch){bounds, first, count});
    if (count > MOST_IN_LEAF) {
        uint32_t below = depth < DEPTH_OF_EVEN_HALVES ? partition(tree, first, count, centres) : 0;
        below = below && below < count ? below : count / 2;
        add_branch(arena, tree, first, below, depth + 1);
        add_branch(arena, tree, first + below, count - below, depth + 1);
    }
    tree->branches.items[self].after = (uint32_t)tree->branches.count;
}

const BoxTree *box_tree_build(Arena *arena, const Box *boxes, size_t count)
{
    BoxTree *tree = NEW(arena, BoxTree, 1);
    tree->boxes = boxes;
    tree->count = count;
    tree->order = arena_take(arena, count, sizeof *tree->order);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++)
        if (!box_is_empty(boxes[i]))
            tree->order[kept++] = i;
    LIST_RESERVE(arena, &tree->branches, count * 2 / 3);
    add_branch(arena, tree, 0, kept, 0);
    return tree;
}

static void sort_by_marking(Arena *arena, IndexList *list, size_t most)
{
    ArenaMark mark = arena_mark(arena);
    size_t words = most / 64 + 1, count = 0;
    uint64_t *marks = NEW(arena, uint64_t, words);
    for (size_t i = 0; i < list->count; i++)
        bits_add(marks, list->items[i]);
    for (size_t index = 0; (index = bits_next(marks, words, index)) < 64 * words; index++)
        list->items[count++] = (uint32_t)index;
    arena_rewind(arena, mark);
}

static void sort_by_insertion(IndexList *list)
{
    for (size_t i = 1; i < list->count; i++) {
        uint32_t index = list->items[i];
        size_t at = i;
        for (; at && list->items[at - 1] > index; at--)
            list->items[at] = list->items[at - 1];
        list->items[at] = index;
    }
}

static inline bool find_next(BoxSearch *search, uint32_t *index)
{
    const BoxTree *tree = search->tree;
    for (;;) {
        while (search->next < search->end) {
            *index = tree->order[search->next++];
            if (box_overlaps(tree->boxes[*index], search->box))
                return true;
        }
        if (search->branch == tree->branches.count)
            return false;
        const Branch *branch = &tree->branches.items[search->branch];
        bool touches = box_overlaps(branch->bounds, search->box);
        search->branch = touches ? search->branch + 1 : branch->after;
        if (touches && branch->count <= MOST_IN_LEAF) {
            search->next = branch->first;
            search->end = branch->first + branch->count;
        }
    }
}

bool box_search_next(BoxSearch *search, uint32_t *index)
{
    return find_next(search, index);
}

IndexList box_tree_search(const BoxTree *tree, Arena *arena, Box box)
{
    IndexList found = {0};
    BoxSearch search = {tree, box};
    for (uint32_t index; find_next(&search, &index);)
        LIST_PUSH(arena, &found, index);
    if (found.count > MOST_FOR_INSERTION_SORT)
        sort_by_marking(arena, &found, tree->count);
    else
        sort_by_insertion(&found);
    return found;
}
