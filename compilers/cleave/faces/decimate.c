/* The faces become triangles, which are linked across each edge that lies inside a region. Round a
 * vertex, linked triangles form fans. If each fan is a full turn or exactly half of one, its rim is
 * triangulated anew without the vertex. At the end, linked triangles are joined again for as long
 * as they stay convex. */
#include "compilers/cleave/faces/decimate.h"

#include "compilers/core/geometry/sort.h"
#include "compilers/core/geometry/triangulate.h"

#define NO_EDGE UINT32_MAX

enum { MOST_CORNERS = TRIANGULATE_MOST_CORNERS, MOST_FANS = 8 };

/* In units. A new triangle may be thinner than THIN only in place of one that was as thin. */
static const double STRAIGHT_EPSILON = 0.01, THIN = 0.5;

/* One side of an edge, running clockwise round its polygon. */
typedef struct {
    uint32_t from, face;
    uint32_t next, previous, twin;
    bool is_gone;
    bool is_old_diagonal; /* of a face that came in */
} Edge;

typedef struct {
    Arena *arena;
    const Scene *scene;
    const Level *level;
    LIST(Edge) edges;
    IndexList *leaving; /* for each vertex; some may be gone */
    bool *is_needed;    /* for each vertex */
} Decimator;

/* A polygon, and the triangles that would fill it. */
typedef struct {
    uint32_t face, count;
    uint32_t corners[MOST_CORNERS];
    uint32_t outside[MOST_CORNERS]; /* the twin of the edge from each corner */
    IndexList triangles;
} Rim;

static uint32_t end_of(const Decimator *work, uint32_t edge)
{
    return work->edges.items[work->edges.items[edge].next].from;
}

static Vec3 place_of(const Decimator *work, uint32_t vertex)
{
    return work->level->vertices.items[vertex];
}

static Vec3 normal_of(const Decimator *work, uint32_t face)
{
    return scene_plane(work->scene, work->level->faces.items[face].plane).normal;
}

static void link_edges(Decimator *work, uint32_t edge, uint32_t twin)
{
    work->edges.items[edge].twin = twin;
    if (twin != NO_EDGE)
        work->edges.items[twin].twin = edge;
}

static double width_of(const Decimator *work, uint32_t face, uint32_t a, uint32_t b, uint32_t c)
{
    return triangle_width(place_of(work, a), place_of(work, b), place_of(work, c),
                          normal_of(work, face));
}

/* Returns the width of the thinnest. If that is positive, they cover the rim once, convex or not.
 */
static double plan_triangles(const Decimator *work, Rim *rim)
{
    Vec3 points[MOST_CORNERS];
    for (uint32_t i = 0; i < rim->count; i++)
        points[i] = place_of(work, rim->corners[i]);
    rim->triangles.count = 0;
    return triangulate(work->arena, (Winding){points, rim->count}, normal_of(work, rim->face),
                       &rim->triangles);
}

static void add_triangles(Decimator *work, const Rim *rim, bool is_old)
{
    const uint32_t *corners = rim->triangles.items;
    uint32_t first = (uint32_t)work->edges.count;
    for (uint32_t i = 0; i < rim->triangles.count; i++) {
        uint32_t start = i - i % 3, next = start + (i + 1) % 3, vertex = rim->corners[corners[i]];
        bool is_on_rim = corners[next] == (corners[i] + 1) % rim->count;
        LIST_PUSH(work->arena, &work->edges,
                  (Edge){vertex, rim->face, first + next, first + start + (i + 2) % 3, NO_EDGE,
                         .is_old_diagonal = is_old && !is_on_rim});
        LIST_PUSH(work->arena, &work->leaving[vertex], first + i);
        if (is_on_rim)
            link_edges(work, first + i, rim->outside[corners[i]]);
        for (uint32_t k = 0; k < start && !is_on_rim; k++)
            if (corners[k] == corners[next] && corners[k - k % 3 + (k + 1) % 3] == corners[i])
                link_edges(work, first + i, first + k);
    }
}

/* False if the face must stay as it is. */
static bool add_face(Decimator *work, Regions regions, uint32_t index, Rim *rim)
{
    const Face *face = &work->level->faces.items[index];
    const uint32_t *corners = work->level->corners.items + face->corners.first;
    bool is_free =
        face->corners.count <= MOST_CORNERS && !regions.needs_corners(regions.context, face);
    rim->face = index;
    for (rim->count = 0; is_free && rim->count < face->corners.count; rim->count++) {
        rim->corners[rim->count] = corners[rim->count];
        rim->outside[rim->count] = NO_EDGE;
    }
    if (is_free && plan_triangles(work, rim) > STRAIGHT_EPSILON) {
        add_triangles(work, rim, true);
        return true;
    }
    for (uint32_t i = 0; i < face->corners.count; i++)
        work->is_needed[corners[i]] = true;
    return false;
}

