#include "compilers/tools/preview/face_mesh.h"

#include "compilers/formats/quake3/patch.h"

/* Keeps a corrupt level's numbers finite as floats. */
static const double MOST_NUMBER = 1e9;

/* A vertex before it is stored. */
typedef struct {
    Vec3 position, normal;
    double uv[2];
    Vec3 on_tile; /* what the tile's projections take */
    Vec3 colour;  /* in the pages' bytes */
} Corner;

typedef struct {
    Corner *corners;
    size_t count;
    IndexList indices; /* clockwise */
} Outline;

static void add_triangle(Arena *arena, Outline *outline, uint32_t a, uint32_t b, uint32_t c)
{
    if (a == b || b == c || a == c)
        return;
    LIST_PUSH(arena, &outline->indices, a);
    LIST_PUSH(arena, &outline->indices, b);
    LIST_PUSH(arena, &outline->indices, c);
}

/* A .kbsp does not hold the sizes of its textures: the engine takes those that it finds. */
static void texture_size(const Scenery *scenery, size_t face, const Look *look, double size[2])
{
    const Compiled *compiled = scenery->compiled;
    const Material *material = face_material(&compiled->level, face);
    bool is_known = compiled->file.format->embeds_textures || compiled->file.format->has_surfaces
                    || look->picture == NO_PICTURE;
    const Picture *pictures = scenery->looks.gallery.pictures.items;
    size[0] = larger(is_known ? material->width : pictures[look->picture].full_size[0], 1);
    size[1] = larger(is_known ? material->height : pictures[look->picture].full_size[1], 1);
}

static Outline outline_of_polygon(Arena *arena, const Scenery *scenery, size_t index,
                                  const Look *look)
{
    const Level *level = &scenery->compiled->level;
    const Face *face = &level->faces.items[index];
    const Projection *axes = level->mappings.items[face->mapping].texture;
    Winding winding = level_face_winding(arena, level, face);
    Outline outline = {NEW(arena, Corner, winding.count), winding.count};
    double size[2];
    texture_size(scenery, index, look, size);
    for (uint32_t i = 0; i < winding.count; i++) {
        Vec3 point = winding.points[i];
        outline.corners[i] = (Corner){
            point,
            level->planes.items[face->plane].normal,
            {projection_at(axes[0], point) / size[0], projection_at(axes[1], point) / size[1]},
            point};
        if (i >= 2)
            add_triangle(arena, &outline, 0, i - 1, i);
    }
    return outline;
}

static Corner corner_of(const Scenery *scenery, const Drawing *drawing, const DrawVertex *vertex)
{
    Corner corner = {vertex->position,
                     vertex->normal,
                     {vertex->uv[0], vertex->uv[1]},
                     vec3(vertex->light_uv[0][0], vertex->light_uv[0][1], 0)};
    for (size_t layer = 0; layer < MOST_STYLES; layer++) {
        Texel texel = tile_byte_of_quake3(&scenery->curve, vertex->colours[layer]);
        double value = layer ? styles_value(&scenery->styles, drawing->vertex_styles[layer]) : 1;
        corner.colour = vec3_along(corner.colour, vec3(texel.red, texel.green, texel.blue), value);
    }
    return corner;
}

/* All but the position, which the patch's own cut gives, so that neighbours meet. */
static Corner on_patch(const Corner *controls, const uint32_t size[2], const double place[2])
{
    size_t first[2];
    double weights[2][3];
    for (int row = 0; row < 2; row++) {
        double piece = floor(smaller(place[row], (size[row] - 3) / 2.0)), t = place[row] - piece;
        first[row] = 2 * (size_t)piece;
        memcpy(weights[row], (double[]){(1 - t) * (1 - t), 2 * t * (1 - t), t * t},
               sizeof weights[row]);
    }
    Corner sum = {0};
    for (size_t i = 0; i < 9; i++) {
        const Corner *control = &controls[(first[1] + i / 3) * size[0] + first[0] + i % 3];
        double weight = weights[0][i % 3] * weights[1][i / 3];
        sum.normal = vec3_along(sum.normal, control->normal, weight);
        sum.on_tile = vec3_along(sum.on_tile, control->on_tile, weight);
        sum.colour = vec3_along(sum.colour, control->colour, weight);
        for (int row = 0; row < 2; row++)
            sum.uv[row] += control->uv[row] * weight;
    }
    return sum;
}

static Outline outline_of_patch(Arena *arena, const Corner *controls, const uint32_t size[2])
{
    Patch patch = {NEW(arena, PatchPoint, (size_t)size[0] * size[1]), size[0], size[1]};
    for (size_t i = 0; i < (size_t)size[0] * size[1]; i++)
        patch.points[i].position = controls[i].position;
    PatchGrid grid = patch_cut(arena, patch);
    uint32_t width = grid.counts[0], count = width * grid.counts[1];
    Outline outline = {NEW(arena, Corner, count), count};
    for (uint32_t i = 0; i < count; i++) {
        double place[2] = {grid.places[0][i % width], grid.places[1][i / width]};
        outline.corners[i] = on_patch(controls, size, place);
        outline.corners[i].position = grid.points[i].position;
        if (i % width + 1 < width && i + width < count) {
            add_triangle(arena, &outline, i, i + width, i + width + 1);
            add_triangle(arena, &outline, i, i + width + 1, i + 1);
        }
    }
    return outline;
}

