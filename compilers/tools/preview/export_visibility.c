#include "compilers/core/geometry/sort.h"
#include "compilers/formats/packed_rows.h"
#include "compilers/tools/preview/export.h"

typedef LIST(float) FloatList;

/* Numbers the nodes that the world's tree holds from 0, and returns what a parent calls `child`. */
static float add_node(Arena *arena, const Level *level, int32_t child, float *numbers,
                      FloatList *planes, FloatList *children)
{
    if (child < 0)
        return (float)(-level->leaves.items[-1 - child].cluster - 2);
    if (numbers[child] > 0)
        return numbers[child];
    const Node *node = &level->nodes.items[child];
    Plane plane = level->planes.items[node->plane];
    size_t number = planes->count / 4;
    numbers[child] = (float)number;
    for (int i = 0; i < 4; i++)
        LIST_PUSH(arena, planes, (float)(i < 3 ? plane.normal.at[i] : plane.distance));
    LIST_RESERVE(arena, children, 2);
    children->count += 2;
    for (size_t side = 0; side < 2; side++) {
        float below = add_node(arena, level, node->children[side], numbers, planes, children);
        children->items[2 * number + side] = below;
    }
    return (float)number;
}

static void add_table(Glb *glb, json_t *tables, const char *name, const void *data, size_t count,
                      GlbNumber number, int width)
{
    json_object_set_new(tables, name, json_integer(glb_add_table(glb, data, count, number, width)));
}

static void add_tree(Glb *glb, const Level *level, json_t *tables)
{
    FloatList planes = {0}, children = {0};
    add_node(glb->arena, level, level->models.items->head,
             NEW(glb->arena, float, level->nodes.count), &planes, &children);
    add_table(glb, tables, "planes", planes.items, planes.count / 4, GLB_FLOAT, 4);
    add_table(glb, tables, "children", children.items, children.count / 2, GLB_FLOAT, 2);
}

static void add_rows(Glb *glb, const Visibility *visibility, json_t *tables)
{
    Buffer rows = {.arena = glb->arena};
    IndexTable stored = {.arena = glb->arena};
    uint32_t count = visibility->cluster_count, *starts = NEW(glb->arena, uint32_t, count);
    for (size_t i = 0; i < count; i++)
        starts[i] =
            packed_row_store(&rows, &stored, visibility->visible + i * visibility->row_words,
                             ((size_t)count + 7) / 8);
    add_table(glb, tables, "rows", rows.data, rows.size, GLB_BYTE, 1);
    add_table(glb, tables, "row_starts", starts, count, GLB_INTEGER, 1);
}

static void add_faces(Glb *glb, const Level *level, uint32_t clusters, json_t *tables)
{
    LIST(uint64_t) members = {0};
    for (size_t i = 0; i < level->leaves.count; i++) {
        const Leaf *leaf = &level->leaves.items[i];
        for (uint32_t k = 0; leaf->cluster != NO_CLUSTER && k < leaf->faces.count; k++)
            LIST_PUSH(glb->arena, &members,
                      (uint64_t)leaf->cluster << 32
                          | level->leaf_faces.items[leaf->faces.first + k]);
    }
    if (members.count)
        sort_keys(glb->arena, members.items, members.count);
    /* A table may not be empty, so there is room for a face that no cluster has. */
    uint32_t *faces = NEW(glb->arena, uint32_t, members.count + 1), count = 0;
    uint32_t *starts = NEW(glb->arena, uint32_t, (size_t)clusters + 1);
    for (size_t cluster = 0, next = 0; cluster < clusters; cluster++) {
        for (; next < members.count && members.items[next] >> 32 == cluster; next++)
            if (!next || members.items[next] != members.items[next - 1])
                faces[count++] = (uint32_t)members.items[next];
        starts[cluster + 1] = count;
    }
    add_table(glb, tables, "faces", faces, count ? count : 1, GLB_INTEGER, 1);
    add_table(glb, tables, "face_starts", starts, (size_t)clusters + 1, GLB_INTEGER, 1);
}

json_t *export_visibility(Glb *glb, const Compiled *compiled)
{
    uint32_t clusters = compiled->visibility.cluster_count;
    if (!clusters || compiled->level.models.items->head < 0)
        return NULL;
    json_t *tables = json_pack("{so}", "clusters", json_of_count(clusters));
    add_tree(glb, &compiled->level, tables);
    add_rows(glb, &compiled->visibility, tables);
    add_faces(glb, &compiled->level, clusters, tables);
    return tables;
}
