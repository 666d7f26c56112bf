/* Terrain whose entity has an index map: a picture that is laid over it from above, and gives each
 * vertex a layer. A face gets the shader of its one layer, or the one that blends its lowest into
 * its highest by the alpha of its vertices. */
#include "base/folder.h"
#include "base/text.h"
#include "compilers/cleave/targets/quake3_parts.h"
#include "compilers/formats/image/indexed.h"
#include "compilers/formats/image/picture.h"

enum { MOST_LAYERS = 256 };

typedef struct {
    const MapEntity *entity;
    IndexedImage map; /* without indices if it cannot be had */
    const char *shader;
    uint32_t layers;
    double lifts[MOST_LAYERS];
    Box bounds;
} Terrain;

typedef struct {
    Scene *scene;
    Arena *scratch;
    LIST(Terrain) terrains;
    IndexTable of_brush, warned;
} Painter;

static uint64_t key_of(Place place)
{
    return index_key(index_key(1, place.file), place.offset);
}

static Terrain *terrain_of(const Painter *painter, const Solid *solid)
{
    uint32_t index;
    return index_table_get(&painter->of_brush, key_of(solid->place), &index)
               ? &painter->terrains.items[index]
               : NULL;
}

/* In a picture of colours, the layers divide the range of red among them. */
static bool decode(Arena *arena, Bytes file, uint32_t layers, IndexedImage *out, Error *err)
{
    Image image;
    if (is_indexed_image(file))
        return indexed_image_decode(arena, file, out, err);
    if (!picture_decode(arena, file, &image, err))
        return false;
    size_t count = (size_t)image.width * image.height;
    *out = (IndexedImage){image.width, image.height, NEW(arena, uint8_t, count)};
    for (size_t i = 0; i < count; i++)
        out->indices[i] = (uint8_t)(image.texels[i].red * layers / MOST_LAYERS);
    return true;
}

static void load(Painter *painter, Terrain *terrain, Keys keys)
{
    Source *source = painter->scene->source;
    Content *content = materials_content(source->library);
    const char *path = key_text(keys, KEY_INDEX_MAP), *fault = NULL;
    Bytes file;
    Error problem = {0};
    terrain->shader = key_text(keys, KEY_TERRAIN_SHADER);
    terrain->layers = (uint32_t)clamp(key_integer(keys, KEY_TERRAIN_LAYERS), 0, MOST_LAYERS);
    key_numbers(keys, KEY_TERRAIN_LIFTS, terrain->lifts, MOST_LAYERS);
    if (!terrain->shader || !terrain->layers)
        fault = "its entity needs the keys `_shader` and `_layers` too";
    else if (!content || !content_read(content, path, &file))
        fault = "it was not found";
    else if (!decode(painter->scratch, file, terrain->layers, &terrain->map, &problem))
        fault = problem.message;
    if (!fault)
        return;
    terrain->map.indices = NULL;
    findings_add(&source->findings, TOPIC_BAD_INDEX_MAP, (Where){terrain->entity->place},
                 "the index map %.200s cannot be used: %s", path, fault);
}

static void find_terrains(Painter *painter)
{
    const Scene *scene = painter->scene;
    const MapEntityList *entities = &scene->source->map.entities;
    for (const MapEntity *entity = entities->items; entity < entities->items + entities->count;
         entity++) {
        Keys keys = keys_in(scene->dialect, &entity->keys);
        uint32_t index = (uint32_t)painter->terrains.count;
        if (!key_text(keys, KEY_INDEX_MAP) || !(entity->brushes.count + entity->meshes.count))
            continue;
        for (size_t i = 0; i < entity->brushes.count; i++)
            index_table_add(&painter->of_brush, key_of(entity->brushes.items[i].place), index);
        for (size_t i = 0; i < entity->meshes.count; i++)
            index_table_add(&painter->of_brush, key_of(entity->meshes.items[i].place), index);
        LIST_PUSH(painter->scratch, &painter->terrains, (Terrain){entity, .bounds = box_empty()});
        load(painter, &painter->terrains.items[index], keys);
    }
}

