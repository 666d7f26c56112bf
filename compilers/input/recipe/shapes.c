#include "compilers/input/recipe/shapes.h"

#include "compilers/input/recipe/hull.h"
#include "compilers/input/recipe/profile.h"

enum { MOST_SIDES = 128, MOST_PLAIN_SIDES = 8, MOST_PLAIN_CORNERS = 12 };

/* What is less than this across, in two directions, hides too little to be worth a cluster. */
static const double LEAST_WALL_WIDTH = 1, LEAST_WALL_THICKNESS = 0.05;

/* Of the two halves' sides, the greater count. */
static uint32_t sides_after_split(const Piece *piece, Plane plane)
{
    uint32_t front = 1, back = 1;
    for (uint32_t i = 0; i < piece->count; i++) {
        Side side = winding_side(piece->facets[i].winding, plane, PIECE_EPSILON);
        front += (side & SIDE_FRONT) != 0;
        back += (side & SIDE_BACK) != 0;
    }
    return front > back ? front : back;
}

/* Through the middle of the bounds or of the facets, or through a corner, since nothing else
 * parts the facets that meet in the tip of a cone. */
static bool choose_halving(const Piece *piece, Plane *out)
{
    Vec3 middle = {0};
    for (uint32_t i = 0; i < piece->count; i++)
        middle = vec3_along(middle, winding_centre(piece->facets[i].winding), 1.0 / piece->count);
    const Vec3 *corners = piece->facets[piece->count / 2].winding.points;
    Vec3 places[] = {box_centre(piece->bounds), middle, corners[0], corners[1], corners[2]};
    uint32_t best = piece->count - piece->count / 8;
    bool found = false;
    for (size_t i = 0; i < 3 * COUNT_OF(places); i++) {
        Vec3 normal = {0};
        normal.at[i % 3] = 1;
        if (i >= 6)
            normal = vec3_unit(vec3_cross(normal, vec3_sub(places[i / 3], middle)));
        Plane plane = {normal, vec3_dot(normal, places[i / 3])};
        uint32_t sides = sides_after_split(piece, plane);
        if (sides < best && piece_side(piece, plane, 1e-3) == SIDE_BOTH) {
            best = sides;
            *out = plane;
            found = true;
        }
    }
    return found;
}

void shape_add_in_parts(Csg *csg, PieceList *out, Piece piece)
{
    Facet blade = {0};
    if (piece.count > MOST_SIDES && choose_halving(&piece, &blade.plane)) {
        Piece front, back;
        blade.slot = piece.facets->slot;
        piece_split(csg, piece, &blade, &front, &back);
        if (front.count && back.count) {
            shape_add_in_parts(csg, out, front);
            shape_add_in_parts(csg, out, back);
            return;
        }
    }
    if (piece.count)
        LIST_PUSH(csg->arena, out, piece);
}

typedef struct {
    Csg *csg;
    const Geometry *shape;
    FacetList sides; /* of the piece in hand */
    PieceList pieces;
    uint32_t *edge_groups; /* for smoothing: one for each edge of the profile */
} ShapeBuilder;

/* `normal` may have any length. */
static void add_side(ShapeBuilder *builder, Vec3 normal, double distance, uint32_t smoothing_groups)
{
    Plane plane = {vec3_unit(normal), distance / vec3_length(normal)};
    LIST_PUSH(builder->csg->arena, &builder->sides,
              (Facet){plane, .slot = builder->shape->slot, .smoothing_groups = smoothing_groups});
}

static void close_piece(ShapeBuilder *builder, Box within)
{
    shape_add_in_parts(
        builder->csg, &builder->pieces,
        piece_of_sides(builder->csg, builder->sides.items, builder->sides.count, within));
    builder->sides.count = 0;
}

/* One side for each way to step -1, 0 or 1 along the three axes. */
static void shape_chamfered(ShapeBuilder *builder)
{
    Vec3 size = builder->shape->size;
    for (int way = 0; way < 27; way++) {
        int steps[3] = {way % 3 - 1, way / 3 % 3 - 1, way / 9 - 1};
        Vec3 normal = vec3(steps[0], steps[1], steps[2]);
        double axes = vec3_dot(normal, normal), corner = 0;
        for (int axis = 0; axis < 3; axis++)
            corner += steps[axis] > 0 ? size.at[axis] : 0;
        if (axes > 0)
            add_side(builder, normal, corner - (axes - 1) * builder->shape->amount, 0);
    }
    close_piece(builder, (Box){.maxs = size});
}

