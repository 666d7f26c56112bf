#include "compilers/tools/inspect/audit.h"

#include "base/text.h"
#include "compilers/core/geometry/sort.h"
#include "compilers/tools/inspect/load.h"
#include "contract/event.h"

enum {
    MOST_SPAWNS = 1024, /* more than any engine has entities for players */
    MOST_WORST_PLACES = 10,
    PLACE_SPACING = 384, /* nearer than this, two places are one to a mapper */
    LEAST_ROOM = 16,     /* a leaf narrower than this is no place to stand */
    EYE_HEIGHT = 22,
    STEP_HEIGHT = 40,
    MOST_STEPS_UP = 6,
};

typedef struct {
    Arena *arena;
    const Compiled *compiled;
    Loads *loads;
    json_t *notes;
} Auditor;

typedef struct {
    Vec3 position;
    bool found;
} Place;

static int32_t cluster_at(const Level *level, Vec3 point)
{
    return level->leaves.items[level_leaf_at(level, point)].cluster;
}

static json_t *with_load(json_t *row, Load load)
{
    json_t *cells = json_array();
    for (int i = 0; i < CELL_SIZE_COUNT; i++)
        json_array_append_new(cells, json_pack("{si so so so}", "size", CELL_SIZES[i], "faces",
                                               json_of_count(load.world[i].faces), "triangles",
                                               json_of_count(load.world[i].triangles), "batches",
                                               json_of_count(load.world[i].batches)));
    json_object_update_new(
        row, json_pack("{so so so so so so so? so}", "clusters", json_of_count(load.clusters),
                       "faces", json_of_count(load.world[0].faces), "triangles",
                       json_of_count(load.world[0].triangles), "batches",
                       json_of_count(load.world[0].batches), "models", json_of_count(load.models),
                       "model_triangles", json_of_count(load.model_triangles), "heaviest",
                       load.heaviest && *load.heaviest ? event_string(load.heaviest) : NULL,
                       "cells", cells));
    return row;
}

static bool is_spawn(const char *name)
{
    if (text_starts_any_case(name, "team_"))
        return text_ends_any_case(name, "spawn") || text_ends_any_case(name, "player");
    return text_starts_any_case(name, "info_player_") && !text_ends_any_case(name, "intermission");
}

static bool is_met_by_players(const char *name)
{
    return is_spawn(name) || text_starts_any_case(name, "item_")
           || text_starts_any_case(name, "weapon_") || text_starts_any_case(name, "ammo_");
}

static json_t *spawn_row(Auditor *auditor, size_t index)
{
    const Level *level = &auditor->compiled->level;
    const Entity *entity = &auditor->compiled->entities.items[index];
    Vec3 origin = {0};
    pairs_vector(&entity->pairs, "origin", &origin);
    int32_t cluster = cluster_at(level, origin);
    if (cluster == NO_CLUSTER) /* it may stand with its origin in the floor */
        cluster = cluster_at(level, vec3_add(origin, vec3(0, 0, EYE_HEIGHT)));
    if (cluster == NO_CLUSTER)
        json_array_append_new(
            auditor->notes,
            json_sprintf(
                "The spawn that is entity %zu lies in solid, from where the whole level is drawn.",
                index));
    return with_load(json_pack("{so so so so?}", "entity", json_of_count(index), "class",
                               event_string(entity_class(entity)), "position",
                               json_of_point(origin), "cluster",
                               cluster == NO_CLUSTER ? NULL : json_integer(cluster)),
                     loads_from(auditor->loads, cluster));
}

static json_t *spawns(Auditor *auditor)
{
    const EntityList *entities = &auditor->compiled->entities;
    json_t *rows = json_array();
    size_t count = 0;
    for (size_t i = 0; i < entities->count; i++)
        if (is_spawn(entity_class(&entities->items[i])) && count++ < MOST_SPAWNS)
            json_array_append_new(rows, spawn_row(auditor, i));
    if (count > MOST_SPAWNS)
        json_array_append_new(
            auditor->notes,
            json_sprintf("Only the first %d of %zu spawns are listed.", MOST_SPAWNS, count));
    return rows;
}

