#include "compilers/formats/quake3/patch.h"

enum { MOST_STEPS = 8 };

/* How far a cut edge may stray from the true curve. */
static const double CURVE_ERROR = 2;
static const double LEAST_FACE_WIDTH = 0.02;

static PatchPoint bezier(PatchPoint a, PatchPoint b, PatchPoint c, double t)
{
    double first = (1 - t) * (1 - t), second = 2 * t * (1 - t), third = t * t;
    PatchPoint point = {vec3_along(vec3_along(vec3_scale(a.position, first), b.position, second),
                                   c.position, third)};
    for (int row = 0; row < 2; row++)
        point.uv[row] = a.uv[row] * first + b.uv[row] * second + c.uv[row] * third;
    return point;
}

/* The steps that one piece needs, judged by all `lines` of control points through it. Always a
 * power of two, so that a finer cut keeps the corners of a coarser one. */
typedef uint32_t StepRule(const PatchPoint *first, size_t along, size_t across, uint32_t lines);

static uint32_t steps_needed(const PatchPoint *first, size_t along, size_t across, uint32_t lines)
{
    double error = 0;
    for (const PatchPoint *line = first; lines; lines--, line += lines ? across : 0) {
        Vec3 middle = vec3_mix(line[0].position, line[2 * along].position, 0.5);
        error = larger(error, vec3_distance(middle, line[along].position) / 2);
    }
    uint32_t steps = 1;
    for (; steps < MOST_STEPS && error > CURVE_ERROR; steps *= 2)
        error /= 4;
    return steps;
}

typedef struct {
    uint32_t control; /* the first of its piece's three */
    double t;
} Stop;

typedef LIST(Stop) StopList;

static bool is_border(Stop stop)
{
    return stop.t == 1 || (stop.control == 0 && stop.t == 0);
}

static StopList stops_along(Arena *arena, const PatchPoint *points, uint32_t count, size_t along,
                            uint32_t lines, size_t across)
{
    StopList stops = {0};
    for (uint32_t control = 0; control + 2 < count; control += 2) {
        uint32_t steps = steps_needed(points + control * along, along, across, lines);
        for (uint32_t step = 0; step < steps; step++)
            LIST_PUSH(arena, &stops, (Stop){control, (double)step / steps});
    }
    LIST_PUSH(arena, &stops, (Stop){count - 3, 1});
    return stops;
}

/* A border is cut as its own three control points ask, whatever the rest of the patch needs, so
 * that the patch on its other side agrees. Finer steps then lie along its straight parts. */
static Vec3 on_border(StepRule *rule, const PatchPoint *first, size_t along, double t)
{
    double steps = rule(first, along, 0, 1), step = smaller(floor(t * steps), steps - 1);
    Vec3 from = bezier(first[0], first[along], first[2 * along], step / steps).position;
    Vec3 to = bezier(first[0], first[along], first[2 * along], (step + 1) / steps).position;
    return vec3_mix(from, to, t * steps - step);
}

static PatchPoint on_curve(const PatchPoint *piece, size_t width, double down, double across)
{
    PatchPoint rows[3];
    for (size_t i = 0; i < 3; i++)
        rows[i] = bezier(piece[i * width], piece[i * width + 1], piece[i * width + 2], across);
    return bezier(rows[0], rows[1], rows[2], down);
}

/* Without a rule, borders lie on the true curve too. */
static PatchPoint evaluate(StepRule *rule, const PatchPoint *points, uint32_t width, Stop row,
                           Stop column)
{
    const PatchPoint *piece = &points[row.control * width + column.control];
    PatchPoint point = on_curve(piece, width, row.t, column.t);
    if (rule && is_border(row))
        point.position = on_border(rule, piece + (row.t == 1 ? 2 * (size_t)width : 0), 1, column.t);
    else if (rule && is_border(column))
        point.position = on_border(rule, piece + (column.t == 1 ? 2 : 0), width, row.t);
    return point;
}

