#include "compilers/inspect/compiled.h"

#include "base/text.h"
#include "compilers/formats/keyvalues.h"

bool compiled_read(Arena *arena, Bytes file, Compiled *out, Error *err)
{
    *out = (Compiled){.size = file.size};
    return kbsp_open(file, &out->kbsp, err) && kbsp_read_level(arena, &out->kbsp, &out->level, err)
           && entities_read(arena, out->kbsp.lumps[LUMP_ENTITIES], &out->entities, err)
           && kbsp_read_visibility(arena, out->kbsp.lumps[LUMP_VISIBILITY],
                                   out->level.cluster_count, &out->visibility, err);
}

static void set_count(json_t *object, const char *name, size_t count)
{
    json_object_set_new(object, name, json_integer((json_int_t)count));
}

static size_t count_classes(const EntityList *entities, const char *prefix)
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
    json_t *counts = json_object();
    for (size_t i = 0; i < entities->count; i++) {
        const char *name = entity_class(&entities->items[i]);
        set_count(counts, name, (size_t)json_integer_value(json_object_get(counts, name)) + 1);
    }
    return counts;
}

json_t *compiled_counts(const Compiled *compiled)
{
    const Level *level = &compiled->level;
    size_t luxels = 0;
    for (size_t i = 0; i < level->faces.count; i++) {
        const uint32_t *size = level->faces.items[i].lightmap_size;
        luxels += (size_t)size[0] * size[1];
    }
    json_t *counts = entity_counts(&compiled->entities);
    set_count(counts, "bytes", compiled->size);
    set_count(counts, "faces", level->faces.count);
    set_count(counts, "vertices", level->vertices.count);
    set_count(counts, "planes", level->planes.count);
    set_count(counts, "nodes", level->nodes.count);
    set_count(counts, "leaves", level->leaves.count);
    set_count(counts, "clusters", level->cluster_count);
    set_count(counts, "brushes", level->brushes.count);
    set_count(counts, "models", level->models.count);
    set_count(counts, "materials", level->materials.count);
    set_count(counts, "sections", level->sections.count);
    set_count(counts, "luxels", luxels);
    return counts;
}

static void add_limit(json_t *limits, const char *name, size_t used, size_t most)
{
    json_array_append_new(limits, json_pack("{ss sI sI}", "name", name, "used", (json_int_t)used,
                                            "most", (json_int_t)most));
}

static size_t greater(size_t a, size_t b)
{
    return a > b ? a : b;
}

static size_t farthest_coordinate(const Level *level)
{
    double farthest = 0;
    for (size_t i = 0; i < level->vertices.count; i++) {
        Vec3 point = level->vertices.items[i];
        farthest = fmax(fmax(farthest, fabs(point.x)), fmax(fabs(point.y), fabs(point.z)));
    }
    return (size_t)ceil(fmin(farthest, UINT32_MAX));
}

/* Of the fullest section, with the luxel of padding that the engine puts between faces. */
static size_t atlas_luxels(Arena *arena, const Level *level)
{
    size_t *used = NEW(arena, size_t, level->sections.count + 1), fullest = 0;
    for (size_t i = 0; i < level->faces.count; i++) {
        const Face *face = &level->faces.items[i];
        if (face->lightmap_size[0] && face->lightmap_size[1])
            used[face->section] +=
                ((size_t)face->lightmap_size[0] + 1) * ((size_t)face->lightmap_size[1] + 1);
        fullest = greater(fullest, used[face->section]);
    }
    return fullest;
}

json_t *compiled_limits(Arena *arena, const Compiled *compiled)
{
    const Level *level = &compiled->level;
    size_t leaf_faces = 0, leaf_brushes = 0;
    for (size_t i = 0; i < level->leaves.count; i++) {
        leaf_faces = greater(leaf_faces, level->leaves.items[i].faces.count);
        leaf_brushes = greater(leaf_brushes, level->leaves.items[i].brushes.count);
    }
    json_t *limits = json_array();
    add_limit(limits, "coordinate", farthest_coordinate(level), KBSP_MOST_COORDINATE);
    add_limit(limits, "clusters", level->cluster_count, KBSP_MOST_CLUSTERS);
    add_limit(limits, "faces_in_a_leaf", leaf_faces, KBSP_MOST_IN_LEAF);
    add_limit(limits, "brushes_in_a_leaf", leaf_brushes, KBSP_MOST_IN_LEAF);
    add_limit(limits, "sections", level->sections.count, KBSP_MOST_SECTIONS);
    add_limit(limits, "cubemap_probes", count_classes(&compiled->entities, "env_cubemap"),
              KBSP_MOST_PROBES);
    add_limit(limits, "atlas_luxels", atlas_luxels(arena, level),
              (size_t)KBSP_ATLAS_SIDE * KBSP_ATLAS_SIDE);
    return limits;
}
