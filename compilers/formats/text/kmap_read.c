#include "base/text.h"
#include "compilers/core/geometry/winding.h"
#include "compilers/formats/kerosene/kbsp.h"
#include "compilers/formats/text/kmap_reader.h"

static const double DEFAULT_SCALE = 0.25;

static bool is_named(const Block *block, const char *name)
{
    return text_equal(block->name, name);
}

static uint32_t whole_number(const Block *block, const char *key)
{
    const Pair *pair = kmap_pair(block, key);
    double number;
    return pair && text_numbers(pair->value, &number, 1) == 1 && number >= 0 && number <= UINT32_MAX
               ? (uint32_t)number
               : 0;
}

static int64_t read_id(KmapReader *reader, const Block *block)
{
    uint32_t id = whole_number(block, "id"), unused;
    if (!id || reader->is_vmf) /* Hammer numbers each kind of thing apart */
        return id ? (int64_t)id : NO_ID;
    if (index_table_get(&reader->ids, id, &unused))
        findings_add(reader->findings, TOPIC_REPEATED_ID,
                     (Where){{reader->file, block->offset, NO_ID, NO_ID}},
                     "the id %u is used twice", id);
    else
        index_table_add(&reader->ids, id, 0);
    return id;
}

static const char *value_any_case(const Block *block, const char *key)
{
    for (size_t i = 0; i < block->pairs.count; i++)
        if (text_equal_any_case(block->pairs.items[i].key, key))
            return block->pairs.items[i].value;
    return "";
}

static WalkRule read_walk_rule(KmapReader *reader, const Block *block)
{
    const Pair *pair = kmap_pair(block, "walkmap");
    for (WalkRule rule = 0; pair && rule <= WALK_ALWAYS; rule++)
        if (text_equal_any_case(text_trimmed(reader->map->arena, pair->value),
                                walk_rule_name(rule)))
            return rule;
    return WALK_ALLOW;
}

static Paint read_paint(KmapReader *reader, Place place, const Block *block, Vec3 normal)
{
    const Pair *pair = kmap_pair(block, "material");
    const char *material = pair ? pair->value : "dev/grid";
    Paint paint = {.texture = map_texture(reader->map, material, strlen(material)),
                   .luxel_size = DEFAULT_LUXEL_SIZE,
                   .smoothing_groups = whole_number(block, "smoothing_groups"),
                   .flags = whole_number(block, "_flags"),
                   .contents = whole_number(block, "_contents"),
                   .walk = read_walk_rule(reader, block)};
    paint_default_axes(paint.axes, normal, DEFAULT_SCALE);
    for (int row = 0; row < 2; row++) {
        double values[5] = {[4] = DEFAULT_SCALE};
        pair = kmap_pair(block, row ? "vaxis" : "uaxis");
        if (pair && *pair->value && kmap_scan(reader, place, pair, "[nnnn]?n", values))
            paint.axes[row] =
                (TextureAxis){vec3(values[0], values[1], values[2]), values[3], values[4]};
    }
    pair = kmap_pair(block, "lightmapscale");
    if (pair)
        kmap_scan(reader, place, pair, "?n", &paint.luxel_size);
    return paint;
}

static bool read_side(KmapReader *reader, const Block *block, MapBrush *brush)
{
    const Pair *pair = kmap_pair(block, "plane");
    double values[9];
    if (!pair)
        findings_add(reader->findings, TOPIC_INVALID_SOLID,
                     (Where){place_at(brush->place, block->offset)}, "this side has no plane");
    if (!pair || !kmap_scan(reader, brush->place, pair, "(nnn)(nnn)(nnn)", values))
        return false;
    MapSide side = {.offset = pair->offset};
    for (int i = 0; i < 9; i++)
        side.points[i / 3].at[i % 3] = values[i];
    Plane plane;
    map_side_plane(&side, &plane);
    side.paint = read_paint(reader, brush->place, block, plane.normal);
    LIST_PUSH(reader->map->arena, &brush->sides, side);
    return true;
}

