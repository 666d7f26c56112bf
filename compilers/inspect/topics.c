#include "compilers/inspect/topics.h"

#include "base/event.h"
#include "base/text.h"

static json_t *info(Arena *arena, const Compiled *compiled)
{
    (void)arena;
    const Bytes *held = compiled->kbsp.lumps;
    json_t *lumps = json_object();
    for (Lump lump = 0; lump < LUMP_COUNT; lump++)
        json_object_set_new(lumps, level_lump_name(FORMAT_KBSP, lump),
                            json_integer((json_int_t)held[lump].size));
    return json_pack("{ss sI sb sb sb so so}", "format", "kbsp", "revision",
                     (json_int_t)compiled->kbsp.revision, "visibility",
                     held[LUMP_VISIBILITY].size > 0, "acoustics", held[LUMP_ACOUSTICS].size > 0,
                     "lighting", held[LUMP_LIGHTING].size > 0, "counts", compiled_counts(compiled),
                     "lump_bytes", lumps);
}

static json_t *corners_of(const Level *level, const Face *face)
{
    json_t *corners = json_array();
    for (uint32_t i = 0; i < face->corners.count; i++) {
        Vec3 point = level->vertices.items[level->corners.items[face->corners.first + i]];
        json_array_append_new(corners, json_pack("[fff]", point.x, point.y, point.z));
    }
    return corners;
}

static json_t *faces(Arena *arena, const Compiled *compiled)
{
    const Level *level = &compiled->level;
    json_t *rows = json_array();
    for (size_t i = 0; i < level->faces.count; i++) {
        const Face *face = &level->faces.items[i];
        const Mapping *mapping = &level->mappings.items[face->mapping];
        double area = winding_area(level_face_winding(arena, level, face));
        json_array_append_new(
            rows, json_pack("{sI so sI sI sf so}", "face", (json_int_t)i, "material",
                            event_string(level->materials.items[mapping->material].name), "flags",
                            (json_int_t)mapping->flags, "section", (json_int_t)face->section,
                            "area", area, "corners", corners_of(level, face)));
    }
    return rows;
}

/* As [key, value] arrays, since keys may repeat. */
static json_t *array_of(const PairList *pairs)
{
    json_t *array = json_array();
    for (size_t i = 0; i < pairs->count; i++)
        json_array_append_new(array, json_pack("[oo]", event_string(pairs->items[i].key),
                                               event_string(pairs->items[i].value)));
    return array;
}

static json_t *entities(Arena *arena, const Compiled *compiled)
{
    (void)arena;
    json_t *rows = json_array();
    for (size_t i = 0; i < compiled->entities.count; i++) {
        const Entity *entity = &compiled->entities.items[i];
        json_array_append_new(rows, json_pack("{sI so so so}", "entity", (json_int_t)i, "class",
                                              event_string(entity_class(entity)), "keys",
                                              array_of(&entity->pairs), "connections",
                                              array_of(&entity->connections)));
    }
    return rows;
}

static json_t *textures(Arena *arena, const Compiled *compiled)
{
    const Level *level = &compiled->level;
    json_int_t *uses = NEW(arena, json_int_t, level->materials.count);
    for (size_t i = 0; i < level->faces.count; i++)
        uses[level->mappings.items[level->faces.items[i].mapping].material]++;
    json_t *rows = json_array();
    for (size_t i = 0; i < level->materials.count; i++) {
        const Material *material = &level->materials.items[i];
        json_array_append_new(rows, json_pack("{so sI sI sI}", "name", event_string(material->name),
                                              "width", (json_int_t)material->width, "height",
                                              (json_int_t)material->height, "faces", uses[i]));
    }
    return rows;
}

static json_t *worldspawn(Arena *arena, const Compiled *compiled)
{
    json_t *keys = json_object();
    const PairList *pairs = compiled->entities.count ? &compiled->entities.items[0].pairs : NULL;
    for (size_t i = 0; pairs && i < pairs->count; i++)
        json_object_set_new(keys, text_as_utf8(arena, pairs->items[i].key),
                            event_string(pairs_get(pairs, pairs->items[i].key)));
    return keys;
}

static json_t *count_row(const Visibility *visibility, const uint64_t *table, size_t cluster)
{
    json_int_t count = 0;
    for (size_t i = 0; i < visibility->row_words; i++)
        count += __builtin_popcountll(table[cluster * visibility->row_words + i]);
    return visibility->cluster_count ? json_integer(count) : json_null();
}

static json_t *clusters(Arena *arena, const Compiled *compiled)
{
    const Level *level = &compiled->level;
    const Visibility *visibility = &compiled->visibility;
    json_int_t *leaves = NEW(arena, json_int_t, level->cluster_count);
    json_int_t *drawn = NEW(arena, json_int_t, level->cluster_count);
    for (size_t i = 0; i < level->leaves.count; i++) {
        const Leaf *leaf = &level->leaves.items[i];
        if (leaf->cluster != NO_CLUSTER) {
            leaves[leaf->cluster]++;
            drawn[leaf->cluster] += leaf->faces.count;
        }
    }
    json_t *rows = json_array();
    for (size_t i = 0; i < level->cluster_count; i++)
        json_array_append_new(rows,
                              json_pack("{sI sI sI so so}", "cluster", (json_int_t)i, "leaves",
                                        leaves[i], "faces", drawn[i], "sees",
                                        count_row(visibility, visibility->visible, i), "hears",
                                        count_row(visibility, visibility->audible, i)));
    return rows;
}

static json_t *lightmaps(Arena *arena, const Compiled *compiled)
{
    (void)arena;
    json_t *rows = json_array();
    for (size_t i = 0; i < compiled->level.faces.count; i++) {
        const Face *face = &compiled->level.faces.items[i];
        if (face->lightmap_size[0])
            json_array_append_new(rows, json_pack("{sI sI sI si}", "face", (json_int_t)i, "width",
                                                  (json_int_t)face->lightmap_size[0], "height",
                                                  (json_int_t)face->lightmap_size[1], "offset",
                                                  face->lightmap_offset));
    }
    return rows;
}

Topic *topic_named(const char *name)
{
    static const struct {
        const char *name;
        Topic *describe;
    } TOPICS[] = {{"info", info},           {"faces", faces},           {"entities", entities},
                  {"textures", textures},   {"worldspawn", worldspawn}, {"clusters", clusters},
                  {"lightmaps", lightmaps}, {"limits", compiled_limits}};
    for (size_t i = 0; i < COUNT_OF(TOPICS); i++)
        if (text_equal(TOPICS[i].name, name))
            return TOPICS[i].describe;
    return NULL;
}
