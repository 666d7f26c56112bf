#include "compilers/cleave/faces/stitch.h"

#define UNUSED_VERTEX UINT32_MAX /* in place of its model */

static const double SNAP_EPSILON = 0.01, WELD_EPSILON = 0.05, ON_EDGE_EPSILON = 0.03;

/* Cells are centred on whole and half units, where most corners lie, so few searches need more
 * than one. */
static const double CELLS_PER_UNIT = 2;

typedef struct {
    const Scene *scene;
    Level *level;
    Arena *scratch;
    IndexTable cells;
    IndexList vertex_models;
    const BoxTree *vertex_index;
    IndexList *outlines; /* for each face */
} Stitcher;

static int64_t cell_of(double coordinate)
{
    return (int64_t)floor(coordinate * CELLS_PER_UNIT + 0.5);
}

static uint64_t cell_key(uint32_t model, int64_t x, int64_t y, int64_t z)
{
    return index_key(index_key(index_key(index_key(1, model), (uint64_t)x), (uint64_t)y),
                     (uint64_t)z);
}

static bool find_in_cell(const Stitcher *stitcher, uint64_t key, Vec3 point, uint32_t *vertex)
{
    IndexSearch search = index_table_search(&stitcher->cells, key);
    while (index_search_next(&search, vertex))
        if (vec3_distance(stitcher->level->vertices.items[*vertex], point) < WELD_EPSILON)
            return true;
    return false;
}

/* Rounded to the floats of the level's file, so that all later tests see what the engine will. */
static uint32_t weld(Stitcher *stitcher, uint32_t model, Vec3 point)
{
    int64_t low[3], high[3];
    for (int axis = 0; axis < 3; axis++) {
        double whole = floor(point.at[axis] + 0.5);
        point.at[axis] =
            (float)(fabs(point.at[axis] - whole) < SNAP_EPSILON ? whole : point.at[axis]);
        low[axis] = cell_of(point.at[axis] - WELD_EPSILON);
        high[axis] = cell_of(point.at[axis] + WELD_EPSILON);
    }
    uint32_t vertex;
    for (int64_t x = low[0]; x <= high[0]; x++)
        for (int64_t y = low[1]; y <= high[1]; y++)
            for (int64_t z = low[2]; z <= high[2]; z++)
                if (find_in_cell(stitcher, cell_key(model, x, y, z), point, &vertex))
                    return vertex;
    vertex = (uint32_t)stitcher->level->vertices.count;
    LIST_PUSH(stitcher->scene->arena, &stitcher->level->vertices, point);
    LIST_PUSH(stitcher->scratch, &stitcher->vertex_models, model);
    index_table_add(&stitcher->cells,
                    cell_key(model, cell_of(point.x), cell_of(point.y), cell_of(point.z)), vertex);
    return vertex;
}

static bool holds(IndexList list, uint32_t vertex)
{
    for (size_t i = 0; i < list.count; i++)
        if (list.items[i] == vertex)
            return true;
    return false;
}

static bool still_faces(const Stitcher *stitcher, IndexList outline, uint32_t plane)
{
    ArenaMark mark = arena_mark(stitcher->scratch);
    Vec3 *points = arena_take(stitcher->scratch, outline.count, sizeof *points);
    for (size_t i = 0; i < outline.count; i++)
        points[i] = stitcher->level->vertices.items[outline.items[i]];
    Vec3 area = winding_area_vector((Winding){points, (uint32_t)outline.count});
    arena_rewind(stitcher->scratch, mark);
    return vec3_dot(area, scene_plane(stitcher->scene, plane).normal) > 1e-4;
}

static bool add_face(Stitcher *stitcher, const Piece *piece)
{
    Level *level = stitcher->level;
    FaceKey key = piece->key;
    IndexList outline = {0};
    LIST_RESERVE(stitcher->scratch, &outline, piece->winding.count);
    for (uint32_t i = 0; i < piece->winding.count; i++) {
        uint32_t vertex = weld(stitcher, key.model, piece->winding.points[i]);
        if (!holds(outline, vertex))
            LIST_PUSH(stitcher->scratch, &outline, vertex);
    }
    if (!still_faces(stitcher, outline, key.plane))
        return false; /* a sliver that welding closed */
    level->models.items[key.model].faces.count++;
    stitcher->outlines[level->faces.count] = outline;
    LIST_PUSH(stitcher->scene->arena, &level->faces,
              (Face){.plane = key.plane,
                     .mapping = key.mapping,
                     .section = key.section,
                     .group = key.group,
                     .smoothing_groups = key.smoothing_groups});
    return true;
}

/* Appends the candidates that lie on the edge, in order along it. */
static void add_corners_on_edge(const Vec3 *vertices, Arena *arena, Vec3 from, Vec3 to,
                                IndexList candidates, IndexList *out)
{
    double length = vec3_distance(from, to);
    Vec3 direction = vec3_scale(vec3_sub(to, from), 1 / length);
    size_t first = out->count;
    for (size_t i = 0; i < candidates.count; i++) {
        uint32_t vertex = candidates.items[i];
        Vec3 offset = vec3_sub(vertices[vertex], from);
        double along = vec3_dot(offset, direction);
        if (along < ON_EDGE_EPSILON || along > length - ON_EDGE_EPSILON
            || vec3_dot(offset, offset) - along * along > ON_EDGE_EPSILON * ON_EDGE_EPSILON)
            continue;
        LIST_PUSH(arena, out, vertex);
        size_t at = out->count - 1;
        for (; at > first
               && vec3_dot(vec3_sub(vertices[out->items[at - 1]], from), direction) > along;
             at--)
            out->items[at] = out->items[at - 1];
        out->items[at] = vertex;
    }
}

