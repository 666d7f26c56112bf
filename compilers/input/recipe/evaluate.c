#include "compilers/input/recipe/evaluate.h"

#include "compilers/input/recipe/shapes.h"
#include "contract/map_limits.h"

/* ashlar's own figures. */
static const double WELD = 1e-6, PROBE_OVERSHOOT = 0.01;

typedef struct {
    Csg *csg;
    const RonDocument *document;
} Evaluator;

static bool evaluate_node(const Evaluator *evaluator, const Geometry *node, Body *out);

bool evaluate_may_go_on(const Csg *csg, const RonDocument *document, const Ron *at)
{
    return !csg_is_spent(csg)
           || recipe_refuse_size(document, at,
                                 "cutting this would pass the limit of %d steps or %d new faces; "
                                 "use fewer or plainer solids where they overlap",
                                 RECIPE_MOST_STEPS, RECIPE_MOST_FACETS_MADE);
}

Opening opening_across(Box box, int axis)
{
    Opening opening = {0};
    int u = (axis + 1) % 3, v = (axis + 2) % 3;
    opening.normal.at[axis] = 1;
    for (int i = 0; i < 4; i++) {
        opening.corners[i].at[axis] = box_centre(box).at[axis];
        opening.corners[i].at[u] = i == 1 || i == 2 ? box.maxs.at[u] : box.mins.at[u];
        opening.corners[i].at[v] = i >= 2 ? box.maxs.at[v] : box.mins.at[v];
    }
    return opening;
}

Opening opening_moved(Opening opening, const Transform *transform)
{
    for (int i = 0; i < 4; i++)
        opening.corners[i] = transform_point(transform, opening.corners[i]);
    opening.normal = transform_direction(transform, opening.normal);
    return opening;
}

static Box common_bounds(Csg *csg, PieceList solid, PieceList other)
{
    Box bounds = box_empty();
    csg->work.steps += solid.count * other.count / 4;
    for (size_t i = 0; i < solid.count && !csg_is_spent(csg); i++) {
        for (size_t k = 0; k < other.count; k++) {
            Piece common = piece_common(csg, solid.items[i], &other.items[k]);
            bounds = common.count ? box_union(bounds, common.bounds) : bounds;
        }
    }
    return bounds;
}

/* Whether the solid ends where the core does, at both ends of the axis. */
static bool is_pierced(Csg *csg, PieceList solid, Box core, int axis)
{
    Box box = box_grown(core, -WELD);
    box.mins.at[axis] = core.mins.at[axis] - PROBE_OVERSHOOT;
    box.maxs.at[axis] = core.maxs.at[axis] + PROBE_OVERSHOOT;
    Piece probe = piece_of_box(csg, box, 0);
    Box inside = common_bounds(csg, solid, (PieceList){&probe, 1});
    return !box_is_empty(inside)
           && box_size(inside).at[axis] <= box_size(core).at[axis] + PIECE_EPSILON;
}

/* In the cutter's frame. The axis is -1 if none is pierced. */
static Box measure_core(Csg *csg, PieceList solid, PieceList cutter, Pose pose, int *axis)
{
    Transform inward = pose_transform(pose_inverse(pose));
    Box near = box_moved(box_grown(box_moved(pieces_bounds(cutter), &inward), 2 * PROBE_OVERSHOOT),
                         (Transform[]){pose_transform(pose)});
    PieceList own_solid = {0}, own_cutter = {0};
    for (size_t i = 0; i < solid.count; i++)
        if (box_overlaps(near, solid.items[i].bounds))
            pieces_add_moved(csg, &own_solid, (PieceList){&solid.items[i], 1}, &inward);
    pieces_add_moved(csg, &own_cutter, cutter, &inward);
    Box core = common_bounds(csg, own_solid, own_cutter);
    *axis = -1;
    for (int i = 0; i < 3 && !box_is_empty(core); i++)
        if ((*axis < 0 || box_size(core).at[i] < box_size(core).at[*axis] - PIECE_EPSILON)
            && is_pierced(csg, own_solid, core, i))
            *axis = i;
    return core;
}

static bool add_opening(const Evaluator *evaluator, const Geometry *cutter, PieceList pieces,
                        Body *body)
{
    ScratchCsg trial;
    int axis;
    Box core =
        measure_core(trial_open(&trial, evaluator->csg), body->pieces, pieces, cutter->pose, &axis);
    trial_close(&trial);
    if (!evaluate_may_go_on(evaluator->csg, evaluator->document, cutter->at))
        return false;
    if (axis < 0)
        return recipe_refuse(evaluator->document, ron_field(cutter->at, "portal"),
                             box_is_empty(core)
                                 ? "the cutter takes nothing away, so it makes no portal"
                                 : "the box round this hole does not go right through the solid "
                                   "along any axis of the cutter, so it makes no portal");
    Opening opening = opening_across(core, axis);
    opening.cutter = cutter;
    Transform outward = pose_transform(cutter->pose);
    LIST_PUSH(evaluator->csg->arena, &body->openings, opening_moved(opening, &outward));
    return true;
}

