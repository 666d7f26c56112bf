#include "tests/unit/support/embree.h"

#include "base/library.h"

#include <string.h>

#if __has_include(<embree4/rtcore.h>)
#include <embree4/rtcore.h>
#define EMBREE_FILE "libembree4.so.4"
typedef struct RTCRayQueryContext EmbreeContext;
#else
#include <embree3/rtcore.h>
#define EMBREE_FILE "libembree3.so.3"
typedef struct RTCIntersectContext EmbreeContext;
#endif

#define EMBREE_FUNCTIONS(EACH) \
    EACH(rtcNewDevice) \
    EACH(rtcReleaseDevice) \
    EACH(rtcGetDeviceError) \
    EACH(rtcNewScene) \
    EACH(rtcSetSceneFlags) \
    EACH(rtcCommitScene) \
    EACH(rtcReleaseScene) \
    EACH(rtcNewGeometry) \
    EACH(rtcSetNewGeometryBuffer) \
    EACH(rtcSetGeometryMask) \
    EACH(rtcSetGeometryIntersectFilterFunction) \
    EACH(rtcCommitGeometry) \
    EACH(rtcAttachGeometryByID) \
    EACH(rtcReleaseGeometry) \
    EACH(rtcIntersect8)

enum { PACKET = 8 };

/* A scene's two meshes. Each one's ray mask is `1 << mesh`. */
enum { MESH_PLAIN, MESH_FILTERED, MESH_COUNT };

typedef struct {
#define DECLARE(name) __typeof__(name) *(name);
    EMBREE_FUNCTIONS(DECLARE)
#undef DECLARE
    RTCDevice device;
} Embree;

struct RayScene {
    Embree embree;
    RTCScene handle;
    uint32_t *polygon_of_quad[MESH_COUNT];
};

/* Embree hands the filter a pointer to the first member. */
typedef struct {
    EmbreeContext base;
    const RayScene *scene;
    const RayRule *rule;
} Query;

static bool embree_open(Embree *embree, Error *err)
{
#define WANT(name) {#name, &embree->name},
    const LibraryFunction functions[] = {EMBREE_FUNCTIONS(WANT){0}};
    if (!library_load(EMBREE_FILE, functions, "no_ray_tracer", err))
        return false;
    /* Without the second setting it reserves 128 MiB for surfaces that we do not use. The third
     * picks the narrower tree, in which packets stay together for longer. Naming that tree by
     * `quad_accel` would make Embree ignore the scene's flags. */
    embree->device =
        embree->rtcNewDevice("threads=1,tessellation_cache_size=0,frequency_level=simd128");
    return embree->device
           || error_set(err, ERROR_SERVER, "no_ray_tracer", "Embree does not start: error %d",
                        embree->rtcGetDeviceError(NULL));
}

/* A filter gets rays and hits as one array for each field of RTCRay or RTCHit. */
#define FIELD_OF(Type, packet, Record, field) \
    ((const Type *)(packet) + offsetof(struct Record, field) / sizeof(Type) * width)

static void apply_rule(const struct RTCFilterFunctionNArguments *call)
{
    const Query *query = (const Query *)call->context;
    size_t width = call->N;
    const float *origins = FIELD_OF(float, call->ray, RTCRay, org_x);
    const float *directions = FIELD_OF(float, call->ray, RTCRay, dir_x);
    const float *distances = FIELD_OF(float, call->ray, RTCRay, tfar);
    const uint32_t *quads = FIELD_OF(uint32_t, call->hit, RTCHit, primID);
    for (size_t lane = 0; query->rule->stops && lane < width; lane++) {
        if (!call->valid[lane])
            continue;
        Vec3 point;
        for (size_t axis = 0; axis < 3; axis++)
            point.at[axis] =
                origins[axis * width + lane] + directions[axis * width + lane] * distances[lane];
        uint32_t polygon = query->scene->polygon_of_quad[MESH_FILTERED][quads[lane]];
        if (!query->rule->stops(query->rule->context, polygon, point))
            call->valid[lane] = 0;
    }
}

/* A polygon becomes a fan of quads, the last of which may repeat a corner. */
static uint32_t quads_in(Winding winding)
{
    return winding.count < 3 ? 0 : (winding.count - 1) / 2;
}

static void fill_mesh(const RayPolygon *polygons, size_t count, unsigned mesh, float *coordinates,
                      uint32_t *indices, uint32_t *polygon_of_quad)
{
    uint32_t first = 0;
    for (size_t p = 0; p < count; p++) {
        Winding winding = polygons[p].winding;
        if (polygons[p].filtered != (mesh == MESH_FILTERED))
            continue;
        for (uint32_t corner = 0; corner < winding.count; corner++)
            for (int axis = 0; axis < 3; axis++)
                *coordinates++ = (float)winding.points[corner].at[axis];
        /* Embree cuts a quad from its second corner to its fourth, which is the fan's hub. */
        for (uint32_t corner = 1; corner + 1 < winding.count; corner += 2) {
            *indices++ = first + corner;
            *indices++ = first + corner + 1;
            *indices++ = corner + 2 < winding.count ? first + corner + 2 : first;
            *indices++ = first;
            *polygon_of_quad++ = (uint32_t)p;
        }
        first += winding.count;
    }
}