static Outline outline_of_drawing(Arena *arena, const Scenery *scenery, size_t face)
{
    const Drawings *drawings = &scenery->compiled->level.drawings;
    const Drawing *drawing = &drawings->of_face[face];
    Outline outline = {NEW(arena, Corner, drawing->vertices.count), drawing->vertices.count};
    for (size_t i = 0; i < outline.count; i++)
        outline.corners[i] = corner_of(scenery, drawing, &drawing_vertices(drawings, drawing)[i]);
    if (drawing->kind == DRAWING_PATCH)
        return outline_of_patch(arena, outline.corners, drawing->patch_size);
    const uint32_t *indices = drawings->indices.items + drawing->indices.first;
    for (uint32_t i = 0; drawing->kind != DRAWING_FLARE && i + 2 < drawing->indices.count; i += 3)
        add_triangle(arena, &outline, indices[i], indices[i + 1], indices[i + 2]);
    return outline;
}

static float stored(double number)
{
    return fabs(number) < MOST_NUMBER ? (float)number : 0;
}

/* No two sides of a box are alike, so that the shape of an unlit level shows. */
static double shade_of(Vec3 normal)
{
    return 0.72 + 0.28 * vec3_dot(vec3_unit(normal), vec3(0.27, 0.53, 0.8));
}

static void light_by_vertex(const Scenery *scenery, const Look *look, bool is_lit,
                            const Corner *corner, Vertex *vertex)
{
    double shade = is_lit || look->lit == LIT_FULLY ? 1 : shade_of(corner->normal);
    bool has_colour = is_lit && look->lit != LIT_FULLY && scenery->compiled->level.drawings.of_face;
    for (int channel = 0; channel < 3; channel++) {
        double byte = has_colour ? corner->colour.at[channel] : scenery->curve.neutral * shade;
        vertex->light[channel] = (uint8_t)clamp(stored(byte + 0.5), 0, UINT8_MAX);
    }
    vertex->light[3] = UINT8_MAX;
}

static void light_by_tile(const Tile *tile, Image page, const Corner *corner, Vertex *vertex)
{
    double column = stored(projection_at(tile->to_luxel[0], corner->on_tile));
    double row = stored(projection_at(tile->to_luxel[1], corner->on_tile));
    memcpy(vertex->light, tile->styles, sizeof vertex->light);
    vertex->light_uv[0] = (float)((tile->x + 0.5 + clamp(column, 0, tile->width - 1)) / page.width);
    vertex->light_uv[1] = (float)((tile->y + 0.5 + clamp(row, 0, tile->height - 1)) / page.height);
    vertex->style_step = (float)atlas_style_step(tile) / (float)page.width;
}

FaceMesh face_mesh_of(Arena *arena, const Scenery *scenery, size_t face, const Look *look,
                      const Tile *tile)
{
    Outline outline = scenery->compiled->level.drawings.of_face
                          ? outline_of_drawing(arena, scenery, face)
                          : outline_of_polygon(arena, scenery, face, look);
    bool has_page = tile && tile->layers && look->lit == LIT_BY_LIGHTMAP;
    FaceMesh mesh = {NEW(arena, Vertex, outline.count), outline.count, outline.indices,
                     has_page ? (int32_t)tile->page : NO_PAGE};
    for (size_t i = 0; i < outline.count; i++) {
        const Corner *corner = &outline.corners[i];
        Vertex *vertex = &mesh.vertices[i];
        for (int axis = 0; axis < 3; axis++)
            vertex->position[axis] = stored(corner->position.at[axis]);
        /* Whole repeats would only use up a float's digits. */
        for (int row = 0; row < 2; row++)
            vertex->uv[row] = stored(corner->uv[row] - floor(outline.corners->uv[row]));
        vertex->face = (float)face;
        if (has_page)
            light_by_tile(tile, scenery->pages.items[tile->page], corner, vertex);
        else
            light_by_vertex(scenery, look, tile != NULL, corner, vertex);
    }
    for (size_t i = 0; i < mesh.indices.count; i += 3) {
        uint32_t second = mesh.indices.items[i + 1];
        mesh.indices.items[i + 1] = mesh.indices.items[i + 2];
        mesh.indices.items[i + 2] = second;
    }
    return mesh;
}

bool face_mesh_to_billboard(FaceMesh *mesh, Facing facing, Vec3 *origin)
{
    if (mesh->vertex_count != 4 || mesh->indices.count != 6)
        return false;
    Vec3 points[4];
    for (size_t i = 0; i < 4; i++)
        points[i] = vertex_position(&mesh->vertices[i]);
    Vec3 centre = winding_centre((Winding){points, 4});
    Vec3 size = box_size(winding_bounds((Winding){points, 4}));
    double half_width = hypot(size.x, size.y) / 2, half_height = size.z / 2;
    if (facing == FACING_SPRITE)
        half_width = half_height = vec3_distance(centre, points[0]) * M_SQRT1_2;
    else if (half_height < half_width)
        return false;
    for (size_t i = 0; i < 4; i++) {
        float u = (float)(i % 2), v = (float)(i >= 2);
        Vertex *vertex = &mesh->vertices[i];
        memcpy(vertex->position,
               (float[]){0, (2 * u - 1) * (float)half_width, (1 - 2 * v) * (float)half_height},
               sizeof vertex->position);
        memcpy(vertex->uv, (float[]){u, v}, sizeof vertex->uv);
    }
    memcpy(mesh->indices.items, (uint32_t[]){0, 2, 1, 1, 2, 3}, 6 * sizeof(uint32_t));
    *origin = vec3_add(*origin, centre);
    return true;
}