static bool evaluate_difference(const Evaluator *evaluator, const Geometry *node, Body *out)
{
    if (!evaluate_node(evaluator, node->children.items, out))
        return false;
    for (size_t i = 1; i < node->children.count; i++) {
        const Geometry *cutter = &node->children.items[i];
        Body tool;
        if (!evaluate_node(evaluator, cutter, &tool)
            || (cutter->portal && !add_opening(evaluator, cutter, tool.pieces, out)))
            return false;
        carve_subtract(evaluator->csg, &out->pieces, tool.pieces, NULL);
    }
    return true;
}

static bool evaluate_union(const Evaluator *evaluator, const Geometry *node, Body *out)
{
    Arena *arena = evaluator->csg->arena;
    for (size_t i = 0; i < node->children.count; i++) {
        Body member;
        if (!evaluate_node(evaluator, &node->children.items[i], &member))
            return false;
        for (size_t k = 0; k < member.pieces.count; k++)
            LIST_PUSH(arena, &out->pieces, member.pieces.items[k]);
        for (size_t k = 0; k < member.openings.count; k++)
            LIST_PUSH(arena, &out->openings, member.openings.items[k]);
    }
    out->pieces = carve_disjoint(evaluator->csg, out->pieces);
    return true;
}

static bool evaluate_array(const Evaluator *evaluator, const Geometry *node, Body *out)
{
    Body one;
    if (!evaluate_node(evaluator, node->children.items, &one))
        return false;
    Pose pose = pose_identity();
    for (uint32_t i = 0; i < node->count; i++, pose = pose_compose(node->step, pose)) {
        Transform transform = pose_transform(pose);
        pieces_add_moved(evaluator->csg, &out->pieces, one.pieces, &transform);
    }
    out->pieces = carve_disjoint(evaluator->csg, out->pieces);
    return true;
}

static bool evaluate_mirror(const Evaluator *evaluator, const Geometry *node, Body *out)
{
    Body original;
    if (!evaluate_node(evaluator, node->children.items, &original))
        return false;
    Transform mirror = pose_transform(pose_identity());
    mirror.columns[node->axis].at[node->axis] = -1;
    mirror.shift.at[node->axis] = 2 * node->amount;
    pieces_add_moved(evaluator->csg, &out->pieces, original.pieces, &mirror);
    return true;
}

static bool evaluate_primitive(const Evaluator *evaluator, const Geometry *node, Body *out)
{
    out->pieces = shape_pieces(evaluator->csg, node);
    for (size_t i = 0; i < out->pieces.count; i++)
        if (piece_thickness(&out->pieces.items[i]) >= WELD)
            return true;
    return evaluate_may_go_on(evaluator->csg, evaluator->document, node->at)
           && recipe_refuse(evaluator->document, node->at,
                            "the shape is degenerate: it is thinner than a micrometre");
}

static bool evaluate_shape(const Evaluator *evaluator, const Geometry *node, Body *out)
{
    switch (node->kind) {
    case SHAPE_DIFFERENCE:
        return evaluate_difference(evaluator, node, out);
    case SHAPE_UNION:
        return evaluate_union(evaluator, node, out);
    case SHAPE_ARRAY:
        return evaluate_array(evaluator, node, out);
    case SHAPE_MIRROR:
        return evaluate_mirror(evaluator, node, out);
    default:
        return evaluate_primitive(evaluator, node, out);
    }
}

static size_t triangles_of(PieceList pieces)
{
    size_t triangles = 0;
    for (size_t i = 0; i < pieces.count; i++)
        for (uint32_t k = 0; k < pieces.items[i].count; k++)
            triangles += pieces.items[i].facets[k].winding.count - 2;
    return triangles;
}

static bool evaluate_node(const Evaluator *evaluator, const Geometry *node, Body *out)
{
    Csg *csg = evaluator->csg;
    *out = (Body){0};
    if (!evaluate_shape(evaluator, node, out))
        return false;
    if (vec3_length(node->pose.shift) > 0 || vec3_length(node->pose.v) > 0) {
        Transform transform = pose_transform(node->pose);
        for (size_t i = 0; i < out->pieces.count && !csg_is_spent(csg); i++)
            out->pieces.items[i] = piece_moved(csg, out->pieces.items[i], &transform);
        for (size_t i = 0; i < out->openings.count; i++)
            out->openings.items[i] = opening_moved(out->openings.items[i], &transform);
    }
    if (!evaluate_may_go_on(csg, evaluator->document, node->at))
        return false;
    return triangles_of(out->pieces) <= RECIPE_MOST_TRIANGLES
           || recipe_refuse_size(evaluator->document, node->at,
                                 "its pieces have %zu triangles, and the limit is %d",
                                 triangles_of(out->pieces), RECIPE_MOST_TRIANGLES);
}

bool evaluate(Csg *csg, const RonDocument *document, const Geometry *geometry, Body *out)
{
    ScratchCsg trial;
    Body body;
    bool ok = evaluate_node(&(Evaluator){trial_open(&trial, csg), document}, geometry, &body);
    *out = (Body){0};
    for (size_t i = 0; ok && i < body.pieces.count; i++)
        LIST_PUSH(csg->arena, &out->pieces, piece_copy(csg, body.pieces.items[i]));
    for (size_t i = 0; ok && i < body.openings.count; i++)
        LIST_PUSH(csg->arena, &out->openings, body.openings.items[i]);
    trial_close(&trial);
    return ok && evaluate_may_go_on(csg, document, geometry->at);
}
