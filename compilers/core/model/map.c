#include "compilers/core/model/map.h"

#include "base/text.h"

#include <strings.h>

Map map_empty(Arena *arena)
{
    Map map = {.arena = arena, .texture_index = {.arena = arena}, .cordon = box_empty()};
    LIST_PUSH(arena, &map.sections, "world");
    return map;
}

uint32_t map_texture(Map *map, const char *name, size_t length)
{
    uint64_t key = length;
    for (size_t i = 0; i < length; i++)
        key = key * 131 + (uint8_t)(name[i] | 0x20);
    IndexSearch search = index_table_search(&map->texture_index, key);
    uint32_t index;
    while (index_search_next(&search, &index)) {
        const char *known = map->textures.items[index];
        if (strncasecmp(known, name, length) == 0 && !known[length])
            return index;
    }
    index = (uint32_t)map->textures.count;
    LIST_PUSH(map->arena, &map->textures, arena_text(map->arena, name, length));
    index_table_add(&map->texture_index, key, index);
    return index;
}

uint32_t map_section(Map *map, const char *name)
{
    for (uint32_t i = 0; i < map->sections.count; i++)
        if (text_equal_any_case(map->sections.items[i], name))
            return i;
    LIST_PUSH(map->arena, &map->sections, name);
    return (uint32_t)map->sections.count - 1;
}

void map_add_mesh(Map *map, MapEntity *entity, MapMesh mesh)
{
    map->mesh_face_count += mesh.faces.count;
    if (mesh.faces.count)
        LIST_PUSH(map->arena, &entity->meshes, mesh);
}

void map_visit_paints(const MapEntity *entity, PaintVisitor *visit, void *context)
{
    for (size_t i = 0; i < entity->brushes.count; i++)
        for (size_t k = 0; k < entity->brushes.items[i].sides.count; k++)
            visit(context, &entity->brushes.items[i].sides.items[k].paint);
    for (size_t i = 0; i < entity->meshes.count; i++)
        for (size_t k = 0; k < entity->meshes.items[i].faces.count; k++)
            visit(context, &entity->meshes.items[i].faces.items[k].paint);
}

Place map_key_place(const MapEntity *entity, const char *key)
{
    const PairList *pairs = &entity->keys.pairs;
    for (size_t i = 0; i < pairs->count; i++)
        if (pairs->items[i].offset && text_equal(pairs->items[i].key, key))
            return place_at(entity->place, pairs->items[i].offset);
    return entity->place;
}

bool map_side_plane(const MapSide *side, Plane *out)
{
    Vec3 cross = vec3_cross(vec3_sub(side->points[0], side->points[1]),
                            vec3_sub(side->points[2], side->points[1]));
    Vec3 normal = vec3_unit(cross);
    *out = (Plane){normal, vec3_dot(normal, side->points[1])};
    return vec3_dot(cross, cross) >= 1e-12 && isfinite(vec3_dot(cross, cross));
}

void paint_default_axes(TextureAxis axes[2], Vec3 normal, double scale)
{
    /* Editors work in floats, so what is a tie to them must be one here. */
    static const double TIE = 1e-6;
    double x = fabs(normal.x), y = fabs(normal.y), z = fabs(normal.z);
    bool floor = z + TIE >= x && z + TIE >= y;
    axes[0] = (TextureAxis){!floor && x + TIE >= y ? vec3(0, 1, 0) : vec3(1, 0, 0), 0, scale};
    axes[1] = (TextureAxis){floor ? vec3(0, -1, 0) : vec3(0, 0, -1), 0, scale};
}

bool paint_axes_through(TextureAxis axes[2], const Vec3 corners[3], const double uv[3][2])
{
    Vec3 first = vec3_sub(corners[1], corners[0]), second = vec3_sub(corners[2], corners[0]);
    Vec3 normal = vec3_cross(first, second);
    double square = vec3_dot(normal, normal);
    if (!(square >= 1e-12))
        return false;
    for (int row = 0; row < 2; row++) {
        Vec3 axis = vec3_scale(vec3_cross(second, normal), (uv[1][row] - uv[0][row]) / square);
        axis = vec3_along(axis, vec3_cross(normal, first), (uv[2][row] - uv[0][row]) / square);
        axes[row] = (TextureAxis){axis, uv[0][row] - vec3_dot(axis, corners[0]), 1};
    }
    return true;
}
