#include "compilers/tools/inspect/topics.h"

#include "base/text.h"
#include "compilers/core/geometry/bits.h"
#include "compilers/formats/level_file.h"
#include "compilers/formats/quake/quake_bsp.h"
#include "compilers/tools/inspect/limits.h"
#include "compilers/tools/inspect/worldspawn.h"
#include "contract/event.h"

static json_t *lump_bytes(Arena *arena, const LevelFile *file)
{
    json_t *lumps = json_object();
    const char *name;
    for (unsigned lump = 0; (name = level_lump_name(file->format, lump)); lump++)
        json_object_set_new(lumps, name, json_of_count(file->lumps[lump].size));
    for (const Extension *at = file->extensions; at < file->extensions + file->extension_count;
         at++) {
        name = arena_printf(arena, "BSPX %.*s", EXTENSION_NAME_BYTES, at->name);
        json_object_set_new(lumps, text_as_utf8(arena, name), json_of_count(at->data.size));
    }
    return lumps;
}

/* Unlike clusters, leaves are the same whoever worked out the visibility. */
static json_t *visible_leaf_pairs(Arena *arena, const Compiled *compiled)
{
    const uint32_t *leaves = cluster_leaf_counts(arena, &compiled->level);
    size_t pairs = 0;
    for (size_t i = 0; i < compiled->visibility.cluster_count; i++)
        pairs += leaves[i] * cluster_leaves_seen(&compiled->visibility, leaves, i);
    return compiled->visibility.cluster_count ? json_of_count(pairs) : json_null();
}

static json_t *info(Arena *arena, const Compiled *compiled)
{
    const LevelFile *file = &compiled->file;
    Box bounds = compiled->level.models.items[0].bounds;
    bool is_lit = compiled_lump(compiled, "lighting").size || compiled->level.drawings.page_count;
    return json_pack("{ss ss so* s[oo] sb sb sb so so so}", "format",
                     text_lower(arena, file->format->name), "target",
                     target_of_format(file->format)->name, "revision",
                     level_codec(file->format)->lump_tag ? json_of_count(file->revision) : NULL,
                     "bounds", json_of_point(bounds.mins), json_of_point(bounds.maxs), "visibility",
                     compiled->visibility.cluster_count > 0, "acoustics",
                     compiled_lump(compiled, "acoustics").size > 0, "lighting", is_lit,
                     "visible_leaf_pairs", visible_leaf_pairs(arena, compiled), "counts",
                     compiled_counts(compiled), "lump_bytes", lump_bytes(arena, file));
}

/* A patch counts as the net of its control points. */
static double drawing_area(const Drawings *drawings, const Drawing *drawing, Winding points)
{
    double area = 0;
    const uint32_t *corner = drawings->indices.items + drawing->indices.first;
    for (uint32_t i = 0; i < drawing->indices.count; i += 3)
        area +=
            winding_area((Winding){(Vec3[]){points.points[corner[i]], points.points[corner[i + 1]],
                                            points.points[corner[i + 2]]},
                                   3});
    size_t width = drawing->patch_size[0], height = drawing->patch_size[1];
    for (size_t i = 0; drawing->kind == DRAWING_PATCH && i < width * (height - 1); i++) {
        const Vec3 *at = points.points + i;
        if (i % width + 1 < width)
            area += winding_area((Winding){(Vec3[]){at[0], at[1], at[width + 1], at[width]}, 4});
    }
    return area;
}

static json_t *face_row(Arena *arena, const Level *level, size_t index)
{
    static const char *const KINDS[] = {"none", "planar", "patch", "mesh", "flare"};
    const Face *face = &level->faces.items[index];
    const Drawing *drawing = level->drawings.of_face ? &level->drawings.of_face[index] : NULL;
    Winding points = face_points(arena, level, index);
    json_t *corners = json_array();
    for (uint32_t i = 0; i < points.count; i++)
        json_array_append_new(corners, json_of_point(points.points[i]));
    return json_pack(
        "{so ss so so so so sf so}", "face", json_of_count(index), "kind",
        KINDS[drawing ? drawing->kind : DRAWING_PLANAR], "material",
        event_string(face_material(level, index)->name), "flags",
        json_of_count(level->mappings.items[face->mapping].flags), "section",
        json_of_count(face->section), "triangles", json_of_count(face_triangle_count(level, index)),
        "area", drawing ? drawing_area(&level->drawings, drawing, points) : winding_area(points),
        "corners", corners);
}

