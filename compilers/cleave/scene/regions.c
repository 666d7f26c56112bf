/* Quake's mappers mark the part of a map to compile with a brush. Unlike a cordon it cuts nothing:
 * a brush that touches it stays whole, and so does every model. */
#include "compilers/cleave/scene/scene_parts.h"
#include "compilers/input/dialects/keys.h"

typedef struct {
    MapBrush brush; /* of the region */
    Box kept;       /* empty without one */
    LIST(Box) cleared;
} Regions;

static RegionKind kind_of(const Scene *scene, const MapBrush *brush)
{
    RegionKind kind = REGION_NONE;
    for (size_t i = 0; i < brush->sides.count; i++) {
        const char *name = scene->source->map.textures.items[brush->sides.items[i].paint.texture];
        RegionKind own = texture_region(scene->dialect, name);
        if (own == REGION_NONE || (i && own != kind))
            return REGION_NONE;
        kind = own;
    }
    return kind;
}

/* An antiregion stays, as the solid that hides and seals what lies in it. */
static void take_markers(Scene *scene, MapEntity *entity, Regions *regions)
{
    size_t kept = 0;
    for (size_t i = 0; i < entity->brushes.count; i++) {
        MapBrush brush = entity->brushes.items[i];
        RegionKind kind = kind_of(scene, &brush);
        Box bounds = kind == REGION_NONE ? box_empty() : shapes_bounds(scene, &brush);
        if (kind == REGION_CLEARED)
            LIST_PUSH(scene->arena, &regions->cleared, bounds);
        if (kind != REGION_KEPT || box_is_empty(bounds)) {
            entity->brushes.items[kept++] = brush;
        } else if (box_is_empty(regions->kept)) {
            regions->brush = brush;
            regions->kept = bounds;
        } else {
            findings_add(&scene->source->findings, TOPIC_INVALID_SOLID,
                         (Where){brush.place, .hint = "Delete one of them."},
                         "this is a second region brush, and a map may have only one");
        }
    }
    entity->brushes.count = kept;
}

static bool excludes_point(const Regions *regions, const MapEntity *entity)
{
    Vec3 origin;
    if (map_entity_has_geometry(entity)
        || !key_read_vector(keys_of(&entity->keys), KEY_ORIGIN, &origin))
        return false;
    for (size_t i = 0; i < regions->cleared.count; i++)
        if (box_holds(regions->cleared.items[i], origin))
            return true;
    return !box_is_empty(regions->kept) && !box_holds(regions->kept, origin);
}

static void drop_far_brushes(const Scene *scene, MapEntity *entity, Box region)
{
    size_t kept = 0;
    for (size_t i = 0; i < entity->brushes.count; i++)
        if (box_overlaps(shapes_bounds(scene, &entity->brushes.items[i]), region))
            entity->brushes.items[kept++] = entity->brushes.items[i];
    entity->brushes.count = kept;
}

static MapBrush wall_like(Arena *arena, const MapBrush *region, Box box)
{
    MapBrush wall = {region->place};
    for (int i = 0; i < 6; i++) {
        MapSide side = region->sides.items[0];
        side.points[0] = side.points[1] = side.points[2] = i % 2 ? box.maxs : box.mins;
        side.points[0].at[(i / 2 + 2 - i % 2) % 3] += 1;
        side.points[2].at[(i / 2 + 1 + i % 2) % 3] += 1;
        paint_default_axes(side.paint.axes, box_side(box, i).normal, 1);
        LIST_PUSH(arena, &wall.sides, side);
    }
    return wall;
}

void regions_apply(Scene *scene)
{
    Map *map = &scene->source->map;
    bool has_markers = false;
    for (size_t i = 0; i < map->textures.count; i++)
        has_markers |= texture_region(scene->dialect, map->textures.items[i]) != REGION_NONE;
    if (!has_markers)
        return;
    Regions regions = {.kept = box_empty()};
    MapEntityList *entities = &map->entities;
    for (size_t i = 0; i < entities->count; i++)
        take_markers(scene, &entities->items[i], &regions);
    if (scene->job->options->no_cordon)
        regions.kept = box_empty();
    size_t kept = 1;
    for (size_t i = 1; i < entities->count; i++)
        if (!excludes_point(&regions, &entities->items[i]))
            entities->items[kept++] = entities->items[i];
    job_log(scene->job, "regions leave out %zu point entities", entities->count - kept);
    entities->count = kept;
    if (box_is_empty(regions.kept))
        return;
    for (size_t i = 0; i < entities->count; i++)
        if (i == 0 || class_joins_world(entity_class(&entities->items[i].keys)))
            drop_far_brushes(scene, &entities->items[i], regions.kept);
    for (int side = 0; side < 6; side++)
        LIST_PUSH(scene->arena, &entities->items[0].brushes,
                  wall_like(scene->arena, &regions.brush, cordon_wall(regions.kept, side)));
}
