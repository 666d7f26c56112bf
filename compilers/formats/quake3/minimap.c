#include "compilers/formats/quake3/minimap.h"

#include "compilers/core/model/shader_flags.h"

enum { SIDE = 512 };

Box minimap_box(Box bounds, double border)
{
    Vec3 centre = box_centre(bounds), size = box_size(bounds);
    size.x = size.y = larger(size.x, size.y);
    for (int axis = 0; axis < 3; axis++)
        size.at[axis] = larger(size.at[axis], 1) / (1 - 2 * border) / 2;
    return (Box){vec3_sub(centre, size), vec3_add(centre, size)};
}

static double thickness_at(const Level *level, const Brush *brush, double x, double y)
{
    double low = -INFINITY, high = INFINITY;
    for (uint32_t i = 0; i < brush->sides.count && low < high; i++) {
        Plane plane = level->planes.items[level->sides.items[brush->sides.first + i].plane];
        double rest = plane.distance - plane.normal.x * x - plane.normal.y * y;
        if (plane.normal.z > 0)
            high = smaller(high, rest / plane.normal.z);
        else if (plane.normal.z < 0)
            low = larger(low, rest / plane.normal.z);
        else if (rest < 0)
            return 0;
    }
    return low < high && isfinite(high - low) ? high - low : 0;
}

/* Its axial sides bound the texels that it can reach. */
static void add_brush(const Level *level, const Brush *brush, Box box, float *values)
{
    double step = box_size(box).x / SIDE, from[2] = {0, 0}, to[2] = {SIDE, SIDE};
    for (uint32_t i = 0; i < brush->sides.count; i++) {
        const BrushSide *side = &level->sides.items[brush->sides.first + i];
        Plane plane = level->planes.items[side->plane];
        if (side->mapping != NO_MAPPING
            && (level->mappings.items[side->mapping].flags & SURFACE_SKY))
            return;
        for (int axis = 0; axis < 2; axis++) {
            if (plane.normal.at[axis] == 1)
                to[axis] = clamp((plane.distance - box.mins.at[axis]) / step + 1, 0, SIDE);
            else if (plane.normal.at[axis] == -1)
                from[axis] = clamp((-plane.distance - box.mins.at[axis]) / step, 0, SIDE);
        }
    }
    for (int y = (int)from[1]; y < (int)to[1]; y++)
        for (int x = (int)from[0]; x < (int)to[0]; x++)
            values[(SIDE - 1 - y) * SIDE + x] +=
                (float)(thickness_at(level, brush, box.mins.x + (x + 0.5) * step,
                                     box.mins.y + (y + 0.5) * step)
                        / box_size(box).z);
}

/* The world's brushes are those that no other model's leaf lists. */
static bool *find_model_brushes(Arena *arena, const Level *level)
{
    bool *is_of_model = NEW(arena, bool, level->brushes.count);
    for (size_t i = 1; i < level->models.count; i++) {
        int32_t head = level->models.items[i].head;
        Range brushes = head < 0 ? level->leaves.items[-1 - head].brushes : (Range){0};
        for (uint32_t k = brushes.first; k < brushes.first + brushes.count; k++)
            is_of_model[level->leaf_brushes.items[k]] = true;
    }
    return is_of_model;
}

static double sharpened(const float *values, int x, int y)
{
    double own = values[y * SIDE + x], sum = own;
    for (int row = y - 1; row <= y + 1; row++)
        for (int column = x - 1; column <= x + 1; column++)
            if (row >= 0 && row < SIDE && column >= 0 && column < SIDE)
                sum += own - values[row * SIDE + column];
    return sum;
}

Image minimap_draw(Arena *arena, const Level *level, Box box, bool is_alpha)
{
    float *values = NEW(arena, float, (size_t)SIDE *SIDE);
    const bool *is_of_model = find_model_brushes(arena, level);
    for (size_t i = 0; i < level->brushes.count; i++)
        if (!is_of_model[i]
            && (level->materials.items[level->brushes.items[i].material].shader_contents
                & HOLDS_SOLID))
            add_brush(level, &level->brushes.items[i], box, values);
    Image image = {SIDE, SIDE, NEW(arena, Texel, (size_t)SIDE * SIDE)};
    for (int i = 0; i < SIDE * SIDE; i++) {
        uint8_t value = (uint8_t)clamp(256 * sharpened(values, i % SIDE, i / SIDE), 0, 255);
        image.texels[i] =
            is_alpha ? (Texel){255, 255, 255, value} : (Texel){value, value, value, 255};
    }
    return image;
}