/* A failure shows in the device's error. */
static void add_mesh(Arena *arena, RayScene *scene, const RayPolygon *polygons, size_t count,
                     unsigned mesh)
{
    size_t corners = 0, quads = 0;
    for (size_t p = 0; p < count; p++) {
        if (polygons[p].filtered == (mesh == MESH_FILTERED)) {
            corners += polygons[p].winding.count;
            quads += quads_in(polygons[p].winding);
        }
    }
    const Embree *embree = &scene->embree;
    RTCGeometry geometry =
        quads ? embree->rtcNewGeometry(embree->device, RTC_GEOMETRY_TYPE_QUAD) : NULL;
    if (!geometry)
        return;
    float *coordinates = embree->rtcSetNewGeometryBuffer(
        geometry, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3, 3 * sizeof(float), corners);
    uint32_t *indices = embree->rtcSetNewGeometryBuffer(
        geometry, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT4, 4 * sizeof(uint32_t), quads);
    if (coordinates && indices) {
        scene->polygon_of_quad[mesh] = arena_take(arena, quads, sizeof(uint32_t));
        fill_mesh(polygons, count, mesh, coordinates, indices, scene->polygon_of_quad[mesh]);
        embree->rtcSetGeometryMask(geometry, 1U << mesh);
        if (mesh == MESH_FILTERED)
            embree->rtcSetGeometryIntersectFilterFunction(geometry, apply_rule);
        embree->rtcCommitGeometry(geometry);
        embree->rtcAttachGeometryByID(scene->handle, geometry, mesh);
    }
    embree->rtcReleaseGeometry(geometry);
}

bool ray_scene_create(Arena *arena, const RayPolygon *polygons, size_t count, RayScene **out,
                      Error *err)
{
    RayScene *scene = NEW(arena, RayScene, 1);
    const Embree *embree = &scene->embree;
    if (!embree_open(&scene->embree, err))
        return false;
    scene->handle = embree->rtcNewScene(embree->device);
    if (scene->handle) {
        /* Samples and walls both lie on a grid, so rays often run exactly into an edge. */
        embree->rtcSetSceneFlags(scene->handle, RTC_SCENE_FLAG_ROBUST);
        Arena scratch = arena_like(arena);
        RayPolygon *simple = arena_take(&scratch, count, sizeof *simple);
        for (size_t i = 0; i < count; i++)
            simple[i] = (RayPolygon){polygon_true_corners(&scratch, polygons[i].winding),
                                     polygons[i].filtered};
        add_mesh(arena, scene, simple, count, MESH_PLAIN);
        add_mesh(arena, scene, simple, count, MESH_FILTERED);
        arena_destroy(&scratch);
        embree->rtcCommitScene(scene->handle);
    }
    enum RTCError problem = embree->rtcGetDeviceError(embree->device);
    if (problem == RTC_ERROR_NONE) {
        *out = scene;
        return true;
    }
    ray_scene_destroy(scene);
    if (problem == RTC_ERROR_OUT_OF_MEMORY)
        return error_set(err, ERROR_LIMIT, "memory_limit", "no memory to trace %zu polygons",
                         count);
    return error_set(err, ERROR_SERVER, "no_ray_tracer", "Embree failed with error %d", problem);
}

void ray_scene_destroy(RayScene *scene)
{
    if (scene && scene->handle)
        scene->embree.rtcReleaseScene(scene->handle);
    if (scene)
        scene->embree.rtcReleaseDevice(scene->embree.device);
}

/* Lanes past the batch's end are switched off, and repeat the packet's first ray. */
static void load_packet(const RayBatch *batch, uint32_t first, const RayRule *rule,
                        struct RTCRay8 *packet, int valid[PACKET])
{
    for (uint32_t lane = 0; lane < PACKET; lane++) {
        valid[lane] = first + lane < batch->count ? -1 : 0;
        uint32_t ray = valid[lane] ? first + lane : first;
        packet->org_x[lane] = batch->origin[0][ray];
        packet->org_y[lane] = batch->origin[1][ray];
        packet->org_z[lane] = batch->origin[2][ray];
        packet->dir_x[lane] = batch->direction[0][ray];
        packet->dir_y[lane] = batch->direction[1][ray];
        packet->dir_z[lane] = batch->direction[2][ray];
        packet->tfar[lane] = batch->length[ray];
        packet->tnear[lane] = packet->time[lane] = 0;
        packet->id[lane] = packet->flags[lane] = 0;
        packet->mask[lane] = rule->only_filtered ? 1U << MESH_FILTERED : ~0U;
    }
}

static void trace_packet(Query *query, const int *valid, struct RTCRayHit8 *packet)
{
    const RayScene *scene = query->scene;
#if RTC_VERSION_MAJOR >= 4
    struct RTCIntersectArguments arguments;
    rtcInitIntersectArguments(&arguments);
    rtcInitRayQueryContext(&query->base);
    arguments.context = &query->base;
    scene->embree.rtcIntersect8(valid, scene->handle, packet, &arguments);
#else
    rtcInitIntersectContext(&query->base);
    scene->embree.rtcIntersect8(valid, scene->handle, &query->base, packet);
#endif
}

void rays_first_hits(const RayScene *scene, const RayBatch *batch, const RayRule *rule,
                     RayHit hits[RAY_BATCH])
{
    Query query = {.scene = scene, .rule = rule};
    for (uint32_t first = 0; first < batch->count; first += PACKET) {
        _Alignas(32) int valid[PACKET];
        struct RTCRayHit8 packet;
        load_packet(batch, first, rule, &packet.ray, valid);
        memset(packet.hit.geomID, 0xFF, sizeof packet.hit.geomID);
        trace_packet(&query, valid, &packet);
        for (uint32_t lane = 0; lane < PACKET && valid[lane]; lane++) {
            unsigned mesh = packet.hit.geomID[lane];
            hits[first + lane] = (RayHit){NO_POLYGON, packet.ray.tfar[lane]};
            if (mesh != RTC_INVALID_GEOMETRY_ID)
                hits[first + lane].polygon =
                    (int32_t)scene->polygon_of_quad[mesh][packet.hit.primID[lane]];
        }
    }
}
