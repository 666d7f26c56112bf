#include "tests/unit/support/probe.h"

static const double STOP_SHORT = 1.0 / 32, SLACK = 0.11, FAR = 1e5;

typedef struct {
    const Level *level;
    Box box;
    Vec3 from, to;
    uint32_t mask;
    double fraction;
} Sweep;

/* How far the box reaches behind its point, seen along the normal. */
static double depth_along(Box box, Vec3 normal)
{
    return vec3_dot(normal, box_centre(box)) - box_reach(box, normal);
}

static void sweep_brush(Sweep *sweep, const Brush *brush)
{
    double entry = -1, leave = 1;
    bool starts_outside = false;
    for (uint32_t i = 0; i < brush->sides.count; i++) {
        Plane plane =
            sweep->level->planes.items[sweep->level->sides.items[brush->sides.first + i].plane];
        double depth = depth_along(sweep->box, plane.normal);
        double start = plane_height(plane, sweep->from) + depth,
               end = plane_height(plane, sweep->to) + depth;
        if (start > 0 && (end >= STOP_SHORT || end >= start))
            return;
        starts_outside |= start > 0;
        if (start <= 0 && end <= 0)
            continue;
        if (start > end)
            entry = larger(entry, (start - STOP_SHORT) / (start - end));
        else
            leave = smaller(leave, (start + STOP_SHORT) / (start - end));
    }
    if (!starts_outside)
        sweep->fraction = -1;
    else if (entry > -1 && entry < leave)
        sweep->fraction = smaller(sweep->fraction, larger(entry, 0));
}

static void sweep_below(Sweep *sweep, int32_t child)
{
    const Level *level = sweep->level;
    if (child < 0) {
        Range listed = level->leaves.items[-1 - child].brushes;
        for (uint32_t i = 0; i < listed.count; i++) {
            const Brush *brush = &level->brushes.items[level->leaf_brushes.items[listed.first + i]];
            if (brush->contents & sweep->mask)
                sweep_brush(sweep, brush);
        }
        return;
    }
    const Node *node = &level->nodes.items[child];
    Plane plane = level->planes.items[node->plane];
    double reach = 0, start = plane_height(plane, sweep->from),
           end = plane_height(plane, sweep->to);
    for (int axis = 0; axis < 3; axis++)
        reach += fabs(plane.normal.at[axis])
                 * larger(-sweep->box.mins.at[axis], sweep->box.maxs.at[axis]);
    if (larger(start, end) >= -reach)
        sweep_below(sweep, node->children[0]);
    if (smaller(start, end) < reach)
        sweep_below(sweep, node->children[1]);
}

double probe_sweep(const Level *level, Box box, Vec3 from, Vec3 to, uint32_t mask)
{
    Sweep sweep = {level, box, from, to, mask, 1};
    sweep_below(&sweep, level->models.items[0].head);
    return sweep.fraction;
}

/* The first share of the way, from `near` to `far`, that is solid; or 1. */
static double first_solid(const Level *level, int32_t child, const Vec3 ends[2], double near,
                          double far)
{
    if (child < 0)
        return child == CLIP_SOLID ? near : 1;
    const ClipNode *node = &level->clip_nodes.items[child];
    Plane plane = level->planes.items[node->plane];
    double height = plane_height(plane, ends[0]), slope = plane_height(plane, ends[1]) - height;
    bool starts_behind = height + slope * near < 0, ends_behind = height + slope * far < 0;
    if (starts_behind == ends_behind)
        return first_solid(level, node->children[starts_behind], ends, near, far);
    double first = first_solid(level, node->children[starts_behind], ends, near, -height / slope);
    return first < 1 ? first
                     : first_solid(level, node->children[ends_behind], ends, -height / slope, far);
}

double probe_hull(const Level *level, uint32_t model, uint32_t hull, Vec3 from, Vec3 to)
{
    double first =
        first_solid(level, level->models.items[model].clip_heads[hull], (Vec3[]){from, to}, 0, 1);
    return first > 0 ? first : -1;
}

bool probe_is_clear(const Level *level, Vec3 point)
{
    if (level->brushes.count)
        return probe_sweep(level, box_grown((Box){0}, 0.5), point, point, MASK_SOLID) == 1;
    for (int corner = 0; corner < 8; corner++)
        if (level_contents_at(level,
                              vec3(point.x + (corner & 1) - 0.5, point.y + (corner >> 1 & 1) - 0.5,
                                   point.z + (corner >> 2) - 0.5))
            & CONTENTS_SOLID)
            return false;
    return true;
}

static bool face_holds(Arena *arena, const Level *level, const Face *face, Vec3 point, double slack)
{
    ArenaMark mark = arena_mark(arena);
    Winding winding = level_face_winding(arena, level, face);
    Vec3 normal = level->planes.items[face->plane].normal;
    bool inside = true;
    for (uint32_t i = 0; i < winding.count; i++) {
        Vec3 edge = vec3_sub(winding.points[(i + 1) % winding.count], winding.points[i]);
        /* A short edge's direction is mostly rounding. */
        inside &=
            vec3_length(edge) < 1
            || vec3_dot(vec3_unit(vec3_cross(normal, edge)), vec3_sub(point, winding.points[i]))
                   <= slack;
    }
    inside &= box_holds(box_grown(winding_bounds(winding), SLACK), point);
    arena_rewind(arena, mark);
    return inside;
}

typedef struct {
    Arena *arena;
    const Level *level;
    Vec3 from, direction;
    const Face *hit;
    double distance;
    IndexList clusters;
    bool has_grazed; /* a solid leaf, so later clusters need not be in sight */
} Look;

