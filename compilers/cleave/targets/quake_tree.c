#include "compilers/cleave/targets/quake_tree.h"

#include "base/text.h"
#include "compilers/cleave/faces/listing.h"
#include "compilers/cleave/faces/stitch.h"
#include "compilers/cleave/tree/filling.h"
#include "compilers/input/dialects/keys.h"

#include "compilers/input/level/placed_level.h"

enum { SOLID_CHILD = -1 };

/* GLQuake has room for 64, and gives up on a liquid or sky face past this. */
enum { MOST_CORNERS = 60 };

typedef struct {
    Scene *scene;
    const Clusters *clusters;
    Level *level;
    PieceList pieces;
    IndexList nodes; /* of `pieces` */
} Assembler;

static Leaf *leaf_of(const Level *level, int32_t child)
{
    return &level->leaves.items[-1 - child];
}

/* For leaves that no portal leads to. */
static int32_t spare_cluster(Assembler *assembler)
{
    assembler->level->cluster_count = assembler->clusters->portals.cluster_count + 1;
    return (int32_t)assembler->clusters->portals.cluster_count;
}

static int32_t push_leaf(Assembler *assembler, uint32_t contents, int32_t cluster, Box bounds)
{
    Level *level = assembler->level;
    LIST_PUSH(assembler->scene->arena, &level->leaves, (Leaf){contents, cluster, .bounds = bounds});
    return -(int32_t)level->leaves.count;
}

static int32_t add_leaf(Assembler *assembler, const Layout *layout, uint32_t leaf)
{
    uint32_t contents = layout->contents[leaf];
    if (contents == CONTENTS_SOLID)
        return SOLID_CHILD;
    int32_t cluster = assembler->level->models.count ? NO_CLUSTER
                      : contents & CONTENTS_SKY
                          ? spare_cluster(assembler)
                          : assembler->clusters->of_leaf[layout->tree.base_leaves[leaf]];
    return push_leaf(assembler, contents, cluster, layout->bounds[leaf]);
}

typedef struct {
    const Assembler *assembler;
    const Layout *layout;
    int32_t cluster;
} ClusterSearch;

static bool lacks_cluster(void *context, uint32_t leaf, Winding part)
{
    ClusterSearch *search = context;
    (void)part;
    search->cluster = search->assembler->clusters->of_leaf[search->layout->tree.base_leaves[leaf]];
    return search->cluster == NO_CLUSTER;
}

/* A sliver of solid may stand between a face and the room that it looks into. But GLQuake draws a
 * node's faces only if a leaf below it is visible, and DarkPlaces refuses a node whose children are
 * both leaf 0. So the sliver gets a leaf of its own, in the room's cluster. */
static int32_t add_sliver(Assembler *assembler, const Layout *layout, PieceList faces, int side)
{
    Arena *arena = assembler->scene->arena;
    ClusterSearch search = {assembler, layout, NO_CLUSTER};
    Box bounds = box_empty();
    for (size_t i = 0; i < faces.count; i++) {
        const Piece *face = &faces.items[i];
        if ((int)(face->key.plane & 1) != side)
            continue;
        Vec3 normal = scene_plane(assembler->scene, face->key.plane).normal;
        bounds = box_union(bounds, winding_bounds(face->winding));
        if (search.cluster == NO_CLUSTER && !face->key.model)
            tree_cut(&layout->tree, arena, layout->tree.head,
                     tree_lifted(arena, face->winding, normal), normal, CONTACT_EPSILON / 4,
                     lacks_cluster, &search);
    }
    if (box_is_empty(bounds))
        return SOLID_CHILD;
    if (search.cluster == NO_CLUSTER && !assembler->level->models.count)
        search.cluster = spare_cluster(assembler);
    return push_leaf(assembler, CONTENTS_SOLID | CONTENTS_SEE_THROUGH, search.cluster, bounds);
}

/* Two leaves that are alike become one. They are then the last two added, or both leaf 0. */
static bool join_leaves(Level *level, const int32_t children[2])
{
    if (children[0] >= 0 || children[1] >= 0)
        return false;
    Leaf *front = leaf_of(level, children[0]), *back = leaf_of(level, children[1]);
    if (front->contents != back->contents || front->cluster != back->cluster)
        return false;
    front->bounds = box_union(front->bounds, back->bounds);
    level->leaves.count -= front != back;
    return true;
}

