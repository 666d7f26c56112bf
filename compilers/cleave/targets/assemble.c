#include "compilers/cleave/targets/assemble.h"

#include "compilers/cleave/faces/listing.h"
#include "compilers/cleave/faces/stitch.h"

typedef struct {
    Scene *scene;
    const Space *space;
    const Clusters *clusters;
    Level *level;
} Assembler;

static Box bounds_of(const Level *level, int32_t child)
{
    return child >= 0 ? level->nodes.items[child].bounds : level->leaves.items[-1 - child].bounds;
}

/* Two leaves of one cluster, or two solid ones, become one. They are then the last two added. */
static int32_t add_subtree(Assembler *assembler, int32_t child)
{
    Level *level = assembler->level;
    Arena *arena = assembler->scene->arena;
    if (child < 0) {
        int32_t cluster = assembler->clusters->of_leaf[-1 - child];
        LIST_PUSH(arena, &level->leaves,
                  (Leaf){cluster == NO_CLUSTER ? CONTENTS_SOLID : 0, cluster,
                         .bounds = assembler->space->leaf_bounds[-1 - child]});
        return -(int32_t)level->leaves.count;
    }
    Node node = assembler->space->tree.nodes[child];
    int32_t index = (int32_t)level->nodes.count;
    LIST_PUSH(arena, &level->nodes, node);
    for (int side = 0; side < 2; side++)
        node.children[side] = add_subtree(assembler, node.children[side]);
    node.bounds = box_union(bounds_of(level, node.children[0]), bounds_of(level, node.children[1]));
    level->nodes.items[index] = node;
    Leaf *pair = &level->leaves.items[level->leaves.count - 2];
    if (node.children[0] >= 0 || node.children[1] >= 0 || pair[0].cluster != pair[1].cluster)
        return index;
    pair[0].bounds = node.bounds;
    level->leaves.count--;
    level->nodes.count--;
    return node.children[0];
}

static void add_models(Assembler *assembler)
{
    Scene *scene = assembler->scene;
    Level *level = assembler->level;
    int32_t head = add_subtree(assembler, assembler->space->tree.head);
    LIST_PUSH(scene->arena, &level->models, (Model){assembler->space->bounds, .head = head});
    for (size_t i = 1; i < scene->model_origins.count; i++)
        LIST_PUSH(scene->arena, &level->models,
                  (Model){box_empty(), scene->model_origins.items[i],
                          -(int32_t)(level->leaves.count + i)});
    const TextList *names = &scene->source->map.sections;
    for (size_t i = 0; i < names->count; i++)
        LIST_PUSH(scene->arena, &level->sections, (Section){names->items[i], box_empty()});
    for (const Solid *solid = scene->solids.items;
         solid < scene->solids.items + scene->solids.count; solid++) {
        Box *model = &level->models.items[solid->model].bounds,
            *section = &level->sections.items[solid->section].bounds;
        *model = box_union(*model, solid->bounds);
        *section = box_union(*section, solid->bounds);
    }
}

void assemble_leaf_faces(Scene *scene, Level *level)
{
    const IndexList *lists = listing_of_faces(scene, level);
    for (size_t leaf = 0; leaf < level->leaves.count; leaf++)
        level->leaves.items[leaf].faces =
            listing_append(scene->arena, &level->leaf_faces, lists[leaf]);
}

Level assemble_level(Scene *scene, const Space *space, const Clusters *clusters, PieceList pieces)
{
    Level level = {.dialect = scene->dialect, .cluster_count = clusters->portals.cluster_count};
    Assembler assembler = {scene, space, clusters, &level};
    add_models(&assembler);
    stitch_faces(scene, pieces, &level);
    return level;
}
