#include "compilers/tools/preview/lens.h"

/* The share of an overview that the level may fill. */
static const double FILLED = 0.94;

static Frame frame_of(double pitch, double yaw)
{
    Vec3 ahead = direction_of(yaw, -pitch), right = direction_of(yaw - 90, 0);
    return (Frame){right, vec3_cross(ahead, right), ahead};
}

Lens lens_of_camera(Camera camera, Image image)
{
    return (Lens){camera.eye, frame_of(camera.pitch, camera.yaw), image.width, image.height,
                  image.width / (2 * tan(FIELD_OF_VIEW * M_PI / 360))};
}

Lens lens_from_above(Box bounds, Image image)
{
    Vec3 eye = box_centre(bounds), size = box_size(box_grown(bounds, 1));
    eye.z = bounds.maxs.z;
    return (Lens){eye,
                  {vec3(1, 0, 0), vec3(0, -1, 0), vec3(0, 0, -1)},
                  image.width,
                  image.height,
                  FILLED * smaller(image.width / size.x, image.height / size.y),
                  size.z};
}

Vec3 lens_project(const Lens *lens, Vec3 point, double *nearness)
{
    Vec3 way = vec3_sub(point, lens->eye);
    double ahead = vec3_dot(way, lens->frame.z);
    *nearness = lens->depth ? lens->depth - ahead : 1;
    return vec3(vec3_dot(way, lens->frame.x) * lens->scale,
                vec3_dot(way, lens->frame.y) * lens->scale, lens->depth ? 1 : ahead);
}

typedef struct {
    Vec3 at;
    double nearness;
    unsigned beyond; /* a bit for each side of the picture */
} Projected;

/* Turns a billboard's +X to the eye. */
static Frame frame_of_part(const Lens *lens, const Part *part)
{
    Vec3 way = vec3_sub(lens->eye, part->origin);
    way.z = part->facing == FACING_UPRIGHT ? 0 : way.z;
    Vec3 ahead = vec3_unit(way), left = vec3_unit(vec3_cross(vec3(0, 0, 1), ahead));
    if (part->facing == FACING_FIXED)
        return (Frame){vec3(1, 0, 0), vec3(0, 1, 0), vec3(0, 0, 1)};
    return (Frame){ahead, left, vec3_cross(ahead, left)};
}

static Projected project(const Lens *lens, Vec3 point)
{
    Projected out;
    Vec3 at = out.at = lens_project(lens, point, &out.nearness);
    double right = at.z * lens->width / 2, bottom = at.z * lens->height / 2;
    out.beyond = (unsigned)((at.x > right) | (at.x < -right) << 1 | (at.y > bottom) << 2
                            | (at.y < -bottom) << 3 | (at.z <= 0) << 4);
    return out;
}

static void set_rows(const Lens *lens, const Projected *const corners[3], Triangle *triangle)
{
    double top = INFINITY, bottom = -INFINITY;
    for (int i = 0; i < 3; i++) {
        Vec3 at = corners[i]->at;
        top = smaller(top, at.z > 0 ? at.y / at.z : -INFINITY);
        bottom = larger(bottom, at.z > 0 ? at.y / at.z : INFINITY);
    }
    triangle->top = (int32_t)clamp(top + lens->height / 2, 0, lens->height);
    triangle->bottom = (int32_t)clamp(bottom + lens->height / 2 + 1, 0, lens->height);
}

static bool set_edges(const Projected *const corners[3], bool is_two_sided, Triangle *triangle)
{
    for (int i = 0; i < 3; i++)
        triangle->edges[i] = vec3_cross(corners[(i + 1) % 3]->at, corners[(i + 2) % 3]->at);
    double volume = vec3_dot(triangle->edges[0], corners[0]->at);
    if (fabs(volume) < 1e-9 || (volume > 0 && !is_two_sided))
        return false;
    for (int i = 0; i < 3; i++) {
        triangle->edges[i] = vec3_scale(triangle->edges[i], volume > 0 ? 1 : -1);
        triangle->nearness =
            vec3_along(triangle->nearness, triangle->edges[i], corners[i]->nearness / fabs(volume));
        triangle->distance += (float)(corners[i]->at.z - corners[i]->nearness);
    }
    return true;
}

/* The triangles of a fan or a strip follow each other. */
static uint8_t outline_of(const IndexList *indices, size_t first)
{
    uint8_t outline = 7;
    for (size_t other = first ? first - 3 : 3; other <= first + 3 && other < indices->count;
         other += 6) {
        unsigned shared = 0;
        for (size_t i = 0; i < 9; i++)
            shared |= (unsigned)(indices->items[first + i / 3] == indices->items[other + i % 3])
                      << i / 3;
        if (__builtin_popcount(shared) == 2)
            outline &= (uint8_t)shared;
    }
    return outline;
}

static void add_batch(Arena *arena, const Lens *lens, const Batch *batch, const Projected *points,
                      bool is_two_sided, TriangleList *out)
{
    for (size_t first = 0; first < batch->indices.count; first += 3) {
        const uint32_t *indices = &batch->indices.items[first];
        const Projected *corners[3] = {&points[indices[0]], &points[indices[1]],
                                       &points[indices[2]]};
        if (corners[0]->beyond & corners[1]->beyond & corners[2]->beyond)
            continue;
        Triangle triangle = {.batch = batch};
        if (!set_edges(corners, is_two_sided, &triangle))
            continue;
        for (int i = 0; i < 3; i++)
            triangle.corners[i] = &batch->vertices.items[indices[i]];
        set_rows(lens, corners, &triangle);
        triangle.outline = outline_of(&batch->indices, first);
        LIST_PUSH(arena, out, triangle);
    }
}

TriangleList lens_triangles(Arena *arena, const Lens *lens, const Scenery *scenery)
{
    TriangleList triangles = {0};
    LIST(Projected) points = {0};
    for (size_t p = 0; p < scenery->parts.count; p++) {
        const Part *part = &scenery->parts.items[p];
        Frame frame = frame_of_part(lens, part);
        for (size_t b = 0; b < part->batches.count; b++) {
            const Batch *batch = &part->batches.items[b];
            const Look *look = &scenery->looks.looks.items[batch->look];
            if (lens->depth && (look->is_sky || part->facing))
                continue;
            points.count = 0;
            LIST_RESERVE(arena, &points, batch->vertices.count + 1);
            for (size_t i = 0; i < batch->vertices.count; i++) {
                Vec3 local = frame_apply(&frame, vertex_position(&batch->vertices.items[i]));
                points.items[i] = project(lens, vec3_add(local, part->origin));
            }
            add_batch(arena, lens, batch, points.items, look->is_two_sided, &triangles);
        }
    }
    return triangles;
}

bool triangle_span(const Triangle *triangle, const Lens *lens, double y, double shift,
                   int32_t *first, int32_t *end)
{
    double left = 0, right = lens->width, origin = lens->width / 2 - shift;
    for (int i = 0; i < 3; i++) {
        Vec3 edge = triangle->edges[i];
        double rest = edge.y * y + edge.z;
        if (edge.x > 0)
            left = larger(left, origin - rest / edge.x);
        else if (edge.x < 0)
            right = smaller(right, origin - rest / edge.x);
        else if (rest < 0 || (rest == 0 && edge.y < 0))
            return false;
    }
    if (!(left < right))
        return false;
    *first = (int32_t)left + (left > (int32_t)left);
    *end = (int32_t)right + (right > (int32_t)right);
    return *first < *end;
}