static int32_t add_subtree(Assembler *assembler, const Layout *layout, int32_t child)
{
    if (child < 0)
        return add_leaf(assembler, layout, (uint32_t)(-1 - child));
    Level *level = assembler->level;
    Arena *arena = assembler->scene->arena;
    Node node = layout->tree.nodes[child];
    PieceList faces = layout->faces[child];
    uint32_t index = (uint32_t)level->nodes.count;
    LIST_PUSH(arena, &level->nodes, node);
    for (size_t i = 0; i < faces.count; i++) {
        LIST_PUSH(arena, &assembler->pieces, faces.items[i]);
        LIST_PUSH(arena, &assembler->nodes, index);
    }
    for (int side = 0; side < 2; side++) {
        node.children[side] = add_subtree(assembler, layout, node.children[side]);
        if (node.children[side] == SOLID_CHILD)
            node.children[side] = add_sliver(assembler, layout, faces, side);
    }
    level->nodes.items[index] = node;
    if (faces.count || !join_leaves(level, node.children))
        return (int32_t)index;
    level->nodes.count--;
    return node.children[0];
}

/* Engines want a node at the head, even of a model that is all of one kind. */
static void add_model(Assembler *assembler, const Layout *layout)
{
    Level *level = assembler->level;
    Arena *arena = assembler->scene->arena;
    int32_t head = (int32_t)level->nodes.count,
            child = add_subtree(assembler, layout, layout->tree.head);
    if (child < 0) {
        Leaf twin = *leaf_of(level, child);
        int32_t cluster =
            child == SOLID_CHILD && !level->models.count ? spare_cluster(assembler) : twin.cluster;
        LIST_PUSH(arena, &level->nodes,
                  (Node){0, {child, push_leaf(assembler, twin.contents, cluster, twin.bounds)}});
    }
    Vec3 origin = assembler->scene->model_origins.items[level->models.count];
    LIST_PUSH(arena, &level->models, (Model){box_empty(), origin, head});
    if (layout->tree.too_deep)
        scene_tell_too_deep(assembler->scene);
}

static Face part_of(Arena *arena, Level *level, Face face, uint32_t from, uint32_t count)
{
    Range whole = face.corners;
    face.corners = (Range){(uint32_t)level->corners.count, count};
    for (uint32_t i = 0; i < count; i++) {
        uint32_t vertex = level->corners.items[whole.first + (from + i) % whole.count];
        LIST_PUSH(arena, &level->corners, vertex);
    }
    return face;
}

/* A face with too many corners is cut in halves between two of them. Most of those lie along its
 * edges, so the cut must be one that leaves both halves some area. */
static void add_face(Arena *arena, Level *level, Face face)
{
    uint32_t count = face.corners.count, half = count / 2;
    for (uint32_t from = 0; count > MOST_CORNERS && from < count; from++) {
        size_t corners_before = level->corners.count;
        Face parts[2] = {part_of(arena, level, face, from, half + 1)};
        parts[1] = part_of(arena, level, face, from + half, count - half + 1);
        if (winding_width(level_face_winding(arena, level, &parts[0])) > CONTACT_EPSILON
            && winding_width(level_face_winding(arena, level, &parts[1])) > CONTACT_EPSILON) {
            add_face(arena, level, parts[0]);
            add_face(arena, level, parts[1]);
            return;
        }
        level->corners.count = corners_before;
    }
    LIST_PUSH(arena, &level->faces, face);
}

static void extend(Range *range, size_t first, size_t end)
{
    range->first = range->count ? range->first : (uint32_t)first;
    range->count = (uint32_t)end - range->first;
}

static void add_faces(Assembler *assembler)
{
    Level *level = assembler->level;
    Arena *arena = assembler->scene->arena;
    IndexList sources = stitch_faces(assembler->scene, assembler->pieces, level);
    const Face *stitched = level->faces.items;
    memset(&level->faces, 0, sizeof level->faces);
    LIST_RESERVE(arena, &level->faces, sources.count);
    for (size_t i = 0; i < level->models.count; i++)
        level->models.items[i].faces = (Range){0};
    for (size_t i = 0; i < sources.count; i++) {
        size_t first = level->faces.count;
        add_face(arena, level, stitched[i]);
        uint32_t piece = sources.items[i], model = assembler->pieces.items[piece].key.model;
        extend(&level->nodes.items[assembler->nodes.items[piece]].faces, first, level->faces.count);
        extend(&level->models.items[model].faces, first, level->faces.count);
    }
}

static Box bounds_of_faces(const Level *level, Range faces)
{
    Box bounds = box_empty();
    for (const Face *face = level->faces.items + faces.first;
         faces.count && face < level->faces.items + faces.first + faces.count; face++)
        for (uint32_t i = 0; i < face->corners.count; i++)
            bounds = box_with_point(
                bounds, level->vertices.items[level->corners.items[face->corners.first + i]]);
    return bounds;
}