static void look_in_leaf(Look *look, const Leaf *leaf, double near, double far)
{
    const Level *level = look->level;
    for (uint32_t i = 0; i < leaf->faces.count; i++) {
        const Face *face = &level->faces.items[level->leaf_faces.items[leaf->faces.first + i]];
        Plane plane = level->planes.items[face->plane];
        double slope = vec3_dot(plane.normal, look->direction),
               distance = -plane_height(plane, look->from) / slope;
        if (slope < 0 && distance >= 0 && distance < look->distance
            && face_holds(look->arena, level, face,
                          vec3_along(look->from, look->direction, distance), SLACK)) {
            look->hit = face;
            look->distance = distance;
        }
    }
    if (smaller(far, look->distance) - near > 0.5 && !look->has_grazed)
        LIST_PUSH(look->arena, &look->clusters, (uint32_t)leaf->cluster);
}

/* False once the line has ended. */
static bool look_below(Look *look, int32_t child, double near, double far)
{
    if (near > look->distance)
        return false;
    if (child < 0) {
        const Leaf *leaf = &look->level->leaves.items[-1 - child];
        if (!leaf->contents) {
            look_in_leaf(look, leaf, near, far);
            return true;
        }
        look->has_grazed = true;
        if (smaller(far, look->distance) - near < 1)
            return true; /* the tree may stand a hair proud of the faces at a corner */
        Vec3 wall = vec3_along(look->from, look->direction, near);
        if (look->hit && plane_height(look->level->planes.items[look->hit->plane], wall) > SLACK)
            look->hit = NULL;
        look->distance = look->hit ? look->distance : near;
        return false;
    }
    const Node *node = &look->level->nodes.items[child];
    Plane plane = look->level->planes.items[node->plane];
    double height = plane_height(plane, look->from),
           slope = vec3_dot(plane.normal, look->direction);
    bool starts_behind = height + slope * near < 0, ends_behind = height + slope * far < 0;
    if (starts_behind == ends_behind)
        return look_below(look, node->children[starts_behind], near, far);
    return look_below(look, node->children[starts_behind], near, -height / slope)
           && look_below(look, node->children[ends_behind], -height / slope, far);
}

const Face *probe_look(Arena *arena, const Level *level, Vec3 from, Vec3 direction,
                       double *distance, IndexList *clusters)
{
    Look look = {arena, level, from, vec3_unit(direction), .distance = FAR};
    look_below(&look, level->models.items[0].head, 0, FAR);
    if (distance)
        *distance = look.distance;
    if (clusters)
        *clusters = look.clusters;
    return look.hit;
}

size_t probe_faces_at(Arena *arena, const Level *level, Vec3 point, Vec3 normal)
{
    size_t count = 0;
    for (size_t i = 0; i < level->faces.count; i++) {
        Plane plane = level->planes.items[level->faces.items[i].plane];
        count += vec3_dot(plane.normal, normal) > 0.99 && fabs(plane_height(plane, point)) < SLACK
                 && face_holds(arena, level, &level->faces.items[i], point, 0);
    }
    return count;
}

const char *probe_material(const Level *level, const Face *face)
{
    return face ? level->materials.items[level->mappings.items[face->mapping].material].name
                : "no face";
}

size_t probe_t_junctions(const Level *level)
{
    const Face *last = &level->faces.items[level->models.items[0].faces.count - 1];
    const uint32_t *corners = level->corners.items;
    const Vec3 *vertices = level->vertices.items;
    size_t count = 0;
    for (const Face *face = level->faces.items; face <= last; face++) {
        for (uint32_t i = 0; i < face->corners.count; i++) {
            Vec3 from = vertices[corners[face->corners.first + i]];
            Vec3 edge = vec3_sub(
                vertices[corners[face->corners.first + (i + 1) % face->corners.count]], from);
            double length = vec3_length(edge);
            edge = vec3_unit(edge);
            for (uint32_t k = 0; k < last->corners.first + last->corners.count; k++) {
                double along = vec3_dot(vec3_sub(vertices[corners[k]], from), edge);
                count +=
                    along > 0.5 && along < length - 0.5
                    && vec3_distance(vertices[corners[k]], vec3_along(from, edge, along)) < 0.01;
            }
        }
    }
    return count;
}

size_t probe_bad_faces(Arena *arena, const Level *level)
{
    size_t count = 0;
    for (size_t i = 0; i < level->faces.count; i++) {
        Winding winding = level_face_winding(arena, level, &level->faces.items[i]);
        Plane plane = level->planes.items[level->faces.items[i].plane];
        count += winding.count < 3 || winding_side(winding, plane, SLACK) != SIDE_ON
                 || !(vec3_dot(winding_area_vector(winding), plane.normal) > 0);
    }
    return count;
}

double probe_random(uint64_t *state)
{
    *state = *state * 6364136223846793005 + 1442695040888963407;
    return (double)(*state >> 11) / (double)((uint64_t)1 << 53);
}

Vec3 probe_random_direction(uint64_t *state)
{
    double z = 2 * probe_random(state) - 1, turn = 2 * M_PI * probe_random(state);
    return vec3(sqrt(1 - z * z) * cos(turn), sqrt(1 - z * z) * sin(turn), z);
}

size_t probe_holes(Arena *arena, const Level *level, Vec3 start, int count)
{
    uint64_t state = 1;
    size_t holes = 0;
    for (int i = 0; i < count; i++) {
        Vec3 direction = probe_random_direction(&state);
        double distance;
        bool found = probe_look(arena, level, start, direction, &distance, NULL);
        holes += !found;
        if (found && distance > 16)
            start = vec3_along(start, direction, distance * (0.1 + 0.8 * probe_random(&state)));
    }
    return holes;
}