/* With a `grid`, the paint's axes come from its points' coordinates. */
static void add_triangle(Arena *arena, MapMesh *mesh, const uint32_t corners[3], Paint paint,
                         const PatchPoint *grid)
{
    Vec3 points[3];
    double uv[3][2] = {0};
    for (int i = 0; i < 3; i++) {
        points[i] = mesh->vertices.items[corners[i]];
        if (grid)
            memcpy(uv[i], grid[corners[i]].uv, sizeof uv[i]);
    }
    /* Caps and cones are made by collapsing a row, which leaves triangles without area. */
    if (winding_width((Winding){points, 3}) < LEAST_FACE_WIDTH)
        return;
    if (grid) {
        TextureAxis *axes = paint.axes;
        paint_axes_through(axes, points, (const double(*)[2])uv);
        paint.in_repeats = vec3_length(vec3_cross(axes[0].axis, axes[1].axis)) > 1e-12;
        if (!paint.in_repeats)
            paint_default_axes(axes, vec3_unit(winding_area_vector((Winding){points, 3})), 0.5);
    }
    paint.smoothing_groups = 1;
    IndexList list = {arena_copy(arena, corners, 3, sizeof *corners), 3, 3};
    LIST_PUSH(arena, &mesh->faces, (MapFace){list, paint, mesh->place.offset});
}

/* The diagonals alternate, as Source's do. */
static void add_grid_faces(Arena *arena, MapMesh *mesh, uint32_t width, uint32_t height,
                           Paint paint, const PatchPoint *grid)
{
    for (uint32_t row = 0; row + 1 < height; row++) {
        for (uint32_t column = 0; column + 1 < width; column++) {
            uint32_t first = row * width + column, turn = (row + column) % 2;
            uint32_t ring[] = {first, first + width, first + width + 1, first + 1};
            for (uint32_t start = turn; start < 4; start += 2)
                add_triangle(
                    arena, mesh,
                    (uint32_t[]){ring[start], ring[(start + 1) % 4], ring[(start + 2) % 4]}, paint,
                    grid);
        }
    }
}

static const double *places_of(Arena *arena, StopList stops)
{
    double *places = NEW(arena, double, stops.count);
    for (size_t i = 0; i < stops.count; i++)
        places[i] = stops.items[i].control / 2.0 + stops.items[i].t;
    return places;
}

static PatchGrid grid_at(Arena *arena, StepRule *rule, Patch patch, StopList columns, StopList rows)
{
    PatchGrid grid = {NEW(arena, PatchPoint, rows.count * columns.count),
                      {(uint32_t)columns.count, (uint32_t)rows.count},
                      {places_of(arena, columns), places_of(arena, rows)}};
    for (size_t i = 0; i < rows.count * columns.count; i++)
        grid.points[i] = evaluate(rule, patch.points, patch.width, rows.items[i / columns.count],
                                  columns.items[i % columns.count]);
    return grid;
}

PatchGrid patch_cut(Arena *arena, Patch patch)
{
    return grid_at(arena, steps_needed, patch,
                   stops_along(arena, patch.points, patch.width, 1, patch.height, patch.width),
                   stops_along(arena, patch.points, patch.height, patch.width, patch.width, 1));
}

static Stop stop_at(double place, uint32_t count)
{
    place = clamp(place, 0, (count - 1) / 2.0);
    uint32_t piece = (uint32_t)smaller(place, (count - 3) / 2.0);
    return (Stop){2 * piece, place - piece};
}

static Vec3 curve_point(Patch patch, double across, double down)
{
    Stop column = stop_at(across, patch.width), row = stop_at(down, patch.height);
    return on_curve(&patch.points[row.control * patch.width + column.control], patch.width, row.t,
                    column.t)
        .position;
}

/* 0 if it is all but straight. */
static double length_of_curve(PatchPoint a, PatchPoint b, PatchPoint c)
{
    enum { PARTS = 8 };
    Vec3 out = vec3_unit(vec3_sub(b.position, a.position)),
         on = vec3_unit(vec3_sub(c.position, b.position));
    double length = 0;
    for (int i = 0; i < PARTS && vec3_dot(out, on) < 0.99; i++)
        length += vec3_distance(bezier(a, b, c, (double)i / PARTS).position,
                                bezier(a, b, c, (i + 1.0) / PARTS).position);
    return length;
}

