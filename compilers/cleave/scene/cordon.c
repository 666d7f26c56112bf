/* The box to which a compile is cut down, and the walls that seal it. */
#include "base/text.h"
#include "compilers/cleave/scene/scene_parts.h"

enum { WALL_THICKNESS = 16 };

static bool has_volume(Box box)
{
    Vec3 size = box_size(box);
    return size.x >= 1 && size.y >= 1 && size.z >= 1;
}

static Box within_the_world(Box box, int most_coordinate)
{
    for (int axis = 0; axis < 3; axis++) {
        box.mins.at[axis] = larger(box.mins.at[axis], WALL_THICKNESS - most_coordinate);
        box.maxs.at[axis] = smaller(box.maxs.at[axis], most_coordinate - WALL_THICKNESS);
    }
    return box;
}

bool cordon_choose(Scene *scene, Error *err)
{
    const Options *options = scene->job->options;
    const Map *map = &scene->source->map;
    scene->cordon = box_empty();
    if (options->cordon) {
        double n[6];
        if (text_numbers(options->cordon, n, 6) != 6)
            return error_set(err, ERROR_INPUT, "invalid_cordon",
                             "the cordon must be six numbers, \"x0 y0 z0 x1 y1 z1\", not \"%.60s\"",
                             options->cordon);
        scene->cordon = box_with_point(box_with_point(box_empty(), vec3(n[0], n[1], n[2])),
                                       vec3(n[3], n[4], n[5]));
    } else if (map->cordon_active && !options->no_cordon) {
        scene->cordon = map->cordon;
    } else {
        return true;
    }
    scene->cordon = within_the_world(scene->cordon, scene->target->most_coordinate);
    return has_volume(scene->cordon)
           || error_set(err, ERROR_INPUT, "invalid_cordon",
                        "the cordon must enclose at least one unit of the world along each axis");
}

static void add_wall(Scene *scene, Box box, uint32_t texture)
{
    Solid wall = {.sides = NEW(scene->arena, SolidSide, 6),
                  .side_count = 6,
                  .bounds = box,
                  .contents = CONTENTS_SOLID,
                  .rank = RANK_SOLID,
                  .place = place_nowhere(),
                  .structural = true};
    for (int i = 0; i < 6; i++) {
        Plane plane = box_side(box, i);
        Paint paint = {.texture = texture, .luxel_size = DEFAULT_LUXEL_SIZE};
        paint_default_axes(paint.axes, plane.normal, 1);
        wall.sides[i] = (SolidSide){.plane = planes_intern(&scene->planes, plane, box_centre(box)),
                                    .winding = winding_of_plane(scene->arena, plane, box)};
        mappings_paint(scene, &wall.sides[i], &paint, SURFACE_NODRAW, wall.place);
    }
    LIST_PUSH(scene->arena, &scene->solids, wall);
}

Box cordon_wall(Box inside, int side)
{
    Box wall = box_grown(inside, WALL_THICKNESS);
    if (side % 2)
        wall.mins.at[side / 2] = inside.maxs.at[side / 2];
    else
        wall.maxs.at[side / 2] = inside.mins.at[side / 2];
    return wall;
}

void cordon_add_walls(Scene *scene, uint32_t texture)
{
    for (int side = 0; side < 6 && !box_is_empty(scene->cordon); side++)
        add_wall(scene, cordon_wall(scene->cordon, side), texture);
}