static uint32_t read_section(KmapReader *reader, Place place, const Block *block)
{
    const Block *editor = reader->streamed.count ? block_child(block, "editor") : NULL;
    uint32_t section = 0, found;
    for (size_t i = 0; editor && i < editor->pairs.count; i++) {
        const Pair *pair = &editor->pairs.items[i];
        double id;
        if (!text_equal(pair->key, "visgroupid") || text_numbers(pair->value, &id, 1) != 1
            || !index_table_get(&reader->streamed, (uint64_t)clamp(id, 0, UINT32_MAX), &found))
            continue;
        if (section && found != section)
            findings_add(reader->findings, TOPIC_SEVERAL_SECTIONS,
                         (Where){place_at(place, pair->offset)},
                         "this is in two streamed visgroups, and goes with \"%.60s\"",
                         reader->map->sections.items[section]);
        section = section ? section : found;
    }
    const char *name = value_any_case(block, "section");
    name = *name ? text_trimmed(reader->map->arena, name) : name;
    /* Past the limit one name stands for all the rest, and the writer refuses the count. */
    if (reader->map->sections.count > KBSP_MOST_SECTIONS)
        return (uint32_t)reader->map->sections.count - 1;
    return section || !*name ? section : map_section(reader->map, name);
}

static void read_solid(KmapReader *reader, const Block *block, MapEntity *entity)
{
    const char *detail = value_any_case(block, "detail");
    MapBrush brush = {
        .place = {reader->file, block->offset, entity->place.entity, read_id(reader, block)},
        .detail =
            text_equal(detail, "1") || text_equal(detail, "true") || text_equal(detail, "yes")};
    brush.section = read_section(reader, brush.place, block);
    for (const Block *child = block->first_child; child; child = child->next)
        brush.sides.capacity += is_named(child, "side");
    brush.sides.items = arena_take(reader->map->arena, brush.sides.capacity, sizeof(MapSide));
    bool whole = true;
    for (const Block *child = block->first_child; child; child = child->next)
        if (is_named(child, "side"))
            whole = read_side(reader, child, &brush) && whole;
    if (whole && !(reader->is_vmf && vmf_read_displacements(reader, block, &brush, entity)))
        LIST_PUSH(reader->map->arena, &entity->brushes, brush);
}

static bool read_face(KmapReader *reader, const Block *block, MapMesh *mesh)
{
    Arena *arena = reader->map->arena;
    const Pair *pair = kmap_pair(block, "v");
    MapFace face = {.offset = pair ? pair->offset : block->offset};
    int most = pair ? (int)strlen(pair->value) / 2 + 1 : 0;
    double *indices = NEW(arena, double, (size_t)most);
    int count = pair ? text_numbers(pair->value, indices, most) : 0;
    Vec3 *points = NEW(arena, Vec3, count > 0 ? (size_t)count : 0);
    for (int i = 0; i < count; i++) {
        if (indices[i] < 0 || indices[i] >= (double)mesh->vertices.count
            || indices[i] != floor(indices[i]))
            break;
        LIST_PUSH(arena, &face.corners, (uint32_t)indices[i]);
        points[i] = mesh->vertices.items[(uint32_t)indices[i]];
    }
    if (count < 3 || face.corners.count != (size_t)count) {
        findings_add(reader->findings, TOPIC_INVALID_MESH,
                     (Where){place_at(mesh->place, face.offset)},
                     "a face needs three or more whole indices below %zu, the mesh's vertex count",
                     mesh->vertices.count);
        return false;
    }
    Vec3 normal = vec3_unit(winding_area_vector((Winding){points, (uint32_t)count}));
    face.paint = read_paint(reader, mesh->place, block, normal);
    LIST_PUSH(arena, &mesh->faces, face);
    return true;
}

static void read_mesh(KmapReader *reader, const Block *block, MapEntity *entity)
{
    MapMesh mesh = {
        .place = {reader->file, block->offset, entity->place.entity, read_id(reader, block)}};
    mesh.section = read_section(reader, mesh.place, block);
    const Block *vertices = block_child(block, "vertices");
    bool whole = true;
    for (size_t i = 0; vertices && i < vertices->pairs.count; i++) {
        const Pair *pair = &vertices->pairs.items[i];
        Vec3 vertex = {0};
        if (!text_equal(pair->key, "v"))
            continue;
        if (text_numbers(pair->value, vertex.at, 3) != 3)
            whole = kmap_scan(reader, mesh.place, pair, "nnn", vertex.at) && whole;
        LIST_PUSH(reader->map->arena, &mesh.vertices, vertex);
    }
    for (const Block *child = block->first_child; child; child = child->next)
        if (is_named(child, "face"))
            whole = read_face(reader, child, &mesh) && whole;
    if (whole && !mesh.faces.count)
        findings_add(reader->findings, TOPIC_INVALID_MESH, (Where){mesh.place},
                     "this mesh has no faces");
    else if (whole)
        map_add_mesh(reader->map, entity, mesh);
}

