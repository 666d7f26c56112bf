#include "compilers/cleave/faces/listing.h"

#include "compilers/cleave/tree/space.h"

typedef struct {
    const Scene *scene;
    const Level *level;
    IndexList *leaves_of_face;
} Listing;

typedef struct {
    const Level *level;
    Arena *arena;
    IndexList leaves;
} Lister;

static bool list_open_leaf(void *context, uint32_t leaf, Winding part)
{
    Lister *lister = context;
    (void)part;
    for (size_t i = 0; i < lister->leaves.count; i++)
        if (lister->leaves.items[i] == leaf)
            return true;
    const Leaf *found = &lister->level->leaves.items[leaf];
    if (found->cluster != NO_CLUSTER && !(found->contents & CONTENTS_SKY))
        LIST_PUSH(lister->arena, &lister->leaves, leaf);
    return true;
}

/* A face may lie a little behind the tree's plane, so the leaves just in front count too. */
static void find_leaves_of_face(void *context, size_t index, Worker *worker)
{
    const Listing *listing = context;
    const Level *level = listing->level;
    const Face *face = &level->faces.items[index];
    if (listing->scene->mappings.items[face->mapping].flags & SURFACE_HIDDEN)
        return;
    Tree tree = {&listing->scene->planes, level->nodes.items, .head = level->models.items[0].head};
    Vec3 normal = scene_plane(listing->scene, face->plane).normal;
    Winding winding = level_face_winding(worker->scratch, level, face);
    Lister lister = {level, worker->scratch};
    tree_cut(&tree, worker->scratch, tree.head, winding, normal, 0.02, list_open_leaf, &lister);
    tree_cut(&tree, worker->scratch, tree.head, tree_lifted(worker->scratch, winding, normal),
             normal, 0.02, list_open_leaf, &lister);
    lister.leaves.items =
        arena_copy(worker->results, lister.leaves.items, lister.leaves.count, sizeof(uint32_t));
    listing->leaves_of_face[index] = lister.leaves;
}

Range listing_append(Arena *arena, IndexList *all, IndexList list)
{
    Range range = {(uint32_t)all->count, (uint32_t)list.count};
    for (size_t i = 0; i < list.count; i++)
        LIST_PUSH(arena, all, list.items[i]);
    return range;
}

IndexList *listing_of_faces(const Scene *scene, const Level *level)
{
    uint32_t count = level->models.items[0].faces.count;
    Listing listing = {scene, level, NEW(scene->arena, IndexList, count)};
    parallel_for(scene->job->pool, count, find_leaves_of_face, &listing);
    IndexList *lists = NEW(scene->arena, IndexList, level->leaves.count);
    for (uint32_t face = 0; face < count; face++)
        for (size_t i = 0; i < listing.leaves_of_face[face].count; i++)
            LIST_PUSH(scene->arena, &lists[listing.leaves_of_face[face].items[i]], face);
    return lists;
}
