/* A tree of shapes: its rules, the slots of its faces, and how large it would become. */
#include "base/text.h"
#include "compilers/input/recipe/hull.h"
#include "compilers/input/recipe/profile.h"
#include "compilers/input/recipe/reading.h"
#include "contract/map_limits.h"

enum { MOST_DEPTH = 64, MOST_COPIES = 1024, LEAST_HULL_POINTS = 4, MOST_HULL_POINTS = 4096 };

typedef struct {
    const RonDocument *document;
    NameSet *slots;       /* NULL if cutters have none of their own */
    const char *cut_slot; /* for a cutter that names none */
    NameSet portals;
} GeometryReader;

/* What a node takes from those above it. */
typedef struct {
    int depth;
    uint32_t slot;
    bool is_cutter; /* an entry of a list of cutters */
    bool in_cutter, is_copied;
} Inherited;

static bool read_node(GeometryReader *reader, const Ron *at, Inherited inherited, Geometry *out);

static const Ron *shape_field(const Geometry *node, const char *key)
{
    return ron_field(ron_field(node->at, "shape"), key);
}

static bool require(const GeometryReader *reader, const Geometry *node, bool holds, const char *key,
                    const char *rule)
{
    return holds
           || refuse_at(reader->document, node->at, "", shape_field(node, key), "`%s` %s", key,
                        rule);
}

static bool read_length(const GeometryReader *reader, const Geometry *node, const char *key,
                        double *out)
{
    *out = shape_field(node, key)->number;
    return require(reader, node, *out > 0 && isfinite(*out), key, "must be finite and above 0");
}

static bool read_segments(const GeometryReader *reader, Geometry *node)
{
    node->count = (uint32_t)shape_field(node, "segments")->number;
    return require(reader, node, node->count >= 3, "segments", "must be at least 3");
}

static bool read_points(const GeometryReader *reader, Geometry *node, const char *key)
{
    for (const Ron *point = shape_field(node, key)->first; point; point = point->next) {
        if (!vector_is_finite(read_vector(point)))
            return refuse_at(reader->document, node->at, "", point, "`%s` must be finite", key);
        LIST_PUSH(reader->document->arena, &node->points, read_vector(point));
    }
    return true;
}

static bool read_profile(const GeometryReader *reader, Geometry *node)
{
    const Ron *point = shape_field(node, "profile");
    if (point->count > RECIPE_MOST_PROFILE_POINTS)
        return recipe_refuse_size(reader->document, point, "it has %u points, and the limit is %d",
                                  point->count, RECIPE_MOST_PROFILE_POINTS);
    if (!read_points(reader, node, "profile")
        || !require(reader, node, point->count >= 3, "profile", "needs at least 3 points"))
        return false;
    size_t index;
    const char *fault = profile_fault(node->points.items, node->points.count, &index);
    if (!fault) {
        profile_make_clockwise(node->points.items, node->points.count);
        return true;
    }
    point = point->first;
    for (size_t i = 0; i < index; i++)
        point = point->next;
    return refuse_at(reader->document, node->at, "", point, "at point %zu, `profile` %s", index,
                     fault);
}

static bool read_cuboid(GeometryReader *reader, Geometry *node)
{
    node->size = read_vector(shape_field(node, "size"));
    node->triangles = 12;
    return require(reader, node, vector_is_positive(node->size), "size",
                   "must be finite and above 0 on every axis");
}

static bool read_chamfered(GeometryReader *reader, Geometry *node)
{
    if (!read_cuboid(reader, node) || !read_length(reader, node, "bevel", &node->amount))
        return false;
    node->triangles = 44;
    double least = smaller(node->size.x, smaller(node->size.y, node->size.z));
    return require(reader, node, node->amount < least / 2, "bevel",
                   "must be less than half of every size");
}

static bool read_cylinder(GeometryReader *reader, Geometry *node)
{
    double radius, height;
    if (!read_length(reader, node, "radius", &radius)
        || !read_length(reader, node, "height", &height) || !read_segments(reader, node))
        return false;
    Vec3 profile[] = {vec3(0, 0, 0), vec3(0, height, 0), vec3(radius, height, 0),
                      vec3(radius, 0, 0)};
    for (size_t i = 0; i < COUNT_OF(profile); i++)
        LIST_PUSH(reader->document->arena, &node->points, profile[i]);
    node->amount = 360;
    node->triangles = 4.0 * node->count - 4;
    return true;
}