static bool is_solid_below(const Level *level, Vec3 point, double depth)
{
    return level_contents_at(level, vec3_sub(point, vec3(0, 0, depth))) & MASK_SOLID;
}

/* Tries a few points low in the leaf's box, which may reach outside the leaf or into detail. */
static Place find_place(const Level *level, const Leaf *leaf)
{
    static const double SHARES[] = {0.5, 0.25, 0.75};
    Vec3 size = box_size(leaf->bounds);
    for (int step = 0; step < MOST_STEPS_UP && step * STEP_HEIGHT < size.z; step++) {
        for (int i = 0; i < 9; i++) {
            Vec3 point = vec3_add(leaf->bounds.mins,
                                  vec3(size.x * SHARES[i % 3], size.y * SHARES[i / 3],
                                       step * STEP_HEIGHT + smaller(EYE_HEIGHT, size.z / 2)));
            point = vec3(floor(point.x), floor(point.y), floor(point.z));
            if (cluster_at(level, point) == leaf->cluster
                && !(level_contents_at(level, point) & MASK_PLAYER)
                && (is_solid_below(level, point, EYE_HEIGHT + 2)
                    || is_solid_below(level, point, EYE_HEIGHT + STEP_HEIGHT)))
                return (Place){point, true};
        }
    }
    return (Place){0};
}

/* For each cluster, a point just above a floor: the air over the roofs sees most, and nobody is
 * there. Floors of patches or models are not solid, so entities mark places too. */
static const Place *find_places(Arena *arena, const Compiled *compiled)
{
    const Level *level = &compiled->level;
    Place *places = NEW(arena, Place, level->cluster_count);
    for (size_t i = 0; i < compiled->entities.count; i++) {
        const Entity *entity = &compiled->entities.items[i];
        Vec3 origin;
        if (is_met_by_players(entity_class(entity))
            && pairs_vector(&entity->pairs, "origin", &origin)
            && cluster_at(level, origin) != NO_CLUSTER)
            places[cluster_at(level, origin)] = (Place){origin, true};
    }
    for (size_t i = 0; i < level->leaves.count; i++) {
        const Leaf *leaf = &level->leaves.items[i];
        Vec3 size = box_size(leaf->bounds);
        if (leaf->cluster != NO_CLUSTER && !places[leaf->cluster].found
            && smaller(size.x, size.y) >= LEAST_ROOM)
            places[leaf->cluster] = find_place(level, leaf);
    }
    return places;
}

/* Something that the mapper can find in the editor. */
static json_t *nearest_entity(const EntityList *entities, Vec3 point)
{
    const Entity *nearest = NULL;
    double least = INFINITY;
    for (size_t i = 0; i < entities->count; i++) {
        Vec3 origin;
        if (pairs_vector(&entities->items[i].pairs, "origin", &origin)
            && vec3_distance(origin, point) < least
            && !text_starts_any_case(entity_class(&entities->items[i]), "light")) {
            least = vec3_distance(origin, point);
            nearest = &entities->items[i];
        }
    }
    return nearest ? event_string(entity_class(nearest)) : json_null();
}

/* `ranks` holds triangles in its high half and a cluster in the low, in rising order. */
static json_t *worst_places(Auditor *auditor, const Place *places, const uint64_t *ranks,
                            size_t count)
{
    json_t *rows = json_array();
    Vec3 listed[MOST_WORST_PLACES];
    for (size_t found = 0; count-- && found < MOST_WORST_PLACES;) {
        int32_t cluster = (int32_t)(uint32_t)ranks[count];
        Vec3 position = places[cluster].position;
        size_t near = 0;
        while (near < found && vec3_distance(listed[near], position) >= PLACE_SPACING)
            near++;
        if (near < found)
            continue;
        listed[found++] = position;
        json_array_append_new(
            rows, with_load(json_pack("{so so si}", "position", json_of_point(position), "near",
                                      nearest_entity(&auditor->compiled->entities, position),
                                      "cluster", cluster),
                            loads_from(auditor->loads, cluster)));
    }
    return rows;
}

