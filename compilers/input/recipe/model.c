#include "compilers/input/recipe/model.h"

#include "compilers/formats/image/png.h"
#include "compilers/formats/model/glb.h"
#include "compilers/input/recipe/hull.h"
#include "compilers/input/recipe/uv.h"
#include "contract/event.h"

typedef struct {
    float position[3], normal[3], uv[2];
} ModelVertex;

typedef struct {
    uint32_t group, finish;
    bool is_interior;
    LIST(ModelVertex) vertices;
    IndexList indices;
} Batch;

/* A part of a facet that can be seen. */
typedef struct {
    const Facet *facet;
    Winding winding;
} VisiblePolygon;

typedef LIST(VisiblePolygon) VisiblePolygonList;

typedef struct {
    Arena *arena;
    const Building *building;
    PieceList pieces;
    IndexList owners;
    const BoxTree *index;
    LIST(Batch) batches;
    IndexTable batch_index;
} ModelBuilder;

/* The normals that meet in each corner of a member's smooth facets, summed. */
typedef struct {
    IndexTable index;
    PointList sums;
} Corners;

static bool hides(const ModelBuilder *builder, uint32_t other, uint32_t own)
{
    const Building *building = builder->building;
    const Member *a = &building->members.items[builder->owners.items[other]];
    const Member *b = &building->members.items[builder->owners.items[own]];
    return other != own && (a == b || members_are_one_union(building, a, b));
}

static void add_polygons(const ModelBuilder *builder, Csg *csg, uint32_t own,
                         VisiblePolygonList *out)
{
    const Piece *pieces = builder->pieces.items;
    IndexList near = box_tree_search(builder->index, csg->arena,
                                     box_grown(pieces[own].bounds, 10 * PIECE_EPSILON));
    for (uint32_t i = 0; i < pieces[own].count && !csg_is_spent(csg); i++) {
        const Facet *facet = &pieces[own].facets[i];
        Box bounds = box_grown(winding_bounds(facet->winding), 10 * PIECE_EPSILON);
        WindingList parts = {0};
        LIST_PUSH(csg->arena, &parts, facet->winding);
        csg->work.steps += near.count;
        for (size_t k = 0; k < near.count && parts.count; k++)
            if (box_overlaps(bounds, pieces[near.items[k]].bounds)
                && hides(builder, near.items[k], own))
                carve_hide(csg, &parts, facet, &pieces[near.items[k]], near.items[k] < own);
        for (size_t k = 0; k < parts.count; k++) {
            Winding winding =
                winding_simplified(csg->arena, parts.items[k], facet->plane.normal, PIECE_EPSILON);
            if (winding_width(winding) > 10 * PIECE_EPSILON)
                LIST_PUSH(csg->arena, out, (VisiblePolygon){facet, winding});
        }
    }
}

static Vec3 *sum_at(Corners *corners, const Facet *facet, Vec3 point)
{
    uint64_t key = facet->smoothing_groups;
    for (int axis = 0; axis < 3; axis++)
        key = index_key(key, (uint64_t)llround(point.at[axis] * 1e5 + 0.123));
    uint32_t index = (uint32_t)corners->sums.count;
    if (!index_table_get(&corners->index, key, &index)) {
        index_table_add(&corners->index, key, index);
        LIST_PUSH(corners->index.arena, &corners->sums, (Vec3){0});
    }
    return &corners->sums.items[index];
}

static Batch *batch_of(ModelBuilder *builder, const Member *member, const Facet *facet)
{
    Batch fresh = {member->instance->group,
                   building_binding(builder->building, member, facet)->finish,
                   member->element->is_interior || facet->slot & SLOT_OF_HIT};
    uint64_t key = (uint64_t)fresh.group << 32 | fresh.finish << 1 | fresh.is_interior;
    uint32_t index = (uint32_t)builder->batches.count;
    if (!index_table_get(&builder->batch_index, key, &index)) {
        index_table_add(&builder->batch_index, key, index);
        LIST_PUSH(builder->arena, &builder->batches, fresh);
    }
    return &builder->batches.items[index];
}

static void add_polygon(ModelBuilder *builder, const Member *member, VisiblePolygon polygon,
                        Corners *corners)
{
    const Facet *facet = polygon.facet;
    Batch *batch = batch_of(builder, member, facet);
    UvMap map = uv_of_facet(builder->building, member, facet);
    uint32_t first = (uint32_t)batch->vertices.count;
    for (uint32_t i = 0; i < polygon.winding.count; i++) {
        Vec3 point = polygon.winding.points[i], flat = facet->plane.normal;
        Vec3 normal = facet->smoothing_groups ? vec3_unit(*sum_at(corners, facet, point)) : flat;
        normal = vec3_dot(normal, flat) > SMOOTH_COSINE ? normal : flat;
        ModelVertex vertex;
        for (int axis = 0; axis < 3; axis++) {
            vertex.position[axis] = (float)point.at[axis] + 0.0F;
            vertex.normal[axis] = (float)normal.at[axis] + 0.0F;
        }
        for (int row = 0; row < 2; row++)
            vertex.uv[row] = (float)(vec3_dot(map.axes[row], point) + map.offsets[row]) + 0.0F;
        LIST_PUSH(builder->arena, &batch->vertices, vertex);
        for (int k = 0; k < 3 && i >= 2; k++) /* glTF's fronts run anticlockwise */
            LIST_PUSH(builder->arena, &batch->indices, k ? first + i + 1 - k : first);
    }
}