/* Near a needle's tip one vertex lies on both edges, so the outline would run out and back. That
 * spike has no area, and its short edges point astray. */
static void drop_spikes(IndexList *outline)
{
    uint32_t *corners = outline->items;
    for (size_t tip = 0; outline->count >= 5 && tip < outline->count; tip++) {
        size_t count = outline->count, after = (tip + 1) % count, kept = 0;
        if (corners[(tip + count - 1) % count] != corners[after])
            continue;
        for (size_t i = 0; i < count; i++)
            if (i != tip && i != after)
                corners[kept++] = corners[i];
        outline->count = kept;
        tip = SIZE_MAX; /* over again, since what is left may be a spike too */
    }
}

static void mend_face(void *context, size_t index, Worker *worker)
{
    const Stitcher *stitcher = context;
    const Vec3 *vertices = stitcher->level->vertices.items;
    IndexList outline = stitcher->outlines[index], mended = {0};
    Plane plane = scene_plane(stitcher->scene, stitcher->level->faces.items[index].plane);
    Box bounds = box_empty();
    for (size_t i = 0; i < outline.count; i++)
        bounds = box_with_point(bounds, vertices[outline.items[i]]);
    IndexList near = box_tree_search(stitcher->vertex_index, worker->scratch,
                                     box_grown(bounds, ON_EDGE_EPSILON));
    size_t kept = 0;
    for (size_t i = 0; i < near.count; i++) {
        uint32_t vertex = near.items[i];
        if (fabs(plane_height(plane, vertices[vertex])) < 2 * CONTACT_EPSILON
            && stitcher->vertex_models.items[vertex]
                   == stitcher->vertex_models.items[outline.items[0]]
            && !holds(outline, vertex))
            near.items[kept++] = vertex;
    }
    near.count = kept;
    for (size_t i = 0; i < outline.count && near.count; i++) {
        LIST_PUSH(worker->scratch, &mended, outline.items[i]);
        add_corners_on_edge(vertices, worker->scratch, vertices[outline.items[i]],
                            vertices[outline.items[(i + 1) % outline.count]], near, &mended);
    }
    if (mended.count <= outline.count)
        return;
    drop_spikes(&mended);
    stitcher->outlines[index] =
        (IndexList){arena_copy(worker->results, mended.items, mended.count, sizeof(uint32_t)),
                    mended.count, mended.count};
}

/* The outlines become the level's corners. */
static void mend_faces(Stitcher *stitcher)
{
    const Scene *scene = stitcher->scene;
    Level *level = stitcher->level;
    Box *points = arena_take(stitcher->scratch, level->vertices.count, sizeof *points);
    for (size_t i = 0; i < level->vertices.count; i++)
        points[i] = (Box){level->vertices.items[i], level->vertices.items[i]};
    stitcher->vertex_index = box_tree_build(stitcher->scratch, points, level->vertices.count);
    parallel_for(scene->job->pool, level->faces.count, mend_face, stitcher);

    level->corners = (IndexList){0};
    for (size_t i = 0; i < level->faces.count; i++) {
        IndexList outline = stitcher->outlines[i];
        level->faces.items[i].corners =
            (Range){(uint32_t)level->corners.count, (uint32_t)outline.count};
        for (size_t k = 0; k < outline.count; k++)
            LIST_PUSH(scene->arena, &level->corners, outline.items[k]);
    }
}

IndexList stitch_faces(const Scene *scene, PieceList pieces, Level *level)
{
    Arena scratch = arena_like(scene->arena);
    Stitcher stitcher = {scene,
                         level,
                         &scratch,
                         {.arena = &scratch},
                         .outlines = NEW(&scratch, IndexList, pieces.count)};
    index_table_reserve(&stitcher.cells, pieces.count * 2);
    LIST_RESERVE(scene->arena, &level->faces, pieces.count);
    IndexList sources = {0};
    LIST_RESERVE(scene->arena, &sources, pieces.count);
    for (uint32_t i = 0; i < pieces.count; i++)
        if (add_face(&stitcher, &pieces.items[i]))
            LIST_PUSH(scene->arena, &sources, i);
    for (Model *model = level->models.items + 1; model < level->models.items + level->models.count;
         model++)
        model->faces.first = model[-1].faces.first + model[-1].faces.count;

    mend_faces(&stitcher);
    arena_destroy(&scratch);
    return sources;
}

void stitch_again(const Scene *scene, Level *level)
{
    Arena scratch = arena_like(scene->arena);
    Stitcher stitcher = {scene, level, &scratch,
                         .outlines = NEW(&scratch, IndexList, level->faces.count)};
    for (size_t i = 0; i < level->vertices.count; i++)
        LIST_PUSH(&scratch, &stitcher.vertex_models, UNUSED_VERTEX);
    for (uint32_t model = 0; model < level->models.count; model++) {
        Range faces = level->models.items[model].faces;
        for (uint32_t i = faces.first; i < faces.first + faces.count; i++) {
            Range corners = level->faces.items[i].corners;
            stitcher.outlines[i] = (IndexList){level->corners.items + corners.first, corners.count};
            for (uint32_t k = 0; k < corners.count; k++)
                stitcher.vertex_models.items[stitcher.outlines[i].items[k]] = model;
        }
    }
    mend_faces(&stitcher);
    arena_destroy(&scratch);
}