static uint32_t steps_for_light(const PatchPoint *first, size_t along, size_t across,
                                uint32_t lines)
{
    static const double LONGEST_STEP = 64;
    uint32_t steps = 2;
    for (size_t i = 0; i < lines; i++) {
        const PatchPoint *line = first + i * across;
        double length = length_of_curve(line[0], line[along], line[2 * along]);
        while (steps < 2 * MOST_STEPS && length > LONGEST_STEP * steps)
            steps *= 2;
    }
    return steps;
}

static StopList even_stops(Arena *arena, uint32_t count, uint32_t steps)
{
    StopList stops = {0};
    for (uint32_t i = 0; i <= count / 2 * steps; i++)
        LIST_PUSH(arena, &stops, stop_at((double)i / steps, count));
    return stops;
}

/* Drops the columns (or rows) of the grid that lie on the line between their neighbours. */
static void keep_bending_stops(const PatchGrid *grid, int way, StopList *stops)
{
    static const double STRAIGHT = 0.1;
    size_t along = way ? grid->counts[0] : 1, across = way ? 1 : grid->counts[0], last = 0;
    stops->count = 1;
    for (size_t i = 1; i < grid->counts[way]; i++) {
        bool bends = i + 1 == grid->counts[way];
        for (size_t k = 0; k < grid->counts[!way] && !bends; k++) {
            const PatchPoint *line = grid->points + k * across;
            Vec3 from = line[last * along].position;
            Vec3 chord = vec3_unit(vec3_sub(line[(i + 1) * along].position, from));
            Vec3 offset = vec3_sub(line[i * along].position, from);
            bends = vec3_length(vec3_along(offset, chord, -vec3_dot(offset, chord))) >= STRAIGHT;
        }
        if (bends)
            stops->items[stops->count++] = stops->items[last = i];
    }
}

PatchGrid patch_cut_for_light(Arena *arena, Patch patch, bool joins_others)
{
    StepRule *of_borders = joins_others ? steps_for_light : NULL;
    uint32_t steps = 0;
    for (size_t i = 0; i + 2 < patch.width; i += 2)
        steps = (uint32_t)larger(steps,
                                 steps_for_light(patch.points + i, 1, patch.width, patch.height));
    for (size_t i = 0; i + 2 < patch.height; i += 2)
        steps = (uint32_t)larger(
            steps, steps_for_light(patch.points + i * patch.width, patch.width, 1, patch.width));
    Arena scratch = arena_like(arena);
    StopList columns = even_stops(&scratch, patch.width, steps),
             rows = even_stops(&scratch, patch.height, steps);
    PatchGrid even = grid_at(&scratch, of_borders, patch, columns, rows);
    keep_bending_stops(&even, 0, &columns);
    keep_bending_stops(&even, 1, &rows);
    PatchGrid grid = grid_at(arena, of_borders, patch, columns, rows);
    arena_destroy(&scratch);
    return grid;
}

void patch_to_mesh(Arena *arena, Paint paint, MapMesh *mesh)
{
    PatchGrid grid = patch_cut(arena, mesh->patch);
    for (size_t i = 0; i < (size_t)grid.counts[0] * grid.counts[1]; i++)
        LIST_PUSH(arena, &mesh->vertices, grid.points[i].position);
    add_grid_faces(arena, mesh, grid.counts[0], grid.counts[1], paint, grid.points);
}

Patch patch_of_vertices(Arena *arena, const DrawVertex *vertices, const uint32_t size[2])
{
    Patch patch = {NEW(arena, PatchPoint, (size_t)size[0] * size[1]), size[0], size[1]};
    for (uint32_t i = 0; i < size[0] * size[1]; i++)
        patch.points[i] =
            (PatchPoint){vertices[i].position, {vertices[i].uv[0], vertices[i].uv[1]}};
    return patch;
}

