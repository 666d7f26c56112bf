/* Random lines are short, and show the same near pairs over and over. So each line is aimed from
 * one half of the longest so far toward a gate beyond its other half, and they creep along the
 * views. */
#include "compilers/umbra/scouts.h"

enum { LINES_FOR_A_PORTAL = 32, MOST_GATES_EACH_WAY = 48 };

/* The gates that a line passes, from `first` up to `end`. It starts in the middle. */
typedef struct {
    uint32_t gates[2 * MOST_GATES_EACH_WAY];
    uint32_t first, end;
} Trail;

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

/* In the part of it that is nearest to one of its corners. */
static Float3 point_on(const Gates *gates, uint32_t gate, uint64_t *random)
{
    const Polygon *outline = &gates->outlines[gate_side(gates, gate) / 2];
    uint32_t corner = random_below(random, outline->count);
    uint32_t next = corner + 1 < outline->count ? corner + 1 : 0,
             last = (corner ? corner : outline->count) - 1;
    Float3 start = polygon_corner(outline, corner);
    float a = random_share(random), b = random_share(random);
    Float3 point =
        float3_along(start, float3_sub(polygon_corner(outline, next), start), 0.002F + 0.49F * a);
    point =
        float3_along(point, float3_sub(polygon_corner(outline, last), start), 0.002F + 0.49F * b);
    return float3_along(point, gate_centre(gates, gate), 1);
}

static bool outline_holds(const Gates *gates, uint32_t gate, const Line *line, float time)
{
    const Polygon *outline = &gates->outlines[gate_side(gates, gate) / 2];
    Float3 point =
        float3_along(float3_sub(line->start, gate_centre(gates, gate)), line->direction, time);
    Float3 from = float3_sub(polygon_corner(outline, outline->count - 1), point);
    uint32_t leftward = 0;
    for (uint32_t i = 0; i < outline->count; i++) {
        Float3 to = float3_sub(polygon_corner(outline, i), point);
        leftward += float3_dot(float3_cross(from, to), line->direction) > 0;
        from = to;
    }
    return leftward == 0 || leftward == outline->count;
}

/* The gate by which the line leaves the cluster, after `*time`. False if it meets a wall. */
static bool find_exit(const Gates *gates, uint32_t cluster, const Line *line, float *time,
                      uint32_t *gate)
{
    for (uint32_t i = gates->first_block[cluster]; i < gates->first_block[cluster + 1]; i++) {
        const GateBlock *block = &gates->blocks[i];
        float times[LANES];
        for (unsigned lanes =
                 block->used & gates->kernels->on_line(&block->panes, line, *time, times);
             lanes;) {
            uint32_t lane = lanes_take(&lanes);
            *gate = i * LANES + lane;
            if (!(block->irregular >> lane & 1) || outline_holds(gates, *gate, line, times[lane])) {
                *time = times[lane];
                return true;
            }
        }
    }
    return false;
}

/* The line starts on the gate. False if it does not pass that forward. */
static bool follow(const Gates *gates, uint32_t gate, Line line, Trail *trail)
{
    const Panes *panes = &gates->blocks[gate / LANES].panes;
    float speed = float3_dot(float3_of_lane(panes->normal, gate % LANES), line.direction);
    if (!(speed > 0 && speed * speed > 1e-6F * float3_dot(line.direction, line.direction)))
        return false;
    trail->first = trail->end = MOST_GATES_EACH_WAY;
    uint32_t next = gate;
    float time = 0;
    do
        trail->gates[trail->end++] = next;
    while (trail->end < COUNT_OF(trail->gates)
           && find_exit(gates, gate_target(gates, next), &line, &time, &next));
    line.direction = float3_scale(line.direction, -1);
    next = gate_reverse(gates, gate);
    time = 0;
    while (trail->first && find_exit(gates, gate_target(gates, next), &line, &time, &next))
        trail->gates[--trail->first] = gate_reverse(gates, next);
    return true;
}

static void record(const Gates *gates, const Trail *trail, uint64_t *table)
{
    uint32_t clusters[COUNT_OF(trail->gates) + 1], count = 0;
    clusters[count++] = gate_target(gates, gate_reverse(gates, trail->gates[trail->first]));
    for (uint32_t i = trail->first; i < trail->end; i++)
        clusters[count++] = gate_target(gates, trail->gates[i]);
    for (uint32_t i = 0; i < count; i++)
        for (uint32_t k = i + 2; k < count; k++)
            bits_add_shared(table + clusters[i] * gates->words, clusters[k]);
}

static uint32_t random_gate_of(const Gates *gates, uint32_t cluster, uint64_t *random)
{
    uint32_t first = gates->first_block[cluster], last = gates->first_block[cluster + 1] - 1;
    uint32_t count =
        (last - first) * LANES + 32 - (uint32_t)__builtin_clz(gates->blocks[last].used);
    return first * LANES + random_below(random, count);
}

void scouts_send(const Gates *gates, uint32_t portal, uint64_t *table)
{
    uint64_t random = portal * 0x9E3779B97F4A7C15;
    Trail trails[2] = {{{gates->of_side[2 * portal]}, 0, 1}}, *kept = trails, *tried = trails + 1;
    for (int round = 0; round < LINES_FOR_A_PORTAL; round++) {
        uint32_t length = kept->end - kept->first, span = (length + 1) / 2;
        uint32_t near = kept->gates[kept->first + random_below(&random, span)];
        uint32_t far = kept->gates[kept->end - 1 - random_below(&random, span)];
        if (round % 2) {
            uint32_t turned = gate_reverse(gates, near);
            near = gate_reverse(gates, far);
            far = turned;
        }
        far = random_gate_of(gates, gate_target(gates, far), &random);
        Float3 start = point_on(gates, near, &random);
        if (!follow(gates, near, (Line){start, float3_sub(point_on(gates, far, &random), start)},
                    tried))
            continue;
        record(gates, tried, table);
        if (tried->end - tried->first >= length) {
            Trail *spare = kept;
            kept = tried;
            tried = spare;
        }
    }
}
