#include "compilers/tools/preview/scenery.h"

#include "compilers/formats/quake3/patch.h"

#include "base/text.h"
#include "compilers/input/level/placed_level.h"

/* The triangles of one face: a polygon, or one of Quake 3's meshes and patches. */

typedef struct {
    Vertex *vertices;
    size_t vertex_count;
    IndexList indices;
    int32_t page; /* or NO_PAGE */
} FaceMesh;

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

/* `tile` is NULL in a level without light, whose faces are then shaded by the way they look. */
static FaceMesh face_mesh_of(Arena *arena, const Scenery *scenery, size_t face, const Look *look,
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

/* Rebuilds a quadrilateral about its centre, facing +X, and adds that centre to `origin`. False,
 * with nothing changed, for any other mesh, and for an upright one that lies on its side. */
static bool face_mesh_to_billboard(FaceMesh *mesh, Facing facing, Vec3 *origin)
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

/* No level is this wide. */
static const double FURTHEST_ORIGIN = 1e7;

static const double USUAL_ALBEDO = 0.2, MOST_BRIGHTENING = 8;

typedef struct {
    Arena *arena, scratch;
    Scenery *scenery;
    const Tile *tiles;
    IndexTable batches;
    bool *is_drawn; /* of each face, since a corrupt level's models may share them */
} Builder;

static Batch *find_batch(Builder *builder, size_t part_number, uint32_t look, int32_t page)
{
    Part *part = &builder->scenery->parts.items[part_number];
    uint64_t key = index_key(index_key(index_key(1, part_number), look), (uint32_t)page);
    uint32_t index = (uint32_t)part->batches.count;
    if (!index_table_get(&builder->batches, key, &index)) {
        index_table_add(&builder->batches, key, index);
        LIST_PUSH(builder->arena, &part->batches, (Batch){look, page});
    }
    return &part->batches.items[index];
}

static void append_mesh(Arena *arena, Batch *batch, const FaceMesh *mesh)
{
    LIST_RESERVE(arena, &batch->indices, mesh->indices.count);
    for (size_t i = 0; i < mesh->indices.count; i++)
        batch->indices.items[batch->indices.count++] =
            (uint32_t)batch->vertices.count + mesh->indices.items[i];
    for (size_t i = 0; i < mesh->vertex_count; i++)
        LIST_PUSH(arena, &batch->vertices, mesh->vertices[i]);
}

static void add_face(Builder *builder, size_t part, size_t face, const Entity *entity)
{
    Scenery *scenery = builder->scenery;
    if (builder->is_drawn[face] || !face_triangle_count(&scenery->compiled->level, face))
        return;
    builder->is_drawn[face] = true;
    uint32_t look = looks_find(&scenery->looks, face, entity);
    Look shown = scenery->looks.looks.items[look];
    if (shown.is_hidden)
        return;
    Arena *scratch = &builder->scratch;
    ArenaMark mark = arena_mark(scratch);
    FaceMesh mesh =
        face_mesh_of(scratch, scenery, face, &shown, builder->tiles ? &builder->tiles[face] : NULL);
    Part board = {.origin = scenery->parts.items[part].origin, .facing = shown.facing};
    if (shown.facing && face_mesh_to_billboard(&mesh, shown.facing, &board.origin)) {
        part = scenery->parts.count;
        LIST_PUSH(builder->arena, &scenery->parts, board);
    }
    if (mesh.indices.count)
        append_mesh(builder->arena, find_batch(builder, part, look, mesh.page), &mesh);
    arena_rewind(scratch, mark);
}

static void add_model(Builder *builder, Part part)
{
    Scenery *scenery = builder->scenery;
    const Compiled *compiled = scenery->compiled;
    size_t number = scenery->parts.count;
    LIST_PUSH(builder->arena, &scenery->parts, part);
    Range faces = compiled->level.models.items[part.model].faces;
    for (uint32_t i = 0; i < faces.count; i++)
        add_face(builder, number, faces.first + i,
                 part.model ? &compiled->entities.items[part.entity] : NULL);
}

/* The game hides these, whatever their textures. */
static bool is_invisible(const Entity *entity)
{
    static const char *const STARTS[] = {"trigger",       "func_ladder",      "func_areaportal",
                                         "func_buyzone",  "func_bomb_target", "func_hostage_rescue",
                                         "func_friction", "func_monsterclip", "env_bubbles"};
    for (size_t i = 0; i < COUNT_OF(STARTS); i++)
        if (text_starts_any_case(entity_class(entity), STARTS[i]))
            return true;
    return false;
}

static void add_brush_entities(Builder *builder)
{
    const Compiled *compiled = builder->scenery->compiled;
    for (uint32_t i = 1; i < compiled->entities.count; i++) {
        const Entity *entity = &compiled->entities.items[i];
        Part part = {entity_model(entity), i};
        if (!part.model || part.model >= compiled->level.models.count || is_invisible(entity))
            continue;
        if (compiled->file.format->models_are_relative)
            pairs_vector(&entity->pairs, "origin", &part.origin);
        if (vec3_length(part.origin) < FURTHEST_ORIGIN)
            add_model(builder, part);
    }
}

static Box bounds_of(const Scenery *scenery, bool with_sky)
{
    Box bounds = box_empty();
    const Part *world = scenery->parts.items;
    for (size_t i = 0; i < world->batches.count; i++) {
        const Batch *batch = &world->batches.items[i];
        bool counts = with_sky || !scenery->looks.looks.items[batch->look].is_sky;
        for (size_t k = 0; counts && k < batch->vertices.count; k++)
            bounds = box_with_point(bounds, vertex_position(&batch->vertices.items[k]));
    }
    if (box_is_empty(bounds))
        return with_sky ? (Box){0} : bounds_of(scenery, true);
    return bounds;
}

/* By the geometric mean of the looks' colours, so that a few lamps do not count for much. */
static double brightening_of(const Looks *looks)
{
    double logarithms = 0, count = 0;
    for (size_t i = 0; i < looks->looks.count; i++) {
        const Look *look = &looks->looks.items[i];
        if (look->is_hidden || look->is_sky)
            continue;
        logarithms += log(larger(looks->gallery.pictures.items[look->picture].albedo, 1e-3));
        count++;
    }
    return clamp(USUAL_ALBEDO / exp(logarithms / larger(count, 1)), 1, MOST_BRIGHTENING);
}

Scenery *scenery_of_level(Job *job, Content *content, const Compiled *compiled)
{
    size_t faces = compiled->level.faces.count;
    Arena work = arena_like(job->arena);
    Scenery *scenery = NEW(job->arena, Scenery, 1);
    *scenery = (Scenery){compiled, looks_open(job, content, compiled),
                         .curve = light_curve_of(compiled), .styles = styles_of_level(compiled)};
    Tile *tiles = tiles_of_level(&work, job, content, compiled);
    scenery->is_lit = tiles != NULL;
    if (tiles)
        scenery->pages = atlas_pack(job->arena, tiles, faces);
    Builder builder = {job->arena, arena_like(&work), scenery,
                       tiles,      {&work},           NEW(&work, bool, faces)};
    add_model(&builder, (Part){0});
    add_brush_entities(&builder);
    arena_destroy(&builder.scratch);
    arena_destroy(&work);
    gallery_decode(&scenery->looks.gallery);
    scenery->brightening = brightening_of(&scenery->looks);
    scenery->exposure = job->options->exposure * (scenery->is_lit ? 1 : scenery->brightening);
    scenery->bounds = bounds_of(scenery, false);
    return scenery;
}