static void link_faces(Decimator *work, Regions regions)
{
    const Face *faces = work->level->faces.items;
    for (uint32_t i = 0; i < work->edges.count; i++) {
        const Edge *edge = &work->edges.items[i];
        IndexList back = work->leaving[end_of(work, i)];
        for (size_t k = 0; k < back.count && edge->twin == NO_EDGE; k++) {
            const Edge *other = &work->edges.items[back.items[k]];
            if (back.items[k] > i && other->twin == NO_EDGE
                && end_of(work, back.items[k]) == edge->from
                && faces[edge->face].plane == faces[other->face].plane
                && regions.are_one_region(regions.context, &faces[edge->face], &faces[other->face],
                                          place_of(work, edge->from), place_of(work, other->from)))
                link_edges(work, i, back.items[k]);
        }
    }
}

static bool lies_between(Vec3 from, Vec3 point, Vec3 to)
{
    Vec3 before = vec3_sub(point, from), after = vec3_sub(to, point);
    return vec3_dot(before, after) > 0
           && vec3_length(vec3_cross(before, after)) < STRAIGHT_EPSILON * vec3_distance(from, to);
}

typedef struct {
    Rim rim;
    uint32_t spokes[MOST_CORNERS], spoke_count; /* the edges that leave its hub */
} Fan;

/* From the spoke that has no twin, or from any if it is a full turn. False if it needs its hub. */
static bool trace_fan(const Decimator *work, uint32_t first, Fan *fan)
{
    const Edge *edges = work->edges.items;
    Rim *rim = &fan->rim;
    rim->face = edges[first].face;
    rim->count = fan->spoke_count = 0;
    for (uint32_t spoke = first; rim->count + 1 < MOST_CORNERS;) {
        const Edge *outer = &edges[edges[spoke].next], *inward = &edges[outer->next];
        fan->spokes[fan->spoke_count++] = spoke;
        rim->corners[rim->count] = outer->from;
        rim->outside[rim->count++] = outer->twin;
        spoke = inward->twin;
        if (spoke == first)
            return rim->count >= 3;
        if (spoke == NO_EDGE) {
            rim->corners[rim->count] = inward->from;
            rim->outside[rim->count++] = NO_EDGE;
            return rim->count >= 3
                   && lies_between(place_of(work, rim->corners[0]),
                                   place_of(work, edges[first].from), place_of(work, inward->from));
        }
    }
    return false;
}

static bool plan_fan(const Decimator *work, Fan *fan)
{
    const Edge *edges = work->edges.items;
    double least = THIN;
    for (uint32_t i = 0; i < fan->spoke_count; i++) {
        const Edge *spoke = &edges[fan->spokes[i]];
        least = smaller(least, width_of(work, spoke->face, spoke->from, edges[spoke->next].from,
                                        edges[spoke->previous].from));
    }
    return plan_triangles(work, &fan->rim) >= least;
}

static bool holds_spoke(const Fan *fans, size_t count, uint32_t spoke)
{
    for (const Fan *fan = fans; fan < fans + count; fan++)
        for (uint32_t i = 0; i < fan->spoke_count; i++)
            if (fan->spokes[i] == spoke)
                return true;
    return false;
}

static void try_to_remove(Decimator *work, uint32_t vertex, Fan fans[MOST_FANS])
{
    IndexList spokes = work->leaving[vertex];
    size_t count = 0;
    for (int full_turns = 0; full_turns < 2; full_turns++) {
        for (size_t i = 0; i < spokes.count; i++) {
            const Edge *spoke = &work->edges.items[spokes.items[i]];
            if (spoke->is_gone || (spoke->twin != NO_EDGE) != full_turns
                || holds_spoke(fans, count, spokes.items[i]))
                continue;
            if (count == MOST_FANS || !trace_fan(work, spokes.items[i], &fans[count++]))
                return;
        }
    }
    for (size_t i = 0; i < count; i++)
        if (!plan_fan(work, &fans[i]))
            return;
    for (const Fan *fan = fans; fan < fans + count; fan++) {
        for (uint32_t i = 0; i < fan->spoke_count; i++) {
            Edge *edges = work->edges.items, *spoke = &edges[fan->spokes[i]];
            spoke->is_gone = edges[spoke->next].is_gone = edges[spoke->previous].is_gone = true;
        }
        add_triangles(work, &fan->rim, false);
    }
}

