#include "compilers/tools/inspect/limits.h"

#include "compilers/formats/kerosene/kbsp.h"
#include "compilers/formats/quake/quake_limits.h"
#include "compilers/formats/quake3/ibsp_limits.h"

enum { BAR_COLUMNS = 20 };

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

static LimitList kerosene_limits(Arena *arena, const Compiled *compiled)
{
    const Level *level = &compiled->level;
    size_t leaf_faces = 0, leaf_brushes = 0;
    for (size_t i = 0; i < level->leaves.count; i++) {
        leaf_faces = greater(leaf_faces, level->leaves.items[i].faces.count);
        leaf_brushes = greater(leaf_brushes, level->leaves.items[i].brushes.count);
    }
    Limit limits[] = {
        {"coordinate", farthest_coordinate(level), KEROSENE_MOST_COORDINATE},
        {"clusters", level->cluster_count, KBSP_MOST_CLUSTERS},
        {"faces in a leaf", leaf_faces, KBSP_MOST_IN_LEAF},
        {"brushes in a leaf", leaf_brushes, KBSP_MOST_IN_LEAF},
        {"sections", level->sections.count, KBSP_MOST_SECTIONS},
        {"cubemap probes", count_classes(&compiled->entities, "env_cubemap"), KBSP_MOST_PROBES},
        {"atlas luxels", atlas_luxels(arena, level), (size_t)KBSP_ATLAS_SIDE * KBSP_ATLAS_SIDE},
    };
    return (LimitList){arena_copy(arena, limits, COUNT_OF(limits), sizeof *limits),
                       COUNT_OF(limits)};
}

static LimitList limits_of(Arena *arena, const Compiled *compiled)
{
    switch (compiled->family) {
    case FAMILY_QUAKE:
        return quake_limits(arena, &compiled->file, &compiled->level);
    case FAMILY_QUAKE3:
        return ibsp_limits(arena, &compiled->file, &compiled->level);
    default:
        return kerosene_limits(arena, compiled);
    }
}

json_t *limits_document(Arena *arena, const Compiled *compiled)
{
    LimitList limits = limits_of(arena, compiled);
    json_t *rows = json_array();
    for (size_t i = 0; i < limits.count; i++) {
        const Limit *limit = &limits.items[i];
        char *name = arena_printf(arena, "%s", limit->name);
        for (char *space; (space = strchr(name, ' '));)
            *space = '_';
        json_array_append_new(
            rows, json_pack("{ss so so so?}", "name", name, "used", json_of_count(limit->used),
                            "most", json_of_count(limit->most), "original",
                            limit->original ? json_of_count(limit->original) : NULL));
    }
    return rows;
}

/* Nothing where the only limit is the width of a field. */
static json_t *bar_of(double used, double most)
{
    if (most == 0 || most >= INT32_MAX)
        return json_null();
    char bar[BAR_COLUMNS + 1] = "";
    for (int i = 0; i < BAR_COLUMNS; i++)
        bar[i] = i + 0.5 < used / most * BAR_COLUMNS ? '#' : '.';
    return json_sprintf("%s %3.0f%%%s", bar, floor(100 * used / most), used > most ? " OVER" : "");
}

json_t *limits_chart(json_t *document)
{
    json_t *chart = json_array();
    for (size_t i = 0; i < json_array_size(document); i++) {
        json_t *row = json_array_get(document, i), *used = json_object_get(row, "used");
        json_t *most = json_object_get(row, "most"), *original = json_object_get(row, "original");
        json_array_append_new(
            chart, json_pack("{sO sO sO? so sO so}", "name", json_object_get(row, "name"), "used",
                             used, "most", json_integer_value(most) < INT32_MAX ? most : NULL,
                             "share", bar_of(json_number_value(used), json_number_value(most)),
                             "original", original, "share of original",
                             bar_of(json_number_value(used), json_number_value(original))));
    }
    json_decref(document);
    return chart;
}
