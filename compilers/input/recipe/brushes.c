#include "compilers/input/recipe/brushes.h"

#include "compilers/input/recipe/hints.h"
#include "compilers/input/recipe/hull.h"
#include "compilers/input/recipe/shapes.h"
#include "compilers/input/recipe/uv.h"

/* Beyond this many walls, visibility costs more than it could save under an open sky. */
enum { MOST_STRUCTURAL = 2000, TOOL_TEXELS_A_UNIT = 4 };

/* In units. Cleave takes planes within 0.01 for one, so a thinner piece would have no volume. */
static const double LEAST_THICKNESS = 0.02, LEAST_LEVER = 64;

typedef struct {
    const Site *site;
    const Building *building;
    uint32_t *textures; /* for each finish, plus one; 0 until it is used */
    bool is_exact;
    bool has_structure;
    IndexTable proxy_index;
    LIST(PieceList) proxies; /* in their part's frame */
} BrushWriter;

Vec3 site_direction(const Site *site, Vec3 direction)
{
    return transform_direction(&site->placement, vec3(direction.z, direction.x, direction.y));
}

Vec3 site_point(const Site *site, Vec3 point)
{
    return vec3_along(site->placement.shift, site_direction(site, point), UNITS_PER_METRE);
}

/* To decimals that a .kmap can spell shortly, so that converting changes no number. */
static Vec3 rounded(Vec3 vector, double steps)
{
    return vec3(round(vector.x * steps) / steps + 0.0, round(vector.y * steps) / steps + 0.0,
                round(vector.z * steps) / steps + 0.0);
}

/* A corner, and two points far enough from it that even a sliver's plane is exact. */
static MapSide side_through(Vec3 corner, Vec3 normal, double lever, uint32_t offset)
{
    Vec3 other = {0};
    other.at[(vec3_major_axis(normal) + 1) % 3] = 1;
    Vec3 u = vec3_unit(vec3_cross(other, normal)), v = vec3_cross(normal, u);
    return (MapSide){{rounded(vec3_along(corner, u, lever), 1e6), rounded(corner, 1e6),
                      rounded(vec3_along(corner, v, lever), 1e6)},
                     .paint.luxel_size = DEFAULT_LUXEL_SIZE,
                     .offset = offset};
}

static void paint_plainly(const Site *site, MapSide *side, Vec3 normal, const char *material)
{
    side->paint.texture = map_texture(site->map, material, strlen(material));
    paint_default_axes(side->paint.axes, normal, 1.0 / TOOL_TEXELS_A_UNIT);
}

static MapBrush *add_brush(const Site *site, Place place, size_t sides)
{
    MapBrush brush = {place, {arena_take(site->map->arena, sides, sizeof(MapSide)), sides, sides}};
    LIST_PUSH(site->map->arena, &site->entity->brushes, brush);
    return &site->entity->brushes.items[site->entity->brushes.count - 1];
}

void brushes_add_box(const Site *site, Box box, const char *material)
{
    MapBrush *brush = add_brush(site, site->entity->place, 6);
    for (int i = 0; i < 6; i++) {
        Vec3 normal = box_side(box, i).normal;
        brush->sides.items[i] =
            side_through(i % 2 ? box.maxs : box.mins, normal, LEAST_LEVER, brush->place.offset);
        paint_plainly(site, &brush->sides.items[i], normal, material);
    }
}

/* Its sides are still to be painted. NULL for a piece that is too thin to be a brush. */
static MapBrush *add_piece(const Site *site, const Member *member, const Piece *piece)
{
    if (piece_thickness(piece) * UNITS_PER_METRE < LEAST_THICKNESS)
        return NULL;
    MapBrush *brush = add_brush(site, site_place(site, member->instance->at), piece->count);
    brush->is_offcut = piece->is_offcut;
    double lever =
        LEAST_LEVER * ceil(vec3_length(box_size(piece->bounds)) * UNITS_PER_METRE / LEAST_LEVER);
    for (uint32_t i = 0; i < piece->count; i++) {
        const Facet *facet = &piece->facets[i];
        brush->sides.items[i] =
            side_through(site_point(site, facet->winding.points[0]),
                         site_direction(site, facet->plane.normal), lever, brush->place.offset);
    }
    return brush;
}

