/* An item is a face of the world, or after those a whole brush model. */
#include "compilers/tools/inspect/load.h"

#include "base/index_table.h"
#include "base/text.h"
#include "compilers/core/geometry/bits.h"
#include "compilers/core/geometry/sort.h"

const int CELL_SIZES[CELL_SIZE_COUNT] = {0, 512, 1024, 2048};

/* Some of a bit set of items. A cluster's items lie close together, so it needs few. */
typedef struct {
    uint64_t bits;
    size_t word;
} Span;

typedef struct {
    uint32_t *of_face;
    LIST(Drawn) batches;
} Grouping;

struct Loads {
    Arena *arena;
    const Compiled *compiled;
    const Level *level;
    uint32_t *triangles;        /* of each item */
    LIST(uint64_t) memberships; /* a cluster in the high half, and an item in the low */
    Span *spans;
    size_t *first_span; /* of each cluster, and one more */
    Grouping groupings[CELL_SIZE_COUNT];
    uint64_t *seen;
    size_t words;
};

static void add_member(Loads *loads, int32_t cluster, size_t item)
{
    if (cluster != NO_CLUSTER && loads->triangles[item])
        LIST_PUSH(loads->arena, &loads->memberships, (uint64_t)cluster << 32 | item);
}

static void add_faces(Loads *loads)
{
    const Level *level = loads->level;
    for (size_t i = 0; i < level->faces.count; i++)
        loads->triangles[i] = face_triangle_count(level, i);
    for (size_t i = 0; i < level->leaves.count; i++) {
        const Leaf *leaf = &level->leaves.items[i];
        for (uint32_t k = 0; k < leaf->faces.count; k++)
            add_member(loads, leaf->cluster, level->leaf_faces.items[leaf->faces.first + k]);
    }
}

static void add_to_touched(Loads *loads, int32_t child, Box box, size_t item)
{
    const Level *level = loads->level;
    while (child >= 0) {
        const Node *node = &level->nodes.items[child];
        Plane plane = level->planes.items[node->plane];
        double height = plane_height(plane, box_centre(box)), reach = box_reach(box, plane.normal);
        bool front = height >= -reach, back = height < reach;
        if (front && back)
            add_to_touched(loads, node->children[1], box, item);
        child = node->children[!front];
    }
    add_member(loads, level->leaves.items[-1 - child].cluster, item);
}

static void add_models(Loads *loads)
{
    const Level *level = loads->level;
    const EntityList *entities = &loads->compiled->entities;
    for (size_t i = 0; i < entities->count; i++) {
        double number = entity_brush_model(&entities->items[i]);
        if (number < 1 || number >= (double)level->models.count
            || text_starts_any_case(entity_class(&entities->items[i]), "trigger"))
            continue;
        const Model *model = &level->models.items[(size_t)number];
        size_t item = level->faces.count + (size_t)number;
        if (loads->triangles[item])
            continue;
        for (uint32_t k = 0; k < model->faces.count; k++)
            loads->triangles[item] += loads->triangles[model->faces.first + k];
        Vec3 origin = {0};
        pairs_vector(&entities->items[i].pairs, "origin", &origin);
        Box box = {vec3_add(model->bounds.mins, origin), vec3_add(model->bounds.maxs, origin)};
        add_to_touched(loads, level->models.items[0].head, box, item);
    }
}

static void pack_spans(Loads *loads)
{
    size_t count = 0, next = 0, members = loads->memberships.count;
    uint64_t *keys = loads->memberships.items;
    if (members)
        sort_keys(loads->arena, keys, members);
    loads->spans = NEW(loads->arena, Span, members);
    loads->first_span = NEW(loads->arena, size_t, loads->level->cluster_count + 1);
    for (size_t cluster = 0; cluster < loads->level->cluster_count; cluster++) {
        for (; next < members && keys[next] >> 32 == cluster; next++) {
            count += !next || keys[next] / 64 != keys[next - 1] / 64;
            loads->spans[count - 1].word = (uint32_t)keys[next] / 64;
            loads->spans[count - 1].bits |= (uint64_t)1 << keys[next] % 64;
        }
        loads->first_span[cluster + 1] = count;
    }
}

static uint64_t batch_key(const Level *level, size_t face, Vec3 centre, int cell_size)
{
    uint64_t key = index_key(1, (uint64_t)(face_material(level, face) - level->materials.items));
    if (level->drawings.of_face)
        key = index_key(key, (uint32_t)level->drawings.of_face[face].pages[0]);
    for (int axis = 0; cell_size && axis < 3; axis++)
        key = index_key(key, (uint64_t)(int64_t)floor(centre.at[axis] / cell_size));
    return key;
}

static void add_to_batch(Loads *loads, Grouping *grouping, IndexTable *known, uint64_t key,
                         size_t face)
{
    uint32_t batch = (uint32_t)grouping->batches.count;
    if (!index_table_get(known, key, &batch)) {
        index_table_add(known, key, batch);
        LIST_PUSH(loads->arena, &grouping->batches, (Drawn){.batches = 1});
    }
    grouping->of_face[face] = batch;
    grouping->batches.items[batch].faces++;
    grouping->batches.items[batch].triangles += loads->triangles[face];
}