static json_t *faces(Arena *arena, const Compiled *compiled)
{
    json_t *rows = json_array();
    for (size_t i = 0; i < compiled->level.faces.count; i++)
        json_array_append_new(rows, face_row(arena, &compiled->level, i));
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

json_t *entities_document(const EntityList *entities)
{
    json_t *rows = json_array();
    for (size_t i = 0; i < entities->count; i++) {
        const Entity *entity = &entities->items[i];
        json_array_append_new(rows, json_pack("{so so so so}", "entity", json_of_count(i), "class",
                                              event_string(entity_class(entity)), "connections",
                                              array_of(&entity->connections), "keys",
                                              array_of(&entity->pairs)));
    }
    return rows;
}

static json_t *entities(Arena *arena, const Compiled *compiled)
{
    (void)arena;
    return entities_document(&compiled->entities);
}

static json_t *classes(Arena *arena, const Compiled *compiled)
{
    (void)arena;
    return class_counts(&compiled->entities);
}

static json_t *textures(Arena *arena, const Compiled *compiled)
{
    const Level *level = &compiled->level;
    size_t *uses = NEW(arena, size_t, level->materials.count);
    for (size_t i = 0; i < level->faces.count; i++)
        uses[face_material(level, i) - level->materials.items]++;
    json_t *rows = json_array();
    for (size_t i = 0; i < level->materials.count; i++) {
        const Material *material = &level->materials.items[i];
        json_t *row = json_pack("{so so}", "name", event_string(material->name), "faces",
                                json_of_count(uses[i]));
        if (compiled->file.format->has_surfaces)
            json_object_update_new(row, json_pack("{so so}", "flags",
                                                  json_of_count(material->shader_flags), "contents",
                                                  json_of_count(material->shader_contents)));
        else
            json_object_update_new(row,
                                   json_pack("{so so sb}", "width", json_of_count(material->width),
                                             "height", json_of_count(material->height), "embedded",
                                             material->miptex.size > QUAKE_MIPTEX_HEADER_BYTES));
        json_array_append_new(rows, row);
    }
    return rows;
}

static json_t *count_row(const Visibility *visibility, const uint64_t *table, size_t cluster)
{
    return json_of_count(
        bits_count(table + cluster * visibility->row_words, visibility->row_words));
}

static json_t *clusters(Arena *arena, const Compiled *compiled)
{
    const Level *level = &compiled->level;
    const Visibility *visibility = &compiled->visibility;
    const uint32_t *leaves = cluster_leaf_counts(arena, level);
    size_t *drawn = NEW(arena, size_t, level->cluster_count);
    for (size_t i = 0; i < level->leaves.count; i++)
        if (level->leaves.items[i].cluster != NO_CLUSTER)
            drawn[level->leaves.items[i].cluster] += level->leaves.items[i].faces.count;
    bool sees = visibility->cluster_count > 0,
         hears = sees && compiled->file.format->has_audible_sets;
    json_t *rows = json_array();
    for (size_t i = 0; i < level->cluster_count; i++)
        json_array_append_new(
            rows,
            json_pack("{so so so so? so? so?}", "cluster", json_of_count(i), "leaves",
                      json_of_count(leaves[i]), "faces", json_of_count(drawn[i]), "sees",
                      sees ? count_row(visibility, visibility->visible, i) : NULL, "sees_leaves",
                      sees ? json_of_count(cluster_leaves_seen(visibility, leaves, i)) : NULL,
                      "hears", hears ? count_row(visibility, visibility->audible, i) : NULL));
    return rows;
}

static json_t *styles_of(const Face *face)
{
    json_t *styles = json_array();
    for (size_t i = 0; i < MOST_STYLES && face->styles[i] != NO_STYLE; i++)
        json_array_append_new(styles, json_integer(face->styles[i]));
    return styles;
}

static json_t *lightmaps(Arena *arena, const Compiled *compiled)
{
    (void)arena;
    const Level *level = &compiled->level;
    json_t *rows = json_array();
    for (size_t i = 0; i < level->faces.count; i++) {
        const Face *face = &level->faces.items[i];
        const Drawing *drawing = level->drawings.of_face ? &level->drawings.of_face[i] : NULL;
        if (drawing ? drawing->pages[0] < 0 : !face->lightmap_size[0])
            continue;
        const uint32_t *size = drawing ? drawing->page_size : face->lightmap_size;
        json_array_append_new(
            rows, json_pack("{so so so si so*}", "face", json_of_count(i), "width",
                            json_of_count(size[0]), "height", json_of_count(size[1]),
                            drawing ? "page" : "offset",
                            drawing ? drawing->pages[0] : face->lightmap_offset, "styles",
                            compiled->file.format->has_light_styles ? styles_of(face) : NULL));
    }
    return rows;
}

const LevelTopic *topic_named(const char *name)
{
    static const LevelTopic TOPICS[] = {
        {"info", info},         {"faces", faces},         {"entities", entities},
        {"classes", classes},   {"textures", textures},   {"worldspawn", worldspawn_document},
        {"clusters", clusters}, {"lightmaps", lightmaps}, {"limits", limits_document, limits_chart},
    };
    for (size_t i = 0; i < COUNT_OF(TOPICS); i++)
        if (text_equal(TOPICS[i].name, name))
            return &TOPICS[i];
    return NULL;
}