static void find_open_leaves(const Assembler *assembler, int32_t child, Box box, IndexList *out)
{
    const Level *level = assembler->level;
    while (child >= 0) {
        const Node *node = &level->nodes.items[child];
        Plane plane = scene_plane(assembler->scene, node->plane);
        double height = plane_height(plane, box_centre(box));
        if (fabs(height) <= box_reach(box, plane.normal))
            find_open_leaves(assembler, node->children[height >= 0], box, out);
        child = node->children[height < 0];
    }
    const Leaf *leaf = leaf_of(level, child);
    if (!(leaf->contents & CONTENTS_SOLID) && box_overlaps(leaf->bounds, box))
        LIST_PUSH(assembler->scene->arena, out, (uint32_t)(-1 - child));
}

static void add_once(Arena *arena, IndexList *list, uint32_t item)
{
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i] == item)
            return;
    LIST_PUSH(arena, list, item);
}

/* Most engines pass over a solid leaf, so what is seen inside a fence is listed by the open leaves
 * around it. Those grow to hold it, or it would be culled with them. */
static void list_beside(Assembler *assembler, uint32_t fence, IndexList *lists, Box *reach)
{
    const Level *level = assembler->level;
    IndexList around = {0};
    for (int margin = 1; !around.count && margin <= assembler->scene->target->most_coordinate;
         margin *= 4)
        find_open_leaves(assembler, 0, box_grown(level->leaves.items[fence].bounds, margin),
                         &around);
    for (size_t i = 0; i < around.count; i++) {
        reach[around.items[i]] =
            box_union(reach[around.items[i]], level->leaves.items[fence].bounds);
        for (size_t k = 0; k < lists[fence].count; k++)
            add_once(assembler->scene->arena, &lists[around.items[i]], lists[fence].items[k]);
    }
}

static void list_faces(Assembler *assembler)
{
    Level *level = assembler->level;
    Arena *arena = assembler->scene->arena;
    IndexList *lists = listing_of_faces(assembler->scene, level);
    Box *reach = arena_take(arena, level->leaves.count, sizeof *reach);
    for (size_t i = 0; i < level->leaves.count; i++)
        reach[i] = level->leaves.items[i].bounds;
    for (uint32_t i = 0; i < level->leaves.count; i++)
        if ((level->leaves.items[i].contents & CONTENTS_SEE_THROUGH) && lists[i].count)
            list_beside(assembler, i, lists, reach);
    for (size_t i = 0; i < level->leaves.count; i++) {
        level->leaves.items[i].bounds = reach[i];
        level->leaves.items[i].faces = listing_append(arena, &level->leaf_faces, lists[i]);
    }
}

static void find_bounds(const Scene *scene, Level *level)
{
    for (size_t i = level->nodes.count; i-- > 0;) {
        Node *node = &level->nodes.items[i];
        node->bounds = bounds_of_faces(level, node->faces);
        for (int side = 0; side < 2; side++) {
            int32_t child = node->children[side];
            node->bounds = box_union(node->bounds, child >= 0 ? level->nodes.items[child].bounds
                                                              : leaf_of(level, child)->bounds);
        }
    }
    for (size_t i = 0; i < scene->solids.count; i++) {
        Box *bounds = &level->models.items[scene->solids.items[i].model].bounds;
        *bounds = box_union(*bounds, scene->solids.items[i].bounds);
    }
}

/* Quake picks the leaves from which a model is seen by its unturned bounds. So, as in ericw-tools,
 * those of a rotate_* entity that turns about its target become a cube around the pivot. */
static void widen_rotators(const Scene *scene, Level *level)
{
    for (size_t i = 1; i < scene->entities.count; i++) {
        const Entity *entity = &scene->entities.items[i];
        uint32_t model = entity_model(entity);
        if (!model || model >= level->models.count
            || !text_starts_any_case(entity_class(entity), "rotate_")
            || !key_value(keys_in(scene->dialect, entity), KEY_PIVOT_TARGET))
            continue;
        Box *bounds = &level->models.items[model].bounds;
        double reach = 0;
        for (int axis = 0; axis < 3; axis++)
            reach = larger(reach, larger(-bounds->mins.at[axis], bounds->maxs.at[axis]));
        *bounds = box_grown((Box){0}, reach);
    }
}

void quake_tree_assemble(Scene *scene, const Layout *layouts, const Clusters *clusters,
                         Level *level)
{
    Assembler assembler = {scene, clusters, level};
    level->cluster_count = clusters->portals.cluster_count;
    LIST_PUSH(scene->arena, &level->leaves,
              (Leaf){CONTENTS_SOLID, NO_CLUSTER, .bounds = box_empty()});
    for (size_t i = 0; i < scene->model_origins.count; i++)
        add_model(&assembler, &layouts[i]);
    add_faces(&assembler);
    list_faces(&assembler);
    find_bounds(scene, level);
    widen_rotators(scene, level);
}
