#include "compilers/tools/preview/scenery.h"

#include "base/text.h"
#include "compilers/input/level/placed_level.h"
#include "compilers/tools/preview/face_mesh.h"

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