/* Hammer leaves what it hides out of a compile; Kerosene compiles it. */
static bool is_hidden(const KmapReader *reader, const Block *block)
{
    const Block *editor = reader->is_vmf ? block_child(block, "editor") : NULL;
    return editor && !pairs_switch(&editor->pairs, "visgroupshown", true);
}

static MapEntity read_entity(KmapReader *reader, const Block *block)
{
    MapEntity entity = {.keys.pairs = block->pairs,
                        .place = {reader->file, block->offset, read_id(reader, block), NO_ID}};
    pairs_remove(&entity.keys.pairs, "id");
    entity.keys.connections =
        kmap_read_connections(reader, entity.place, block_child(block, "connections"));
    for (const Block *child = block->first_child; child; child = child->next) {
        if (is_named(child, "solid") && !is_hidden(reader, child))
            read_solid(reader, child, &entity);
        else if (is_named(child, "mesh"))
            read_mesh(reader, child, &entity);
    }
    return entity;
}

static void read_visgroups(KmapReader *reader, const Block *parent)
{
    Map *map = reader->map;
    for (const Block *group = parent ? parent->first_child : NULL; group; group = group->next) {
        if (!is_named(group, "visgroup"))
            continue;
        const char *name = pairs_get(&group->pairs, "name");
        if (!index_table_get(&reader->visgroups, whole_number(group, "id"), &(uint32_t){0}))
            index_table_add(&reader->visgroups, whole_number(group, "id"), 0);
        if (pairs_switch(&group->pairs, "stream", false)) {
            index_table_add(&reader->streamed, whole_number(group, "id"),
                            (uint32_t)map->sections.count);
            LIST_PUSH(map->arena, &map->sections, name ? name : "visgroup");
        }
        read_visgroups(reader, group);
    }
}

static void read_cordon(Map *map, const Block *root)
{
    /* Later Hammers keep a list, under one switch of its own. */
    const Block *list = block_child(root, "cordons");
    bool enabled = !list || pairs_switch(&list->pairs, "active", false);
    for (const Block *cordon = (list ? list : root)->first_child; cordon; cordon = cordon->next) {
        const Block *box = list ? block_child(cordon, "box") : cordon;
        Box corners;
        if (!is_named(cordon, "cordon") || map->cordon_active || !box
            || !pairs_vector(&box->pairs, "mins", &corners.mins)
            || !pairs_vector(&box->pairs, "maxs", &corners.maxs))
            continue;
        map->cordon = box_with_point(box_with_point(box_empty(), corners.mins), corners.maxs);
        map->cordon_active = enabled && pairs_switch(&cordon->pairs, "active", false);
    }
}

bool kmap_read(Map *map, uint32_t file, bool is_vmf, Findings *findings, MapEntityList *out,
               Error *err)
{
    const SourceText *source = &map->files.items[file];
    Block root;
    if (!(is_vmf ? keyvalues_parse_verbatim : keyvalues_parse)(map->arena, source, &root, err))
        return false;
    const Block *world = block_child(&root, "world");
    if (!world) {
        error_set(err, ERROR_INPUT, "not_a_map",
                  "this text has no \"world\" block, so it is not a map");
        return error_locate(err, source->name, 0, 0);
    }
    KmapReader reader = {map,
                         findings,
                         file,
                         is_vmf,
                         {.arena = map->arena},
                         {.arena = map->arena},
                         {.arena = map->arena}};
    read_visgroups(&reader, block_child(&root, "visgroups"));
    kmap_review(&reader, &root);
    if (file == 0)
        read_cordon(map, &root);
    *out = (MapEntityList){0};
    LIST_PUSH(map->arena, out, read_entity(&reader, world));
    if (!*entity_class(&out->items[0].keys))
        pairs_set(map->arena, &out->items[0].keys.pairs, "classname", "worldspawn");
    for (const Block *block = root.first_child; block; block = block->next) {
        if (!is_named(block, "entity") || is_hidden(&reader, block))
            continue;
        MapEntity entity = read_entity(&reader, block);
        bool lost_its_brushes = !entity.brushes.count && !entity.meshes.count
                                && (block_child(block, "solid") || block_child(block, "hidden"));
        if (!lost_its_brushes)
            LIST_PUSH(map->arena, out, entity);
    }
    return true;
}