/* The faces in `seen` are all that any leaf lists. */
static void group_faces(Loads *loads)
{
    const Level *level = loads->level;
    IndexTable known[CELL_SIZE_COUNT];
    for (int i = 0; i < CELL_SIZE_COUNT; i++) {
        known[i] = (IndexTable){.arena = loads->arena};
        loads->groupings[i].of_face = NEW(loads->arena, uint32_t, level->faces.count);
    }
    for (size_t face = 0; face < level->faces.count; face++) {
        if (!bits_has(loads->seen, face))
            continue;
        ArenaMark mark = arena_mark(loads->arena);
        Vec3 centre = box_centre(winding_bounds(face_points(loads->arena, level, face)));
        arena_rewind(loads->arena, mark);
        for (int i = 0; i < CELL_SIZE_COUNT; i++)
            add_to_batch(loads, &loads->groupings[i], &known[i],
                         batch_key(level, face, centre, CELL_SIZES[i]), face);
    }
}

static void see_spans(Loads *loads, size_t first_cluster, size_t end_cluster)
{
    for (size_t i = loads->first_span[first_cluster]; i < loads->first_span[end_cluster]; i++)
        loads->seen[loads->spans[i].word] |= loads->spans[i].bits;
}

/* Fills `seen`, and returns how many clusters are. */
static size_t look_from(Loads *loads, int32_t cluster)
{
    const Visibility *visibility = &loads->compiled->visibility;
    memset(loads->seen, 0, loads->words * sizeof *loads->seen);
    if (cluster == NO_CLUSTER || !visibility->cluster_count) {
        see_spans(loads, 0, loads->level->cluster_count);
        return loads->level->cluster_count;
    }
    size_t words = visibility->row_words, count = 0;
    const uint64_t *row = visibility->visible + (size_t)cluster * words;
    for (size_t other = 0; (other = bits_next(row, words, other)) < 64 * words; other++, count++)
        see_spans(loads, other, other + 1);
    return count;
}

Loads *loads_prepare(Arena *arena, const Compiled *compiled)
{
    const Level *level = &compiled->level;
    size_t items = level->faces.count + level->models.count;
    Loads *loads = NEW(arena, Loads, 1);
    *loads = (Loads){arena,
                     compiled,
                     level,
                     NEW(arena, uint32_t, items),
                     .seen = NEW(arena, uint64_t, bits_words(items)),
                     .words = bits_words(items)};
    add_faces(loads);
    add_models(loads);
    pack_spans(loads);
    look_from(loads, NO_CLUSTER);
    group_faces(loads);
    return loads;
}

static Drawn draw_batches(const Loads *loads, const Grouping *grouping)
{
    Drawn sum = {0};
    bool *drawn = NEW(loads->arena, bool, grouping->batches.count);
    for (size_t face = 0;
         (face = bits_next(loads->seen, loads->words, face)) < loads->level->faces.count; face++) {
        uint32_t batch = grouping->of_face[face];
        if (drawn[batch])
            continue;
        drawn[batch] = true;
        sum.faces += grouping->batches.items[batch].faces;
        sum.triangles += grouping->batches.items[batch].triangles;
        sum.batches++;
    }
    return sum;
}

Load loads_from(Loads *loads, int32_t cluster)
{
    const Level *level = loads->level;
    ArenaMark mark = arena_mark(loads->arena);
    Load load = {look_from(loads, cluster)};
    for (int i = 0; i < CELL_SIZE_COUNT; i++)
        load.world[i] = draw_batches(loads, &loads->groupings[i]);
    load.world[0] = (Drawn){.batches = load.world[0].batches};
    size_t *of_material = NEW(loads->arena, size_t, level->materials.count), most = 0;
    for (size_t item = 0; (item = bits_next(loads->seen, loads->words, item)) < 64 * loads->words;
         item++) {
        if (item >= level->faces.count) {
            load.models++;
            load.model_triangles += loads->triangles[item];
            continue;
        }
        load.world[0].faces++;
        load.world[0].triangles += loads->triangles[item];
        size_t *sum = &of_material[face_material(level, item) - level->materials.items];
        *sum += loads->triangles[item];
        load.heaviest = *sum > most ? face_material(level, item)->name : load.heaviest;
        most = *sum > most ? *sum : most;
    }
    arena_rewind(loads->arena, mark);
    return load;
}

size_t loads_triangles_from(Loads *loads, int32_t cluster)
{
    size_t triangles = 0;
    look_from(loads, cluster);
    for (size_t word = 0; word < loads->words; word++)
        for (uint64_t rest = loads->seen[word]; rest; rest &= rest - 1)
            triangles += loads->triangles[64 * word + (size_t)__builtin_ctzll(rest)];
    return triangles;
}
