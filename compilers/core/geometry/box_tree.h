/* A spatial index: which of many boxes touch this one. Safe to search from any thread. */
#pragma once
#include "base/arena.h"
#include "compilers/core/geometry/vector.h"

typedef struct BoxTree BoxTree;
typedef LIST(Box) BoxList;

/* Borrows `boxes`. An empty one touches nothing. */
const BoxTree *box_tree_build(Arena *arena, const Box *boxes, size_t count);

/* A search that takes no memory. Start it with only its first two members. */
typedef struct {
    const BoxTree *tree;
    Box box;
    uint32_t branch, next, end;
} BoxSearch;

/* The next box that touches, in no order. False at the end. */
bool box_search_next(BoxSearch *search, uint32_t *index);

/* The indices of the boxes that touch `box`, in rising order. */
IndexList box_tree_search(const BoxTree *tree, Arena *arena, Box box);
