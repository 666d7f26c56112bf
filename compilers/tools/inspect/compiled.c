#include "compilers/tools/inspect/compiled.h"

#include "base/text.h"
#include "compilers/core/geometry/bits.h"
#include "compilers/formats/lightmap.h"
#include "compilers/formats/quake/bspx.h"
#include "compilers/formats/quake/quake_bsp.h"

bool compiled_read(Arena *arena, Bytes bytes, Compiled *out, Error *err)
{
    *out = (Compiled){.name = "", .size = bytes.size};
    if (!level_file_open(bytes, &out->file, err))
        return false;
    out->target = target_of_format(out->file.format);
    return level_file_read_level(arena, &out->file, &out->level, err)
           && level_file_read_entities(arena, &out->file, &out->entities, err)
           && level_file_read_visibility(arena, &out->file, &out->level, &out->visibility, err);
}

Bytes compiled_lump(const Compiled *compiled, const char *name)
{
    const char *known;
    for (unsigned lump = 0; (known = level_lump_name(compiled->file.format, lump)); lump++)
        if (text_equal(known, name))
            return compiled->file.lumps[lump];
    return (Bytes){0};
}

Bytes compiled_light(const Compiled *compiled, size_t *sample_bytes)
{
    const LevelFile *file = &compiled->file;
    Bytes stored = compiled_lump(compiled, "lighting");
    *sample_bytes = file->format->sample_bytes;
    if (!file->format->has_lit)
        return stored;
    Bytes coloured = lit_samples(compiled->lit, stored.size);
    Bytes lump = level_file_extension(file, BSPX_COLOUR);
    /* ericw-tools can leave the grey samples out. */
    if (!coloured.size && (lump.size == 3 * stored.size || !stored.size))
        coloured = lump;
    *sample_bytes = coloured.size ? 3 : 1;
    return coloured.size ? coloured : stored;
}

const char *compiled_world_key(const Compiled *compiled, const char *key)
{
    return compiled->entities.count ? pairs_get(&compiled->entities.items[0].pairs, key) : NULL;
}

const char *compiled_sky(const Compiled *compiled)
{
    static const char *const KEYS[] = {"sky", "_sky", "skyname", "_skyname", "qlsky"};
    for (size_t i = 0; i < COUNT_OF(KEYS); i++) {
        const char *sky = compiled_world_key(compiled, KEYS[i]);
        if (sky && *sky)
            return sky;
    }
    return NULL;
}

uint32_t face_triangle_count(const Level *level, size_t face)
{
    const Face *record = &level->faces.items[face];
    if (level->mappings.items[record->mapping].flags & SURFACE_NODRAW)
        return 0;
    if (level->drawings.of_face)
        return drawing_triangle_count(&level->drawings, &level->drawings.of_face[face]);
    return record->corners.count < 3 ? 0 : record->corners.count - 2;
}

Winding face_points(Arena *arena, const Level *level, size_t face)
{
    if (!level->drawings.of_face)
        return level_face_winding(arena, level, &level->faces.items[face]);
    const Drawing *drawing = &level->drawings.of_face[face];
    Vec3 *points = arena_take(arena, drawing->vertices.count, sizeof *points);
    for (uint32_t i = 0; i < drawing->vertices.count; i++)
        points[i] = drawing_vertices(&level->drawings, drawing)[i].position;
    return (Winding){points, drawing->vertices.count};
}

double entity_brush_model(const Entity *entity)
{
    const char *model = pairs_get(&entity->pairs, "model");
    double number;
    return model && *model == '*' && text_numbers(model + 1, &number, 1) == 1 ? number : -1;
}

const uint32_t *cluster_leaf_counts(Arena *arena, const Level *level)
{
    uint32_t *counts = NEW(arena, uint32_t, level->cluster_count);
    for (size_t i = 0; i < level->leaves.count; i++)
        if (level->leaves.items[i].cluster != NO_CLUSTER)
            counts[level->leaves.items[i].cluster]++;
    return counts;
}

size_t cluster_leaves_seen(const Visibility *visibility, const uint32_t *leaf_counts,
                           size_t cluster)
{
    size_t words = visibility->row_words, seen = 0;
    const uint64_t *row = visibility->visible + cluster * words;
    for (size_t other = 0; (other = bits_next(row, words, other)) < 64 * words; other++)
        seen += leaf_counts[other];
    return seen;
}

json_t *json_of_point(Vec3 point)
{
    return json_pack("[fff]", point.x, point.y, point.z);
}

static void set_count(json_t *object, const char *name, size_t count)
{
    json_object_set_new(object, name, json_of_count(count));
}

size_t count_classes(const EntityList *entities, const char *prefix)
{
    size_t count = 0;
    for (size_t i = 0; i < entities->count; i++)
        count += text_starts_any_case(entity_class(&entities->items[i]), prefix);
    return count;
}

json_t *entity_counts(const EntityList *entities)
{
    json_t *counts = json_object();
    set_count(counts, "entities", entities->count);
    set_count(counts, "lights", count_classes(entities, "light"));
    return counts;
}

json_t *class_counts(const EntityList *entities)
{
    Arena scratch = {0};
    json_t *counts = json_object();
    for (size_t i = 0; i < entities->count; i++) {
        const char *name = text_as_utf8(&scratch, entity_class(&entities->items[i]));
        set_count(counts, name, (size_t)json_integer_value(json_object_get(counts, name)) + 1);
    }
    arena_destroy(&scratch);
    return counts;
}

json_t *compiled_counts(const Compiled *compiled)
{
    const Level *level = &compiled->level;
    const Drawings *drawings = &level->drawings;
    size_t luxels = drawings->pages.size / 3, triangles = 0, patches = 0;
    for (size_t i = 0; i < level->faces.count; i++) {
        const uint32_t *size = level->faces.items[i].lightmap_size;
        luxels += (size_t)size[0] * size[1];
        triangles += face_triangle_count(level, i);
        patches += drawings->of_face && drawings->of_face[i].kind == DRAWING_PATCH;
    }
    LevelFormat format = compiled->file.format;
    json_t *counts = entity_counts(&compiled->entities);
    set_count(counts, "bytes", compiled->size);
    set_count(counts, "faces", level->faces.count);
    set_count(counts, "triangles", triangles);
    set_count(counts, "vertices", level->vertices.count + drawings->vertices.count);
    /* The reader of Quake's formats adds the reverse of each plane. */
    set_count(counts, "planes", level->planes.count / (format->has_faces_on_nodes ? 2 : 1));
    set_count(counts, "nodes", level->nodes.count);
    /* That of Quake 3's adds a leaf for each brush model. */
    set_count(counts, "leaves",
              level->leaves.count - (format->has_surfaces ? level->models.count - 1 : 0));
    set_count(counts, "clusters", level->cluster_count);
    set_count(counts, "brushes", level->brushes.count);
    set_count(counts, "models", level->models.count);
    set_count(counts, "materials", level->materials.count);
    set_count(counts, "sections", level->sections.count);
    set_count(counts, "luxels", luxels);
    if (format->has_clip_hulls)
        set_count(counts, "clip_nodes", level->clip_nodes.count);
    if (format->has_surfaces) {
        set_count(counts, "patches", patches);
        set_count(counts, "fogs", drawings->fogs.count);
        set_count(counts, "lightmap_pages", drawings->page_count);
    }
    return counts;
}