static void paint_side(BrushWriter *writer, const Member *member, const Facet *facet, MapSide *side)
{
    const Site *site = writer->site;
    const Binding *binding = building_binding(writer->building, member, facet);
    const char *material = writer->building->recipe->finishes.items[binding->finish].material;
    uint32_t *texture = &writer->textures[binding->finish];
    *texture = *texture ? *texture : map_texture(site->map, material, strlen(material)) + 1;
    side->offset = binding->at->offset;
    side->paint.texture = *texture - 1;
    side->paint.smoothing_groups = facet->smoothing_groups;
    side->paint.in_repeats = true;
    UvMap map = uv_of_facet(writer->building, member, facet);
    for (int row = 0; row < 2; row++) {
        Vec3 axis = vec3_scale(site_direction(site, map.axes[row]), 1 / UNITS_PER_METRE);
        double offset = map.offsets[row] - vec3_dot(axis, site->placement.shift);
        /* Without whole repeats, like faces share a mapping, of which Quake's formats hold few. */
        offset = round(offset * 1e6) / 1e6;
        side->paint.axes[row] = (TextureAxis){rounded(vec3_unit(axis), 1e9),
                                              round((offset - floor(offset)) * 1e6) / 1e6,
                                              round(1e6 / vec3_length(axis)) / 1e6};
    }
}

static void add_tool(const BrushWriter *writer, const Member *member, const Piece *piece,
                     const char *first_material, const char *material, uint32_t contents)
{
    MapBrush *brush = add_piece(writer->site, member, piece);
    for (uint32_t i = 0; brush && i < piece->count; i++) {
        MapSide *side = &brush->sides.items[i];
        paint_plainly(writer->site, side,
                      site_direction(writer->site, piece->facets[i].plane.normal),
                      i ? material : first_material);
        side->paint.contents = contents;
    }
}

static Piece hull_of_body(Csg *csg, PieceList pieces)
{
    ArenaMark mark = arena_mark(csg->scratch);
    IndexTable seen = {.arena = csg->scratch};
    PointList points = {0};
    for (const Piece *piece = pieces.items; piece < pieces.items + pieces.count; piece++) {
        for (const Facet *facet = piece->facets; facet < piece->facets + piece->count; facet++) {
            for (uint32_t i = 0, unused; i < facet->winding.count; i++) {
                Vec3 cell = rounded(facet->winding.points[i], 1e6);
                uint64_t key = bytes_hash((Bytes){(const uint8_t *)&cell, sizeof cell});
                if (index_table_get(&seen, key, &unused))
                    continue;
                index_table_add(&seen, key, 0);
                LIST_PUSH(csg->scratch, &points, facet->winding.points[i]);
            }
        }
    }
    Piece hull = hull_of_points(csg, points.items, points.count, 0, 0);
    arena_rewind(csg->scratch, mark);
    return hull;
}

/* Empty where the element fills its proxy, and so collides rightly by itself. */
static PieceList proxy_of(BrushWriter *writer, const Member *member)
{
    Csg *csg = writer->building->csg;
    PieceList pieces = member->body->pieces, proxy = {0};
    uint32_t index;
    if (index_table_get(&writer->proxy_index, member->element->at->offset, &index))
        return writer->proxies.items[index];
    bool is_box = member->element->collision == COLLIDES_BY_BOUNDS;
    if (pieces.count > !is_box) {
        Piece whole =
            is_box ? piece_of_box(csg, pieces_bounds(pieces), 0) : hull_of_body(csg, pieces);
        double volume = 0;
        for (size_t i = 0; i < pieces.count; i++)
            volume += piece_volume(&pieces.items[i]);
        if (whole.count && piece_volume(&whole) > volume * (1 + 1e-6))
            shape_add_in_parts(csg, &proxy, whole);
    }
    index_table_add(&writer->proxy_index, member->element->at->offset,
                    (uint32_t)writer->proxies.count);
    LIST_PUSH(csg->arena, &writer->proxies, proxy);
    return proxy;
}