static bool read_extrusion(GeometryReader *reader, Geometry *node)
{
    node->triangles = 4.0 * shape_field(node, "profile")->count - 4;
    return read_length(reader, node, "depth", &node->size.y) && read_profile(reader, node);
}

static bool read_revolve(GeometryReader *reader, Geometry *node)
{
    node->amount = ron_number(ron_field(node->at, "shape"), "sweep", 360);
    if (!read_segments(reader, node)
        || !require(reader, node, node->amount > 0 && node->amount <= 360, "sweep",
                    "must be above 0 and at most 360")
        || !read_profile(reader, node))
        return false;
    for (size_t i = 0; i < node->points.count; i++) {
        double radius = node->points.items[i].x;
        if (!require(reader, node, radius >= 0, "profile", "must have no negative radius"))
            return false;
        node->triangles += radius > 0 ? 2.0 * node->count : 0;
    }
    return true;
}

static bool read_hull(GeometryReader *reader, Geometry *node)
{
    uint32_t count = shape_field(node, "points")->count;
    node->triangles = 2.0 * count - 4;
    return require(reader, node, count >= LEAST_HULL_POINTS && count <= MOST_HULL_POINTS, "points",
                   "must hold from 4 to 4096 points")
           && read_points(reader, node, "points")
           && require(reader, node, hull_spans_space(node->points.items, count), "points",
                      "must not all lie in one plane");
}

static bool read_child(GeometryReader *reader, Geometry *node, const Ron *at, Inherited inherited)
{
    Geometry child;
    if (!read_node(reader, at, inherited, &child))
        return false;
    LIST_PUSH(reader->document->arena, &node->children, child);
    node->triangles += child.triangles;
    node->brushes += inherited.is_cutter ? 0 : child.brushes;
    return true;
}

static bool read_list(GeometryReader *reader, Geometry *node, const char *key, Inherited inherited)
{
    for (const Ron *child = shape_field(node, key)->first; child; child = child->next)
        if (!read_child(reader, node, child, inherited))
            return false;
    return true;
}

static bool read_difference(GeometryReader *reader, Geometry *node, Inherited below)
{
    if (!require(reader, node, shape_field(node, "cutters")->count, "cutters", "must not be empty")
        || !read_child(reader, node, shape_field(node, "solid"), below))
        return false;
    below.is_cutter = true;
    return read_list(reader, node, "cutters", below);
}

static bool read_union(GeometryReader *reader, Geometry *node, Inherited below)
{
    return require(reader, node, shape_field(node, "solids")->count >= 2, "solids",
                   "must hold at least 2")
           && read_list(reader, node, "solids", below);
}

static bool read_array(GeometryReader *reader, Geometry *node, Inherited below)
{
    node->count = (uint32_t)shape_field(node, "count")->number;
    below.is_copied = true;
    if (!require(reader, node, node->count >= 1 && node->count <= MOST_COPIES, "count",
                 "must be from 1 to 1024")
        || !read_pose(reader->document, ron_field(node->at, "shape"), "step", &node->step)
        || !read_child(reader, node, shape_field(node, "solid"), below))
        return false;
    node->triangles *= node->count;
    node->brushes *= node->count;
    return true;
}

static bool read_mirror(GeometryReader *reader, Geometry *node, Inherited below)
{
    const Ron *plane = shape_field(node, "plane");
    node->axis = ron_text(plane, "axis")[0] - 'X';
    node->amount = ron_number(plane, "offset", 0);
    below.is_copied = true;
    if (!isfinite(node->amount))
        return recipe_refuse(reader->document, plane, "`offset` must be finite");
    return read_child(reader, node, shape_field(node, "solid"), below);
}

static bool is_in_range(const GeometryReader *reader, const Geometry *node)
{
    Box range = box_grown((Box){0}, RECIPE_MOST_METRES);
    bool holds = box_holds(range, node->size) && fabs(node->amount) <= RECIPE_MOST_METRES;
    for (size_t i = 0; i < node->points.count; i++)
        holds &= box_holds(range, node->points.items[i]);
    return holds
           || recipe_refuse_size(reader->document, node->at, "a length may be at most %d metres",
                                 RECIPE_MOST_METRES);
}

