/* Uniformly random lines mostly hit a wall at once, and find the same near pairs over and over. So
 * each new line starts on a portal in one half of the longest chain so far, and aims at a portal
 * that leaves a cluster in the other half. The lines thus work their way along the long views. */
#include "compilers/umbra/sample_lines.h"

enum { LINES_FOR_A_PORTAL = 32, MOST_PORTALS_EACH_WAY = 48 };

/* The portals that a line passes, from `first` up to `end`. It starts in the middle. */
typedef struct {
    uint32_t portals[2 * MOST_PORTALS_EACH_WAY];
    uint32_t first, end;
} Chain;

/* The upper half of Knuth's MMIX generator, scaled to below `count`. */
static uint32_t random_below(uint64_t *state, uint32_t count)
{
    *state = *state * 6364136223846793005 + 1442695040888963407;
    return (uint32_t)((*state >> 32) * count >> 32);
}

static float random_share(uint64_t *state)
{
    return ((float)random_below(state, 1 << 16) + 0.5F) / (1 << 16);
}

/* A random point of the portal, between a random corner and the middles of its two edges. */
static Float3 point_on(const PortalGraph *graph, uint32_t portal, uint64_t *random)
{
    const Polygon *outline = &graph->outlines[portal_side(graph, portal) / 2];
    uint32_t corner = random_below(random, outline->count);
    uint32_t next = corner + 1 < outline->count ? corner + 1 : 0,
             last = (corner ? corner : outline->count) - 1;
    Float3 start = polygon_corner(outline, corner);
    float a = random_share(random), b = random_share(random);
    Float3 point =
        float3_along(start, float3_sub(polygon_corner(outline, next), start), 0.002F + 0.49F * a);
    point =
        float3_along(point, float3_sub(polygon_corner(outline, last), start), 0.002F + 0.49F * b);
    return float3_along(point, portal_centre(graph, portal), 1);
}

static bool outline_holds(const PortalGraph *graph, uint32_t portal, const Line *line, float time)
{
    const Polygon *outline = &graph->outlines[portal_side(graph, portal) / 2];
    Float3 point =
        float3_along(float3_sub(line->start, portal_centre(graph, portal)), line->direction, time);
    Float3 from = float3_sub(polygon_corner(outline, outline->count - 1), point);
    uint32_t leftward = 0;
    for (uint32_t i = 0; i < outline->count; i++) {
        Float3 to = float3_sub(polygon_corner(outline, i), point);
        leftward += float3_dot(float3_cross(from, to), line->direction) > 0;
        from = to;
    }
    return leftward == 0 || leftward == outline->count;
}

/* The portal by which the line leaves the cluster, after `*time`. False if it meets a wall. */
static bool find_exit(const PortalGraph *graph, uint32_t cluster, const Line *line, float *time,
                      uint32_t *portal)
{
    for (uint32_t i = graph->first_block[cluster]; i < graph->first_block[cluster + 1]; i++) {
        const PortalBlock *block = &graph->blocks[i];
        float times[LANES];
        for (unsigned lanes =
                 block->used & graph->kernels->on_line(&block->boxes, line, *time, times);
             lanes;) {
            uint32_t lane = lanes_take(&lanes);
            *portal = i * LANES + lane;
            if (!(block->irregular >> lane & 1)
                || outline_holds(graph, *portal, line, times[lane])) {
                *time = times[lane];
                return true;
            }
        }
    }
    return false;
}

/* The line starts on the portal. False if it does not pass that forward. */
static bool follow(const PortalGraph *graph, uint32_t portal, Line line, Chain *chain)
{
    const PortalBoxes *boxes = &graph->blocks[portal / LANES].boxes;
    float speed = float3_dot(float3_of_lane(boxes->normal, portal % LANES), line.direction);
    if (!(speed > 0 && speed * speed > 1e-6F * float3_dot(line.direction, line.direction)))
        return false;
    chain->first = chain->end = MOST_PORTALS_EACH_WAY;
    uint32_t next = portal;
    float time = 0;
    do
        chain->portals[chain->end++] = next;
    while (chain->end < COUNT_OF(chain->portals)
           && find_exit(graph, portal_target(graph, next), &line, &time, &next));
    line.direction = float3_scale(line.direction, -1);
    next = portal_reverse(graph, portal);
    time = 0;
    while (chain->first && find_exit(graph, portal_target(graph, next), &line, &time, &next))
        chain->portals[--chain->first] = portal_reverse(graph, next);
    return true;
}

static void record(const PortalGraph *graph, const Chain *chain, uint64_t *table)
{
    uint32_t clusters[COUNT_OF(chain->portals) + 1], count = 0;
    clusters[count++] = portal_target(graph, portal_reverse(graph, chain->portals[chain->first]));
    for (uint32_t i = chain->first; i < chain->end; i++)
        clusters[count++] = portal_target(graph, chain->portals[i]);
    for (uint32_t i = 0; i < count; i++)
        for (uint32_t k = i + 2; k < count; k++)
            bits_add_shared(table + clusters[i] * graph->words, clusters[k]);
}

static uint32_t random_portal_of(const PortalGraph *graph, uint32_t cluster, uint64_t *random)
{
    uint32_t first = graph->first_block[cluster], last = graph->first_block[cluster + 1] - 1;
    uint32_t count =
        (last - first) * LANES + 32 - (uint32_t)__builtin_clz(graph->blocks[last].used);
    return first * LANES + random_below(random, count);
}

void sample_lines_trace(const PortalGraph *graph, uint32_t winding, uint64_t *table)
{
    uint64_t random = winding * 0x9E3779B97F4A7C15;
    Chain chains[2] = {{{graph->of_side[2 * winding]}, 0, 1}}, *kept = chains, *tried = chains + 1;
    for (int round = 0; round < LINES_FOR_A_PORTAL; round++) {
        uint32_t length = kept->end - kept->first, span = (length + 1) / 2;
        uint32_t near = kept->portals[kept->first + random_below(&random, span)];
        uint32_t far = kept->portals[kept->end - 1 - random_below(&random, span)];
        if (round % 2) {
            uint32_t turned = portal_reverse(graph, near);
            near = portal_reverse(graph, far);
            far = turned;
        }
        far = random_portal_of(graph, portal_target(graph, far), &random);
        Float3 start = point_on(graph, near, &random);
        if (!follow(graph, near, (Line){start, float3_sub(point_on(graph, far, &random), start)},
                    tried))
            continue;
        record(graph, tried, table);
        if (tried->end - tried->first >= length) {
            Chain *spare = kept;
            kept = tried;
            tried = spare;
        }
    }
}