static void add_places(Auditor *auditor, json_t *document)
{
    const Compiled *compiled = auditor->compiled;
    const Place *places = find_places(auditor->arena, compiled);
    uint64_t *ranks = NEW(auditor->arena, uint64_t, compiled->visibility.cluster_count);
    size_t count = 0;
    for (uint32_t cluster = 0; cluster < compiled->visibility.cluster_count; cluster++)
        if (places[cluster].found)
            ranks[count++] =
                (uint64_t)loads_triangles_from(auditor->loads, (int32_t)cluster) << 32 | cluster;
    sort_keys(auditor->arena, ranks, count);
    json_object_set_new(document, "triangles_in_sight",
                        !count ? json_null()
                               : json_pack("{so so so}", "median",
                                           json_of_count(ranks[count / 2] >> 32), "ninth_decile",
                                           json_of_count(ranks[count * 9 / 10] >> 32), "worst",
                                           json_of_count(ranks[count - 1] >> 32)));
    json_object_set_new(document, "worst", worst_places(auditor, places, ranks, count));
}

json_t *audit_document(Arena *arena, const Compiled *compiled)
{
    Auditor auditor = {arena, compiled, loads_prepare(arena, compiled), json_array()};
    bool has_visibility = compiled->visibility.cluster_count > 0;
    if (!has_visibility)
        json_array_append_new(auditor.notes,
                              json_string("The level has no visibility, so all of it is drawn from "
                                          "everywhere. Seal it, and run kiln umbra."));
    json_t *document =
        json_pack("{si sb so so}", "version", 1, "visibility", has_visibility, "level",
                  with_load(json_object(), loads_from(auditor.loads, NO_CLUSTER)), "spawns",
                  spawns(&auditor));
    add_places(&auditor, document);
    json_object_set_new(document, "notes", auditor.notes);
    return document;
}

static json_int_t member(const json_t *object, const char *name)
{
    return json_integer_value(json_object_get(object, name));
}

static void flatten_row(json_t *row)
{
    const json_t *cells = json_object_get(row, "cells"),
                 *position = json_object_get(row, "position");
    for (size_t i = 1; i < json_array_size(cells); i++) {
        const json_t *cell = json_array_get(cells, i);
        char name[32];
        snprintf(name, sizeof name, "cells of %lld", member(cell, "size"));
        json_object_set_new(row, name,
                            json_sprintf("%lld/%lld/%lld", member(cell, "faces"),
                                         member(cell, "triangles"), member(cell, "batches")));
    }
    json_object_del(row, "cells");
    if (position) /* as a console's setpos takes it */
        json_object_set_new(row, "position",
                            json_sprintf("%.0f %.0f %.0f",
                                         json_number_value(json_array_get(position, 0)),
                                         json_number_value(json_array_get(position, 1)),
                                         json_number_value(json_array_get(position, 2))));
}

static json_t *flat_rows(json_t *rows)
{
    for (size_t i = 0; i < json_array_size(rows); i++)
        flatten_row(json_array_get(rows, i));
    return rows;
}

json_t *audit_for_people(json_t *document)
{
    flatten_row(json_object_get(document, "level"));
    json_t *text =
        json_pack("{sO sO sO sO ss}", "whole level", json_object_get(document, "level"),
                  "from each spawn", flat_rows(json_object_get(document, "spawns")),
                  "triangles in sight of a place", json_object_get(document, "triangles_in_sight"),
                  "worst places", flat_rows(json_object_get(document, "worst")), "cells",
                  "faces/triangles/batches, where a renderer draws each cell's batches whole");
    json_t *notes = json_object_get(document, "notes");
    for (size_t i = 0; i < json_array_size(notes); i++) {
        char name[32];
        snprintf(name, sizeof name, "note %zu", i + 1);
        json_object_set(text, name, json_array_get(notes, i));
    }
    json_decref(document);
    return text;
}