static bool read_shape(GeometryReader *reader, Geometry *node, Inherited below)
{
    static const struct {
        const char *name;
        bool (*read_primitive)(GeometryReader *, Geometry *);
        bool (*read_operation)(GeometryReader *, Geometry *, Inherited);
    } SHAPES[] = {
        [SHAPE_CUBOID] = {"Cuboid", read_cuboid},
        [SHAPE_CHAMFERED] = {"ChamferedCuboid", read_chamfered},
        [SHAPE_CYLINDER] = {"Cylinder", read_cylinder},
        [SHAPE_EXTRUSION] = {"Extrusion", read_extrusion},
        [SHAPE_REVOLVE] = {"Revolve", read_revolve},
        [SHAPE_HULL] = {"Hull", read_hull},
        [SHAPE_DIFFERENCE] = {"Difference", NULL, read_difference},
        [SHAPE_UNION] = {"Union", NULL, read_union},
        [SHAPE_ARRAY] = {"Array", NULL, read_array},
        [SHAPE_MIRROR] = {"Mirror", NULL, read_mirror},
    };
    while (!ron_is(node->at, "shape", SHAPES[node->kind].name))
        node->kind++;
    bool is_primitive = SHAPES[node->kind].read_primitive != NULL;
    node->brushes = is_primitive;
    return (is_primitive ? SHAPES[node->kind].read_primitive(reader, node)
                         : SHAPES[node->kind].read_operation(reader, node, below))
           && is_in_range(reader, node);
}

static bool check_label(const GeometryReader *reader, const Ron *label, bool is_root)
{
    if (label && !is_root)
        return recipe_refuse(reader->document, label,
                             "only an entry of `cutters` that is inside no other may have this");
    return check_name(reader->document, label);
}

static bool read_portal(GeometryReader *reader, Geometry *node, bool is_root, bool is_copied)
{
    const Ron *portal = ron_field(node->at, "portal");
    if (!portal)
        return true;
    node->portal = portal->text;
    size_t next = reader->portals.names.count;
    if (!check_label(reader, portal, is_root))
        return false;
    if (is_copied)
        return recipe_refuse(reader->document, portal,
                             "a portal must not lie below an Array or a Mirror");
    return name_set_add(reader->document->arena, &reader->portals, portal->text) == next
           || recipe_refuse(reader->document, portal, "the element has this portal twice");
}

static bool read_node(GeometryReader *reader, const Ron *at, Inherited inherited, Geometry *out)
{
    const RonDocument *document = reader->document;
    const Ron *cut_slot = ron_field(at, "cut_slot");
    bool is_root = inherited.is_cutter && !inherited.in_cutter;
    *out = (Geometry){at, .slot = inherited.slot};
    if (inherited.depth > MOST_DEPTH)
        return recipe_refuse(document, at, "shapes may be nested at most %d deep", MOST_DEPTH);
    if (!read_pose(document, at, "pose", &out->pose) || !check_label(reader, cut_slot, is_root)
        || !read_portal(reader, out, is_root, inherited.is_copied))
        return false;
    if (is_root && reader->slots)
        out->slot = name_set_add(document->arena, reader->slots,
                                 cut_slot ? cut_slot->text : reader->cut_slot);
    Inherited below = {inherited.depth + 1, out->slot,
                       .in_cutter = inherited.in_cutter || inherited.is_cutter,
                       .is_copied = inherited.is_copied};
    return read_shape(reader, out, below);
}

bool read_element_geometry(const RonDocument *document, const Ron *element, NameSet *slots,
                           Geometry *out)
{
    const char *body = ron_text(element, "material_slot");
    const char *cut = ron_text(element, "cut_material_slot");
    GeometryReader reader = {document, slots, cut ? cut : body};
    Inherited inherited = {.slot = name_set_add(document->arena, slots, body)};
    name_set_add(document->arena, slots, reader.cut_slot);
    return read_node(&reader, ron_field(element, "geometry"), inherited, out);
}

bool read_hit_geometry(const RonDocument *document, const Ron *hit, uint32_t slot, Geometry *out)
{
    return read_node(&(GeometryReader){document}, ron_field(hit, "solid"),
                     (Inherited){.slot = slot}, out);
}