/* Whether the corner where the edge starts would be convex without it. */
static bool can_spare(const Decimator *work, const Edge *edge)
{
    const Edge *edges = work->edges.items;
    uint32_t before = edges[edge->previous].from, after = end_of(work, edges[edge->twin].next);
    return width_of(work, edge->face, before, edge->from, after) > STRAIGHT_EPSILON
           || lies_between(place_of(work, before), place_of(work, edge->from),
                           place_of(work, after));
}

/* Each edge that stays costs luxels on both its sides, so the long ones are tried first. */
static void join_triangles(Decimator *work)
{
    Edge *edges = work->edges.items;
    uint64_t *order = arena_take(work->arena, work->edges.count, sizeof *order);
    size_t count = 0;
    for (uint32_t i = 0; i < work->edges.count; i++) {
        if (edges[i].is_gone || edges[i].twin == NO_EDGE || edges[i].twin < i)
            continue;
        double length =
            vec3_distance(place_of(work, edges[i].from), place_of(work, end_of(work, i)));
        bool is_old = edges[i].is_old_diagonal && edges[edges[i].twin].is_old_diagonal;
        order[count++] = (uint64_t)(is_old ? 0 : UINT32_MAX - (uint32_t)(length * 64)) << 32 | i;
    }
    sort_keys(work->arena, order, count);
    for (size_t i = 0; i < count; i++) {
        Edge *edge = &edges[(uint32_t)order[i]], *pair[] = {edge, &edges[edge->twin]};
        if (!can_spare(work, pair[0]) || !can_spare(work, pair[1]))
            continue;
        for (int side = 0; side < 2; side++) {
            edges[pair[side]->previous].next = pair[!side]->next;
            edges[pair[!side]->next].previous = pair[side]->previous;
            pair[side]->is_gone = true;
        }
    }
}

/* Each polygon takes the place of the first face that it has a part of, which keeps the order. */
static void store_faces(Decimator *work, const bool *is_taken, Level *level)
{
    Arena *arena = work->scene->arena;
    Edge *edges = work->edges.items;
    IndexList *of_face = NEW(work->arena, IndexList, level->faces.count);
    for (uint32_t i = 0; i < work->edges.count; i++)
        if (!edges[i].is_gone)
            LIST_PUSH(work->arena, &of_face[edges[i].face], i);
    Level out = {0};
    LIST_RESERVE(arena, &out.faces, level->faces.count);
    LIST_RESERVE(arena, &out.corners, level->corners.count);
    for (Model *model = level->models.items; model < level->models.items + level->models.count;
         model++) {
        uint32_t first = (uint32_t)out.faces.count;
        for (uint32_t i = model->faces.first; i < model->faces.first + model->faces.count; i++) {
            Face face = level->faces.items[i];
            Range old = face.corners;
            for (size_t k = 0; k < (is_taken[i] ? of_face[i].count : 1); k++) {
                face.corners.first = (uint32_t)out.corners.count;
                for (uint32_t n = 0; !is_taken[i] && n < old.count; n++)
                    LIST_PUSH(arena, &out.corners, level->corners.items[old.first + n]);
                for (Edge *edge = is_taken[i] ? &edges[of_face[i].items[k]] : NULL;
                     edge && !edge->is_gone; edge = &edges[edge->next]) {
                    LIST_PUSH(arena, &out.corners, edge->from);
                    edge->is_gone = true;
                }
                face.corners.count = (uint32_t)out.corners.count - face.corners.first;
                if (face.corners.count)
                    LIST_PUSH(arena, &out.faces, face);
            }
        }
        model->faces = (Range){first, (uint32_t)out.faces.count - first};
    }
    level->faces = out.faces;
    level->corners = out.corners;
}

void decimate_faces(const Scene *scene, Regions regions, Level *level)
{
    Arena scratch = arena_like(scene->arena);
    Decimator work = {&scratch, scene, level,
                      .leaving = NEW(&scratch, IndexList, level->vertices.count),
                      .is_needed = NEW(&scratch, bool, level->vertices.count)};
    Fan *fans = NEW(&scratch, Fan, MOST_FANS);
    bool *is_taken = NEW(&scratch, bool, level->faces.count);
    LIST_RESERVE(&scratch, &work.edges, 3 * level->corners.count + 1);
    for (uint32_t i = 0; i < level->faces.count; i++)
        is_taken[i] = add_face(&work, regions, i, &fans->rim);
    link_faces(&work, regions);
    for (uint32_t vertex = 0; vertex < level->vertices.count; vertex++)
        if (!work.is_needed[vertex])
            try_to_remove(&work, vertex, fans);
    join_triangles(&work);
    store_faces(&work, is_taken, level);
    arena_destroy(&scratch);
}
