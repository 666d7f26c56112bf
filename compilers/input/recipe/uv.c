#include "compilers/input/recipe/uv.h"

#include "compilers/core/model/map.h"

static const double CAP_COSINE = 0.7, MOST_STRETCH = 4;

static UvMap box_map(int axis)
{
    static const Vec3 X = {{1, 0, 0}}, Y = {{0, 1, 0}}, Z = {{0, 0, 1}};
    return (UvMap){{axis == 0 ? Z : X, axis == 1 ? Z : Y}};
}

/* Rounding must not tip a face at 45 degrees one way in one instance and another in the next. */
static int major_axis(Vec3 normal)
{
    return vec3_major_axis(vec3(normal.x * (1 + 2e-9), normal.y * (1 + 1e-9), normal.z));
}

static UvMap planar_map(Vec3 normal)
{
    UvMap map = box_map(major_axis(normal));
    Vec3 u = vec3_unit(vec3_along(map.axes[0], normal, -vec3_dot(map.axes[0], normal)));
    Vec3 v = vec3_along(map.axes[1], normal, -vec3_dot(map.axes[1], normal));
    return (UvMap){{u, vec3_unit(vec3_along(v, u, -vec3_dot(v, u)))}};
}

static Vec3 turned_back(const Transform *transform, Vec3 direction)
{
    const Vec3 *columns = transform->columns;
    return vec3(vec3_dot(columns[0], direction), vec3_dot(columns[1], direction),
                vec3_dot(columns[2], direction));
}

/* Rounded, which hides the C library's last bit. */
static double angle_about(Vec3 point, int axis)
{
    return round(atan2(point.at[(axis + 2) % 3], point.at[(axis + 1) % 3]) * 1e9) / 1e9;
}

/* A brush's side has one flat mapping, so the facet's widest triangle stands for all of it. It is
 * measured in millimetres, since paint_axes_through takes a small one for none. */
static UvMap cylindrical_map(const Member *member, Winding winding, Vec3 normal)
{
    int axis = member->element->uv_axis;
    if (fabs(normal.at[axis]) > CAP_COSINE)
        return box_map(axis);
    Vec3 corners[3] = {0};
    double best = -1, uv[3][2], radius = 0;
    for (uint32_t i = 2; i < winding.count; i++) {
        Vec3 triangle[] = {winding.points[0], winding.points[i - 1], winding.points[i]};
        if (winding_area((Winding){triangle, 3}) > best) {
            best = winding_area((Winding){triangle, 3});
            memcpy(corners, triangle, sizeof corners);
        }
    }
    for (int i = 0; i < 3; i++) {
        Vec3 point = turned_back(&member->transform, vec3_sub(corners[i], member->transform.shift));
        uv[i][0] = angle_about(point, axis);
        uv[i][0] -= 2 * M_PI * round((uv[i][0] - uv[0][0]) / (2 * M_PI));
        uv[i][1] = point.at[axis];
        corners[i] = vec3_scale(point, 1000);
        point.at[axis] = 0;
        radius += vec3_length(point) / 3;
    }
    TextureAxis axes[2];
    if (!paint_axes_through(axes, corners, (const double(*)[2])uv))
        return planar_map(normal);
    UvMap map = {{vec3_scale(axes[0].axis, 1000 * radius), vec3_scale(axes[1].axis, 1000)},
                 {axes[0].offset * radius, axes[1].offset}};
    /* On a face that points at the axis, the angle hardly changes, or jumps. */
    double stretch = fabs(vec3_dot(vec3_cross(map.axes[0], map.axes[1]), normal));
    bool is_sound = stretch > 1 / MOST_STRETCH && vec3_length(map.axes[0]) < MOST_STRETCH;
    return is_sound ? map : planar_map(normal);
}

/* In metres. */
static UvMap map_in_building(const Building *building, const Member *member, const Facet *facet)
{
    UvMode mode = member->element->uv;
    if (member_is_merged(building, member) && (mode != UV_CYLINDRICAL || facet->slot & SLOT_OF_HIT))
        return box_map(major_axis(facet->plane.normal));
    Vec3 normal = turned_back(&member->transform, facet->plane.normal);
    UvMap map = mode == UV_BOX      ? box_map(major_axis(normal))
                : mode == UV_PLANAR ? planar_map(normal)
                                    : cylindrical_map(member, facet->winding, normal);
    for (int row = 0; row < 2; row++) {
        map.axes[row] = transform_direction(&member->transform, map.axes[row]);
        map.offsets[row] -= vec3_dot(map.axes[row], member->transform.shift);
    }
    return map;
}

UvMap uv_of_facet(const Building *building, const Member *member, const Facet *facet)
{
    const MaterialEntry *finish =
        &building->recipe->finishes.items[building_binding(building, member, facet)->finish];
    UvMap map = map_in_building(building, member, facet);
    for (int row = 0; row < 2; row++) {
        double sign = row ? -1 : 1; /* so that a picture on a wall stands upright */
        map.axes[row] = vec3_scale(map.axes[row], sign / finish->tile_metres[row]);
        map.offsets[row] =
            sign * (map.offsets[row] / finish->tile_metres[row] + finish->offset[row]);
    }
    return map;
}