/* `first` is the index of its first piece. */
static void add_member(ModelBuilder *builder, const Member *member, uint32_t first)
{
    ScratchCsg trial;
    Csg *csg = trial_open(&trial, builder->building->csg);
    VisiblePolygonList polygons = {0};
    for (uint32_t i = 0; i < member->pieces.count; i++)
        add_polygons(builder, csg, first + i, &polygons);
    Corners corners = {.index.arena = csg->arena};
    for (size_t i = 0; i < polygons.count; i++) {
        VisiblePolygon polygon = polygons.items[i];
        for (uint32_t k = 0; polygon.facet->smoothing_groups && k < polygon.winding.count; k++) {
            Vec3 *sum = sum_at(&corners, polygon.facet, polygon.winding.points[k]);
            *sum = vec3_add(*sum, polygon.facet->plane.normal);
        }
    }
    for (size_t i = 0; i < polygons.count; i++)
        add_polygon(builder, member, polygons.items[i], &corners);
    trial_close(&trial);
}

static int add_material(Glb *glb, const MaterialEntry *finish, MaterialLibrary *materials)
{
    Vec3 colour = finish->colour;
    json_t *surface =
        json_pack("{s[ffff] sf sf}", "baseColorFactor", srgb_to_linear(colour.x),
                  srgb_to_linear(colour.y), srgb_to_linear(colour.z), 1.0, "metallicFactor",
                  finish->metallic, "roughnessFactor", finish->roughness);
    Image image;
    Bytes png;
    Error unused;
    if (materials_image(materials, glb->arena, finish->material, &image)
        && png_encode(glb->arena, image, &png, &unused))
        json_object_set_new(surface, "baseColorTexture",
                            json_pack("{si}", "index", glb_add_texture(glb, png, true)));
    Vec3 glow = finish->emissive;
    glow = vec3_scale(glow, 1 / larger(glow.at[vec3_major_axis(glow)], 1));
    return glb_add(glb, "materials",
                   json_pack("{so so s[fff] ss so* sb}", "name", event_string(finish->material),
                             "pbrMetallicRoughness", surface, "emissiveFactor", glow.x, glow.y,
                             glow.z, "alphaMode", finish->cutoff > 0 ? "MASK" : "OPAQUE",
                             "alphaCutoff", finish->cutoff > 0 ? json_real(finish->cutoff) : NULL,
                             "doubleSided", finish->is_double_sided));
}

static json_t *primitive_of(Glb *glb, const Batch *batch, int material)
{
    GlbVertices vertices =
        glb_add_vertices(glb, batch->vertices.items, batch->vertices.count, sizeof(ModelVertex));
    int positions = glb_add_positions(glb, vertices, offsetof(ModelVertex, position));
    int normals =
        glb_add_attribute(glb, vertices, offsetof(ModelVertex, normal), GLB_FLOAT, 3, false);
    int uvs = glb_add_attribute(glb, vertices, offsetof(ModelVertex, uv), GLB_FLOAT, 2, false);
    return json_pack("{s{si si si} si si s{ss}}", "attributes", "POSITION", positions, "NORMAL",
                     normals, "TEXCOORD_0", uvs, "indices",
                     glb_add_indices(glb, batch->indices.items, batch->indices.count), "material",
                     material, "extras", "side", batch->is_interior ? "interior" : "exterior");
}

static int add_group(Glb *glb, const MergeGroup *group, json_t *primitives)
{
    int mesh = glb_add(glb, "meshes", json_pack("{so}", "primitives", primitives));
    json_t *extras = group->storey ? json_pack("{si}", "storey", (int)group->storey->number) : NULL;
    return glb_add(
        glb, "nodes",
        json_pack("{so si so*}", "name", event_string(group->id), "mesh", mesh, "extras", extras));
}

static Bytes write_batches(const ModelBuilder *builder, MaterialLibrary *materials)
{
    const Recipe *recipe = builder->building->recipe;
    Glb glb = glb_start(builder->arena);
    json_t **primitives = NEW(builder->arena, json_t *, recipe->groups.count);
    int *numbers = NEW(builder->arena, int, recipe->finishes.count); /* plus one */
    for (size_t i = 0; i < builder->batches.count; i++) {
        const Batch *batch = &builder->batches.items[i];
        if (!numbers[batch->finish])
            numbers[batch->finish] =
                1 + add_material(&glb, &recipe->finishes.items[batch->finish], materials);
        if (!primitives[batch->group])
            primitives[batch->group] = json_array();
        json_array_append_new(primitives[batch->group],
                              primitive_of(&glb, batch, numbers[batch->finish] - 1));
    }
    json_t *nodes = builder->batches.count ? json_array() : NULL;
    for (size_t i = 0; i < recipe->groups.count; i++)
        if (primitives[i])
            json_array_append_new(
                nodes, json_integer(add_group(&glb, &recipe->groups.items[i], primitives[i])));
    glb_add(&glb, "scenes",
            json_pack("{so so*}", "name", event_string(recipe->id), "nodes", nodes));
    return glb_finish(&glb);
}

bool model_write(Arena *arena, const Building *building, MaterialLibrary *materials, Bytes *out)
{
    Arena *own = building->csg->arena;
    ModelBuilder builder = {own, building, .batch_index.arena = own};
    builder.pieces = building_pieces(building, own, &builder.owners);
    builder.index = pieces_index(own, builder.pieces);
    uint32_t first = 0;
    for (size_t i = 0; i < building->members.count && !csg_is_spent(building->csg); i++) {
        add_member(&builder, &building->members.items[i], first);
        first += (uint32_t)building->members.items[i].pieces.count;
    }
    const RonDocument *document = &building->recipe->document;
    if (!evaluate_may_go_on(building->csg, document, ron_field(document->root, "instances")))
        return false;
    Bytes file = write_batches(&builder, materials);
    *out = (Bytes){arena_copy(arena, file.data, file.size, 1), file.size};
    return true;
}