/* The line of an edge, looking out of a clockwise outline. */
static Plane edge_line(Winding outline, size_t index)
{
    Vec3 from = outline.points[index % outline.count];
    Vec3 way = vec3_unit(vec3_sub(outline.points[(index + 1) % outline.count], from));
    Vec3 normal = vec3(0.0 - way.y, way.x, 0);
    return (Plane){normal, vec3_dot(normal, from)};
}

static Winding profile_of(const Geometry *shape)
{
    return (Winding){shape->points.items, (uint32_t)shape->points.count};
}

/* Edges that bend by less than 45 degrees share a group. With `all`, a lone edge has one too, as
 * it needs when it is swept round. */
static void group_edges(ShapeBuilder *builder, bool all)
{
    Winding profile = profile_of(builder->shape);
    uint32_t *groups = builder->edge_groups = NEW(builder->csg->arena, uint32_t, profile.count);
    size_t first = 0;
    bool *is_smooth = NEW(builder->csg->arena, bool, profile.count); /* from the edge before */
    for (size_t i = 0; i < profile.count; i++) {
        is_smooth[i] =
            vec3_dot(edge_line(profile, i + profile.count - 1).normal, edge_line(profile, i).normal)
            > SMOOTH_COSINE;
        first = is_smooth[i] ? first : i;
    }
    for (size_t step = 0, run = 0; step < profile.count; step++) {
        size_t i = (first + step) % profile.count;
        run += !is_smooth[i];
        /* The first run has a bit of its own, since the last one comes round to meet it. */
        if (all || is_smooth[i] || is_smooth[(i + 1) % profile.count])
            groups[i] = run <= 1 ? 1 : 2U << run % 16;
    }
}

/* That of the profile's edge on which a cell's edge lies; none for a cut between cells. */
static uint32_t group_of_edge(ShapeBuilder *builder, Winding cell, size_t index)
{
    Winding profile = profile_of(builder->shape);
    Vec3 middle = vec3_mix(cell.points[index], cell.points[(index + 1) % cell.count], 0.5);
    builder->csg->work.steps += profile.count / 4;
    for (size_t i = 0; i < profile.count; i++) {
        Vec3 from = profile.points[i], to = profile.points[(i + 1) % profile.count];
        if (box_holds(box_grown(box_with_point((Box){from, from}, to), PIECE_EPSILON), middle)
            && fabs(plane_height(edge_line(profile, i), middle)) < PIECE_EPSILON)
            return builder->edge_groups[i];
    }
    return 0;
}

static void extrude_cell(ShapeBuilder *builder, Winding cell)
{
    double depth = builder->shape->size.y;
    for (size_t i = 0; i < cell.count; i++) {
        Plane line = edge_line(cell, i);
        add_side(builder, vec3(line.normal.x, 0, line.normal.y), line.distance,
                 group_of_edge(builder, cell, i));
    }
    add_side(builder, vec3(0, -1, 0), 0, 0);
    add_side(builder, vec3(0, 1, 0), depth, 0);
    Box flat = winding_bounds(cell);
    close_piece(builder,
                (Box){vec3(flat.mins.x, 0, flat.mins.y), vec3(flat.maxs.x, depth, flat.maxs.y)});
}

/* The way out from the axis, after so many segments. */
static Vec3 spoke(const Geometry *shape, double segments)
{
    double sine, cosine;
    sine_and_cosine(shape->amount * segments / shape->count, &sine, &cosine);
    return vec3(cosine, 0, 0.0 - sine);
}

static bool is_on_axis(Winding cell, size_t edge)
{
    return cell.points[edge].x == 0 && cell.points[(edge + 1) % cell.count].x == 0;
}

/* How many segments of the cell make one convex piece. Only a cell with no side that looks toward
 * the axis can have more than one. */
static uint32_t segments_a_piece(const Geometry *shape, Winding cell)
{
    uint32_t slanted = 0;
    for (size_t i = 0; i < cell.count; i++) {
        double outward = is_on_axis(cell, i) ? 0 : edge_line(cell, i).normal.x;
        if (outward < 0)
            return 1;
        slanted += outward > 0;
    }
    uint32_t most = (MOST_SIDES - 4) / (slanted ? slanted : 1);
    if (shape->count <= most && (shape->amount == 360 || shape->amount <= 180))
        return shape->count;
    return (uint32_t)clamp(floor(180 * shape->count / shape->amount), 1, most);
}