/* The engine halves a piece until no curve through it strays by 16 units. */
static uint32_t collision_steps(Patch patch, int way)
{
    uint32_t size[] = {patch.width, patch.height}, total = 0;
    size_t along = way ? patch.width : 1, across = way ? 1 : patch.width;
    for (size_t control = 0; control + 2 < size[way]; control += 2) {
        double error = 0;
        for (size_t line = 0; line < size[!way]; line++) {
            const PatchPoint *first = &patch.points[control * along + line * across];
            Vec3 middle = vec3_mix(first->position, first[2 * along].position, 0.5);
            error = larger(error, vec3_distance(middle, first[along].position) / 2);
        }
        uint32_t steps = 1;
        for (; error >= 16 && steps < 256; steps *= 2)
            error /= 4;
        total += steps;
    }
    return total;
}

static PatchPoint midway(PatchPoint a, PatchPoint b)
{
    return (PatchPoint){vec3_mix(a.position, b.position, 0.5),
                        {(a.uv[0] + b.uv[0]) / 2, (a.uv[1] + b.uv[1]) / 2}};
}

bool patch_halve_for_engine(Arena *arena, Patch patch, Patch halves[2])
{
    /* It has room for 4,096 planes. A cell is two facets, each of at most 27. */
    enum { MOST_CELLS = 4096 / (2 * 27) };
    uint32_t steps[] = {collision_steps(patch, 0), collision_steps(patch, 1)};
    if (steps[0] * steps[1] <= MOST_CELLS)
        return false;
    int way = steps[1] > steps[0];
    uint32_t length = way ? patch.height : patch.width, lines = way ? patch.width : patch.height;
    uint32_t cut = length == 3 ? 2 : length / 4 * 2;
    uint32_t lengths[] = {cut + 1, length == 3 ? 3 : length - cut};
    for (int half = 0; half < 2; half++)
        halves[half] = (Patch){NEW(arena, PatchPoint, (size_t)lengths[half] * lines),
                               way ? lines : lengths[half], way ? lengths[half] : lines};
    for (uint32_t line = 0; line < lines; line++) {
        PatchPoint curve[PATCH_MOST_SIDE] = {0};
        for (uint32_t i = 0; i < length; i++)
            curve[i] = patch.points[way ? i * lines + line : line * length + i];
        if (length == 3) { /* one piece becomes two */
            curve[4] = curve[2];
            curve[3] = midway(curve[1], curve[2]);
            curve[1] = midway(curve[0], curve[1]);
            curve[2] = midway(curve[1], curve[3]);
        }
        for (uint32_t half = 0; half < 2; half++)
            for (uint32_t i = 0; i < lengths[half]; i++)
                halves[half].points[way ? i * lines + line : line * lengths[half] + i] =
                    curve[half * cut + i];
    }
    return true;
}

Box patch_bounds(Patch patch)
{
    Box bounds = box_empty();
    for (uint32_t i = 0; i < patch.width * patch.height; i++)
        bounds = box_with_point(bounds, patch.points[i].position);
    return bounds;
}

Vec3 patch_normal(Patch patch, double across, double down)
{
    /* Where a row is collapsed to a point, the normal is that of the surface just beside it. */
    static const double STEPS[] = {0.01, 0.25, 1};
    for (size_t i = 0; i < COUNT_OF(STEPS); i++) {
        double step = STEPS[i];
        Vec3 falling = vec3_sub(curve_point(patch, across + step, down + step),
                                curve_point(patch, across - step, down - step));
        Vec3 rising = vec3_sub(curve_point(patch, across + step, down - step),
                               curve_point(patch, across - step, down + step));
        Vec3 normal = vec3_cross(rising, falling);
        if (vec3_length(normal) > 1e-9)
            return vec3_unit(normal);
    }
    return vec3(0, 0, 1);
}

static bool is_closed(Patch patch, int way)
{
    uint32_t size[] = {patch.width, patch.height};
    size_t along = way ? patch.width : 1, across = way ? 1 : patch.width;
    for (size_t line = 0; line < size[!way]; line++)
        if (vec3_distance(patch.points[line * across].position,
                          patch.points[line * across + (size[way] - 1) * along].position)
            > 1)
            return false;
    return true;
}