static void add_proxy(BrushWriter *writer, const Member *member)
{
    PieceList proxy = proxy_of(writer, member);
    for (size_t i = 0; i < proxy.count && !csg_is_spent(writer->building->csg); i++) {
        Piece piece = piece_moved(writer->building->csg, proxy.items[i], &member->transform);
        add_tool(writer, member, &piece, "tools/clip", "tools/clip", MASK_CLIP);
    }
    const OpeningList *openings = &member->body->openings;
    if (!proxy.count || !openings->count)
        return;
    Opening opening = opening_moved(openings->items[0], &member->transform);
    Vec3 centre = site_point(writer->site, winding_centre((Winding){opening.corners, 4}));
    findings_add(
        writer->site->findings, TOPIC_BLOCKED_PORTAL,
        (Where){site_place(writer->site, ron_field(member->element->at, "collision")), &centre},
        "the collision of %.60s/%.60s fills its portal \"%.60s\", so nobody can pass",
        member->instance->id, member->element->id, opening.cutter->portal);
}

static void add_member(BrushWriter *writer, const Member *member)
{
    const Building *building = writer->building;
    bool is_exact =
        writer->is_exact
        || (member_is_merged(building, member) && building->is_damaged[member->instance->group]);
    bool collides = is_exact || member->element->collision != COLLIDES_NOT;
    for (size_t i = 0; i < member->pieces.count; i++) {
        const Piece *piece = &member->pieces.items[i];
        MapBrush *brush = add_piece(writer->site, member, piece);
        if (!brush && !piece->is_offcut)
            findings_add(writer->site->findings, TOPIC_DROPPED_BRUSH,
                         (Where){site_place(writer->site, member->element->at),
                                 .hint = "Make it at least 3 mm thick."},
                         "a solid of %.60s/%.60s is under half a millimetre thick, and is left out",
                         member->instance->id, member->element->id);
        if (!brush)
            continue;
        brush->detail = piece->is_detail || !writer->has_structure;
        for (uint32_t k = 0; k < piece->count; k++) {
            paint_side(writer, member, &piece->facets[k], &brush->sides.items[k]);
            /* What stops nobody must still cast its shadow. */
            brush->sides.items[k].paint.contents = collides ? 0 : CONTENTS_OPAQUE;
        }
    }
    if (collides && !is_exact)
        add_proxy(writer, member);
}

void brushes_add_building(const Site *site, const Building *building)
{
    Arena *arena = building->csg->arena;
    size_t pieces = 0, structural = 0;
    bool declares = site->collision == COLLISION_DECLARED;
    for (size_t i = 0; i < building->members.count; i++) {
        const Member *member = &building->members.items[i];
        declares |= member->element->collision != COLLIDES_NOT;
        pieces += member->pieces.count;
        for (size_t k = 0; k < member->pieces.count; k++)
            structural += !member->pieces.items[k].is_detail;
    }
    BrushWriter writer = {site,
                          building,
                          NEW(arena, uint32_t, building->recipe->finishes.count),
                          .is_exact = site->collision == COLLISION_EXACT || !declares,
                          .has_structure = structural <= MOST_STRUCTURAL,
                          .proxy_index.arena = arena};
    LIST_RESERVE(site->map->arena, &site->entity->brushes, pieces);
    for (size_t i = 0; i < building->members.count; i++)
        add_member(&writer, &building->members.items[i]);
    HintList hints = site->takes_hints ? hints_find(building, writer.has_structure) : (HintList){0};
    for (size_t i = 0; i < hints.count; i++)
        add_tool(&writer, hints.items[i].member, &hints.items[i].slab, "tools/hint", "tools/skip",
                 0);
}