static void add_swept_sides(ShapeBuilder *builder, Plane line, uint32_t groups, uint32_t first,
                            uint32_t end)
{
    const Geometry *shape = builder->shape;
    if (line.normal.x == 0) {
        add_side(builder, line.normal, line.distance, 0);
        return;
    }
    /* A flat side is nearer the axis, at its middle, than its corners are. */
    double nearness = spoke(shape, 0.5).x;
    for (uint32_t segment = first; segment < end; segment++) {
        Vec3 normal = vec3_scale(spoke(shape, segment + 0.5), line.normal.x / nearness);
        add_side(builder, vec3(normal.x, line.normal.y, normal.z), line.distance, groups);
    }
}

static void revolve_cell(ShapeBuilder *builder, Winding cell)
{
    const Geometry *shape = builder->shape;
    Box flat = winding_bounds(cell);
    Box within = {vec3(-flat.maxs.x, flat.mins.y, -flat.maxs.x),
                  vec3(flat.maxs.x, flat.maxs.y, flat.maxs.x)};
    uint32_t *groups = NEW(builder->csg->arena, uint32_t, cell.count);
    for (size_t i = 0; i < cell.count && spoke(shape, 1).x > SMOOTH_COSINE; i++)
        groups[i] = group_of_edge(builder, cell, i);
    uint32_t span = segments_a_piece(shape, cell);
    for (uint32_t first = 0; first < shape->count && !csg_is_spent(builder->csg); first += span) {
        uint32_t end = first + span < shape->count ? first + span : shape->count;
        for (size_t i = 0; i < cell.count; i++)
            if (!is_on_axis(cell, i))
                add_swept_sides(builder, edge_line(cell, i), groups[i], first, end);
        double degrees = shape->amount * (end - first) / shape->count;
        if (degrees < 270)
            add_side(builder, vec3_cross(spoke(shape, first), vec3(0, 1, 0)), 0, 0);
        if (degrees < 180 - 1e-9)
            add_side(builder, vec3_cross(vec3(0, 1, 0), spoke(shape, end)), 0, 0);
        close_piece(builder, within);
    }
}

static void shape_by_cells(ShapeBuilder *builder, void (*shape_cell)(ShapeBuilder *, Winding))
{
    Arena *scratch = builder->csg->scratch;
    ArenaMark mark = arena_mark(scratch);
    Winding profile = profile_of(builder->shape);
    WindingList cells = profile_cells(scratch, profile);
    builder->csg->work.steps += (uint64_t)profile.count * cells.count / 4;
    group_edges(builder, shape_cell == revolve_cell);
    for (size_t i = 0; i < cells.count; i++)
        shape_cell(builder, cells.items[i]);
    arena_rewind(scratch, mark);
}

static bool could_be_a_wall(const Piece *piece)
{
    Vec3 size = box_size(piece->bounds);
    int wide =
        (size.x >= LEAST_WALL_WIDTH) + (size.y >= LEAST_WALL_WIDTH) + (size.z >= LEAST_WALL_WIDTH);
    return piece->count <= MOST_PLAIN_SIDES && wide >= 2
           && piece_thickness(piece) >= LEAST_WALL_THICKNESS - PIECE_EPSILON;
}

PieceList shape_pieces(Csg *csg, const Geometry *shape)
{
    ShapeBuilder builder = {csg, shape};
    bool is_round = shape->kind == SHAPE_CYLINDER || shape->kind == SHAPE_REVOLVE;
    if (is_round)
        shape_by_cells(&builder, revolve_cell);
    else if (shape->kind == SHAPE_EXTRUSION)
        shape_by_cells(&builder, extrude_cell);
    else if (shape->kind == SHAPE_CHAMFERED)
        shape_chamfered(&builder);
    else if (shape->kind == SHAPE_HULL)
        shape_add_in_parts(
            csg, &builder.pieces,
            hull_of_points(csg, shape->points.items, shape->points.count, shape->slot, 1));
    else
        shape_add_in_parts(csg, &builder.pieces,
                           piece_of_box(csg, (Box){.maxs = shape->size}, shape->slot));
    for (size_t i = 0; i < builder.pieces.count; i++) {
        Piece *piece = &builder.pieces.items[i];
        piece->is_offcut = builder.pieces.count > 1;
        piece->is_detail =
            is_round || !could_be_a_wall(piece)
            || (shape->kind == SHAPE_EXTRUSION && shape->points.count > MOST_PLAIN_CORNERS);
    }
    return builder.pieces;
}