/* Toward the nearest point that way that lies elsewhere; 0 if there is none. */
static Vec3 way_to_neighbour(Patch patch, const bool closes[2], uint32_t from, const int8_t step[2])
{
    int64_t size[] = {patch.width, patch.height}, at[] = {from % patch.width, from / patch.width};
    for (int taken = 0; taken < 3; taken++) {
        for (int way = 0; way < 2; way++) {
            at[way] += step[way];
            if (at[way] >= 0 && at[way] < size[way])
                continue;
            if (!closes[way])
                return (Vec3){0};
            at[way] = at[way] < 0 ? size[way] - 2 : 1;
        }
        Vec3 offset =
            vec3_sub(patch.points[at[1] * size[0] + at[0]].position, patch.points[from].position);
        if (vec3_length(offset) > 1e-4)
            return vec3_unit(offset);
    }
    return (Vec3){0};
}

/* Of the net of straight lines through the points. */
static Vec3 normal_of_net(Patch patch, const bool closes[2], uint32_t at)
{
    static const int8_t ROUND[][2] = {{0, 1},  {1, 1},   {1, 0},  {1, -1},
                                      {0, -1}, {-1, -1}, {-1, 0}, {-1, 1}};
    Vec3 sum = {0}, last = way_to_neighbour(patch, closes, at, ROUND[COUNT_OF(ROUND) - 1]);
    for (size_t i = 0; i < COUNT_OF(ROUND); i++) {
        Vec3 next = way_to_neighbour(patch, closes, at, ROUND[i]), normal = vec3_cross(next, last);
        sum = vec3_length(normal) > 1e-6 ? vec3_add(sum, vec3_unit(normal)) : sum;
        last = next;
    }
    return vec3_unit(sum);
}

const Vec3 *patch_control_normals(Arena *arena, Patch patch)
{
    /* A control point may lie so far off the curve that the net there says little of it. */
    static const double LEAST_AGREEMENT = 0.75;
    uint32_t count = patch.width * patch.height;
    bool closes[] = {is_closed(patch, 0), is_closed(patch, 1)};
    Patch curve = {NEW(arena, PatchPoint, count), patch.width, patch.height};
    for (uint32_t i = 0, row = 0; row < patch.height; row++)
        for (uint32_t column = 0; column < patch.width; column++)
            curve.points[i++].position = curve_point(patch, column / 2.0, row / 2.0);
    Vec3 *normals = NEW(arena, Vec3, count);
    for (uint32_t i = 0, row = 0; row < patch.height; row++) {
        for (uint32_t column = 0; column < patch.width; column++, i++) {
            Vec3 of_controls = normal_of_net(patch, closes, i),
                 of_curve = normal_of_net(curve, closes, i);
            normals[i] = vec3_dot(of_controls, of_curve) >= LEAST_AGREEMENT ? of_controls
                         : vec3_length(of_curve) > 0                        ? of_curve
                                                     : patch_normal(patch, column / 2.0, row / 2.0);
        }
    }
    return normals;
}

Vec3 patch_blended_normal(const DrawVertex *vertices, const uint32_t size[2], double across,
                          double down)
{
    Stop column = stop_at(across, size[0]), row = stop_at(down, size[1]);
    PatchPoint piece[9];
    for (uint32_t i = 0; i < 9; i++)
        piece[i] =
            (PatchPoint){vertices[(row.control + i / 3) * size[0] + column.control + i % 3].normal};
    return vec3_unit(on_curve(piece, 3, row.t, column.t).position);
}

void displacement_to_mesh(Arena *arena, const Vec3 corners[4], const Vec3 *moves, uint32_t side,
                          Paint paint, MapMesh *mesh)
{
    for (uint32_t row = 0; row < side; row++) {
        Vec3 start = vec3_mix(corners[0], corners[1], row / (side - 1.0));
        Vec3 end = vec3_mix(corners[3], corners[2], row / (side - 1.0));
        for (uint32_t column = 0; column < side; column++)
            LIST_PUSH(arena, &mesh->vertices,
                      vec3_add(vec3_mix(start, end, column / (side - 1.0)), *moves++));
    }
    add_grid_faces(arena, mesh, side, side, paint, NULL);
}
