/* Hammer's dispinfo blocks. */
#include "base/text.h"
#include "compilers/formats/quake3/patch.h"
#include "compilers/formats/text/kmap_reader.h"

enum { MOST_POINTS = DISPLACEMENT_MOST_SIDE * DISPLACEMENT_MOST_SIDE, MOST_SIDES = 64 };

/* Fills `side` rows of `length` numbers each. A block or row that is absent stays zero. */
static bool read_rows(const Block *info, const char *name, uint32_t side, uint32_t length,
                      double *values)
{
    const Block *block = block_child(info, name);
    for (uint32_t row = 0; block && row < side; row++) {
        char key[16];
        snprintf(key, sizeof key, "row%u", row);
        int count =
            text_numbers(pairs_get(&block->pairs, key), values + (size_t)row * length, (int)length);
        if (count != 0 && count != (int)length)
            return false;
    }
    return true;
}

static bool read_moves(const Block *info, uint32_t side, Vec3 normal, Vec3 *moves)
{
    double directions[3 * MOST_POINTS] = {0}, offsets[3 * MOST_POINTS] = {0};
    double distances[MOST_POINTS] = {0}, elevation = pairs_number(&info->pairs, "elevation", 0);
    if (!read_rows(info, "normals", side, 3 * side, directions)
        || !read_rows(info, "distances", side, side, distances)
        || !read_rows(info, "offsets", side, 3 * side, offsets))
        return false;
    for (uint32_t i = 0; i < 3 * side * side; i++)
        moves[i / 3].at[i % 3] =
            directions[i] * distances[i / 3] + offsets[i] + normal.at[i % 3] * elevation;
    return true;
}

static Winding polygon_of(Arena *arena, const MapBrush *brush, size_t index, Vec3 *normal)
{
    Plane planes[MOST_SIDES];
    if (brush->sides.count > MOST_SIDES || index >= brush->sides.count)
        return (Winding){0};
    for (size_t i = 0; i < brush->sides.count; i++)
        if (!map_side_plane(&brush->sides.items[i], &planes[i]))
            return (Winding){0};
    *normal = planes[index].normal;
    Winding polygon = winding_of_side(arena, planes, brush->sides.count, index,
                                      box_grown((Box){0}, 1 << 16), 0.01);
    return winding_simplified(arena, polygon, *normal, 0.1);
}

static const char *read_displacement(Arena *arena, const Block *info, const MapBrush *brush,
                                     size_t index, MapMesh *mesh)
{
    double power = pairs_number(&info->pairs, "power", 0);
    if (power != 1 && power != 2 && power != 3 && power != 4)
        return "its power must be from 1 to 4";
    Vec3 normal = {0}, start, corners[4], moves[MOST_POINTS];
    Winding polygon = polygon_of(arena, brush, index, &normal);
    if (polygon.count != 4)
        return "its side does not have four corners";
    if (!pairs_vector(&info->pairs, "startposition", &start))
        return "it has no startposition";
    uint32_t side = (1U << (int)power) + 1, first = 0;
    if (!read_moves(info, side, normal, moves))
        return "one of its rows has the wrong count of numbers";
    for (uint32_t i = 1; i < 4; i++)
        if (vec3_distance(polygon.points[i], start) < vec3_distance(polygon.points[first], start))
            first = i;
    for (uint32_t i = 0; i < 4; i++)
        corners[i] = polygon.points[(first + i) % 4];
    displacement_to_mesh(arena, corners, moves, side, brush->sides.items[index].paint, mesh);
    return NULL;
}

bool vmf_read_displacements(KmapReader *reader, const Block *solid, const MapBrush *brush,
                            MapEntity *entity)
{
    bool found = false;
    size_t index = 0;
    for (const Block *side = solid->first_child; side; side = side->next) {
        if (!text_equal(side->name, "side"))
            continue;
        const Block *info = block_child(side, "dispinfo");
        found |= info != NULL;
        if (info && reader->map->mesh_face_count <= MAP_MOST_MESH_FACES) {
            MapMesh mesh = {.place = place_at(brush->place, info->offset)};
            const char *fault = read_displacement(reader->map->arena, info, brush, index, &mesh);
            if (fault)
                findings_add(reader->findings, TOPIC_INVALID_MESH, (Where){mesh.place},
                             "this displacement cannot be built: %s", fault);
            else
                map_add_mesh(reader->map, entity, mesh);
        }
        index++;
    }
    return found;
}