static void measure_terrains(Painter *painter, const Patch *patches)
{
    const Scene *scene = painter->scene;
    for (size_t i = 0; i < scene->solids.count; i++) {
        const Solid *solid = &scene->solids.items[i];
        Terrain *terrain = terrain_of(painter, solid);
        if (terrain)
            terrain->bounds = box_union(
                terrain->bounds, patches[i].points ? patch_bounds(patches[i]) : solid->bounds);
    }
    for (size_t i = 0; i < painter->terrains.count; i++) {
        Terrain *terrain = &painter->terrains.items[i];
        Keys keys = keys_in(scene->dialect, &terrain->entity->keys);
        key_numbers(keys, KEY_TERRAIN_MINS, terrain->bounds.mins.at, 2);
        key_numbers(keys, KEY_TERRAIN_MAXS, terrain->bounds.maxs.at, 2);
    }
}

static uint32_t layer_at(const Terrain *terrain, Vec3 point)
{
    IndexedImage map = terrain->map;
    Vec3 size = box_size(terrain->bounds);
    double x = map.width * (point.x - terrain->bounds.mins.x) / larger(size.x, 1e-6),
           y = map.height * (terrain->bounds.maxs.y - point.y) / larger(size.y, 1e-6);
    size_t at =
        (size_t)clamp(y, 0, map.height - 1) * map.width + (size_t)clamp(x, 0, map.width - 1);
    return (uint32_t)smaller(map.indices[at], terrain->layers - 1);
}

/* It takes on what the shader in the map says of smoothing and projection. */
static uint32_t blend_of(Painter *painter, const Terrain *terrain, const Draft *draft, uint32_t low,
                         uint32_t high)
{
    Source *source = painter->scene->source;
    char name[256];
    snprintf(name, sizeof name, low == high ? "%.200s_%u" : "%.200s_%uto%u", terrain->shader, low,
             high);
    uint32_t texture = quake3_texture(painter->scene->source, name);
    if (!source->textures.items[texture].found
        && !index_table_get(&painter->warned, texture, &(uint32_t){0})) {
        index_table_add(&painter->warned, texture, 0);
        findings_add(&source->findings, TOPIC_MISSING_MATERIAL, (Where){terrain->entity->place},
                     "this terrain needs \"%s\", which is neither a shader nor an image", name);
    }
    ShaderShape *own = &source->textures.items[texture].material.shape;
    const ShaderShape *parent = &quake3_material_of(painter->scene, draft)->shape;
    own->keeps_coordinates |= parent->keeps_coordinates;
    own->is_nonplanar |= parent->is_nonplanar;
    own->shade_angle = own->shade_angle > 0 ? own->shade_angle : parent->shade_angle;
    if (parent->is_projected && !own->is_projected) {
        own->is_projected = true;
        memcpy(own->projection, parent->projection, sizeof own->projection);
    }
    return texture;
}

static void paint(Painter *painter, const Terrain *terrain, Draft *draft)
{
    uint32_t low = MOST_LAYERS, high = 0;
    for (uint32_t i = 0; i < draft->count; i++) {
        uint32_t layer = layer_at(terrain, draft->vertices[i].position);
        low = layer < low ? layer : low;
        high = layer > high ? layer : high;
    }
    uint32_t texture = blend_of(painter, terrain, draft, low, high);
    const Material *before = quake3_material_of(painter->scene, draft),
                   *after = &painter->scene->source->textures.items[texture].material;
    for (DrawVertex *vertex = draft->vertices; vertex < draft->vertices + draft->count; vertex++) {
        uint32_t layer = layer_at(terrain, vertex->position);
        vertex->colours[0][3] = layer == high ? 255 : 0;
        vertex->position.z += clamp(terrain->lifts[layer], -4096, 4096);
        if (draft->is_of_brush) {
            vertex->uv[0] *= (float)before->width / (float)after->width;
            vertex->uv[1] *= (float)before->height / (float)after->height;
        }
    }
    draft->texture = texture;
    draft->flags = 0;
}

void quake3_paint_terrain(IbspBuilder *builder)
{
    Arena scratch = arena_like(builder->scene->arena);
    Painter painter = {builder->scene, &scratch, .of_brush = {&scratch}, .warned = {&scratch}};
    find_terrains(&painter);
    measure_terrains(&painter, builder->patches);
    for (size_t i = 0; i < builder->drafts.count && painter.terrains.count; i++) {
        Draft *draft = &builder->drafts.items[i];
        const Terrain *terrain = draft->solid ? terrain_of(&painter, draft->solid) : NULL;
        if (terrain && terrain->map.indices && draft->count
            && quake3_material_of(builder->scene, draft)->shape.is_indexed)
            paint(&painter, terrain, draft);
    }
    arena_destroy(&scratch);
}
