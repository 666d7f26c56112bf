/* Fog volumes, and the areas that area portals part. */
#include "compilers/cleave/targets/quake3_parts.h"
#include "compilers/core/geometry/disjoint_sets.h"
#include "compilers/core/model/shader_flags.h"
#include "compilers/formats/quake3/ibsp.h"
#include "compilers/input/level/level_surfaces.h"

static const double CUT_EPSILON = 0.1, LEAST_PIECE_SIZE = 16;

bool quake3_solid_has(const Scene *scene, const Solid *solid, uint32_t holds)
{
    for (uint32_t i = 0; i < solid->side_count && !solid->model; i++)
        if (quake3_material(scene, &solid->sides[i])->shader_contents & holds)
            return !solid->is_slab;
    return false;
}

/* A piece that the fog does not reach into stays whole. */
static void cut_at_fog(const Scene *scene, const Solid *fog, Piece piece, PieceList *out)
{
    size_t before = out->count;
    Winding inside = piece.winding;
    if (piece.key.model || !box_overlaps(fog->bounds, winding_bounds(inside)))
        inside.count = 0;
    for (uint32_t i = 0; i < fog->side_count && inside.count; i++) {
        Winding front, back;
        if (winding_split(scene->arena, inside, scene_plane(scene, fog->sides[i].plane),
                          CUT_EPSILON, &front, &back)
            == SIDE_ON)
            continue;
        if (front.count)
            LIST_PUSH(scene->arena, out, (Piece){piece.key, front});
        inside = back;
    }
    out->count = inside.count ? out->count : before;
    LIST_PUSH(scene->arena, out, (Piece){piece.key, inside.count ? inside : piece.winding});
}

static PieceList dice_for_waves(const Scene *scene, PieceList pieces)
{
    PieceList diced = {0};
    for (const Piece *piece = pieces.items; piece < pieces.items + pieces.count; piece++) {
        uint32_t texture = scene->mappings.items[piece->key.mapping].material;
        double size = scene->source->textures.items[texture].material.shape.piece_size;
        WindingList parts = {0};
        if (size > 0)
            winding_dice(scene->arena, piece->winding, larger(size, LEAST_PIECE_SIZE), &parts);
        else
            LIST_PUSH(scene->arena, &diced, *piece);
        for (size_t i = 0; i < parts.count; i++)
            LIST_PUSH(scene->arena, &diced, (Piece){piece->key, parts.items[i]});
    }
    return diced;
}

PieceList quake3_cut_pieces(const Scene *scene, PieceList pieces)
{
    pieces = dice_for_waves(scene, pieces);
    PieceList spare = {0};
    for (size_t i = 0, fogs = 0; i < scene->solids.count && fogs < IBSP_MOST_FOGS; i++) {
        if (!quake3_solid_has(scene, &scene->solids.items[i], HOLDS_FOG))
            continue;
        PieceList cut = {spare.items, 0, spare.capacity};
        for (size_t k = 0; k < pieces.count; k++)
            cut_at_fog(scene, &scene->solids.items[i], pieces.items[k], &cut);
        spare = pieces;
        pieces = cut;
        fogs++;
    }
    return pieces;
}

/* How far outside the brush the point lies. */
static double height_above(const Level *level, const Brush *brush, Vec3 point, int32_t *side)
{
    double most = -INFINITY;
    for (uint32_t i = 0; i < brush->sides.count; i++) {
        const BrushSide *own = &level->sides.items[brush->sides.first + i];
        double height = plane_height(level->planes.items[own->plane], point);
        if (height > most && !own->bevel) {
            most = height;
            *side = (int32_t)i;
        }
    }
    return most;
}

static Vec3 centre_of(const Draft *draft)
{
    Vec3 sum = {0};
    for (uint32_t i = 0; i < draft->count; i++)
        sum = vec3_add(sum, draft->vertices[i].position);
    return draft->count ? vec3_scale(sum, 1.0 / draft->count) : draft->extent.mins;
}

static bool takes_fog(const Scene *scene, const Draft *draft)
{
    return draft->fog == NO_FOG && !quake3_material_of(scene, draft)->shape.is_never_fogged;
}

static bool is_cut_at_fogs(const Draft *draft)
{
    return !draft->model && (draft->is_of_brush || draft->kind == DRAWING_FLARE);
}

/* A wall is in the fog if it looks into it. The fog's own faces are in it too, and the one that
 * looks most nearly up is the surface from which the engine measures its depth. */
static void fog_walls(IbspBuilder *builder, Fog *fog, int32_t index)
{
    const Brush *brush = &builder->level->brushes.items[fog->brush];
    double steepest = -2;
    for (size_t i = 0; i < builder->drafts.count; i++) {
        Draft *draft = &builder->drafts.items[i];
        if (!is_cut_at_fogs(draft) || !takes_fog(builder->scene, draft))
            continue;
        bool is_fog = quake3_material_of(builder->scene, draft)->shader_contents & HOLDS_FOG;
        int32_t side = -1;
        Vec3 probe = vec3_along(centre_of(draft), draft->normal,
                                is_fog ? -2 * CUT_EPSILON : 2 * CUT_EPSILON);
        if (height_above(builder->level, brush, probe, &side) > 0)
            continue;
        draft->fog = index;
        if (is_fog && draft->normal.z > steepest) {
            steepest = draft->normal.z;
            fog->visible_side = side;
        }
    }
}

static Box bounds_of(const Level *level, const Brush *brush)
{
    Box bounds;
    for (uint32_t side = 0; side < 6; side++) {
        Plane plane = level->planes.items[level->sides.items[brush->sides.first + side].plane];
        (side % 2 ? &bounds.maxs : &bounds.mins)->at[side / 2] =
            side % 2 ? plane.distance : -plane.distance;
    }
    return bounds;
}

/* Patches and models are not cut, so they are in a fog that they reach into. The engine leaves
 * clear what rises above its surface. */
static void fog_the_uncut(IbspBuilder *builder, const Fog *fog, int32_t index)
{
    const Level *level = builder->level;
    Box inside = box_grown(bounds_of(level, &level->brushes.items[fog->brush]), -CUT_EPSILON);
    for (size_t i = 0; i < builder->drafts.count; i++) {
        Draft *draft = &builder->drafts.items[i];
        Vec3 origin = builder->scene->model_origins.items[draft->model];
        if (!is_cut_at_fogs(draft) && takes_fog(builder->scene, draft)
            && box_overlaps((Box){vec3_sub(inside.mins, origin), vec3_sub(inside.maxs, origin)},
                            quake3_draft_bounds(draft)))
            draft->fog = index;
    }
}

void quake3_add_fogs(IbspBuilder *builder)
{
    Level *level = builder->level;
    Drawings *drawings = &level->drawings;
    IndexList brushes = level_world_brushes(builder->scene->arena, level);
    for (size_t i = 0; i < brushes.count; i++) {
        const Material *record =
            &level->materials.items[level->brushes.items[brushes.items[i]].material];
        if (!(record->shader_contents & HOLDS_FOG))
            continue;
        Fog fog = {record->name, (int32_t)brushes.items[i], -1};
        if (drawings->fogs.count < IBSP_MOST_FOGS) {
            fog_walls(builder, &fog, (int32_t)drawings->fogs.count);
            fog_the_uncut(builder, &fog, (int32_t)drawings->fogs.count);
        }
        LIST_PUSH(builder->scene->arena, &drawings->fogs, fog);
    }
}

static bool lies_in_area_portal(const Scene *scene, Winding winding, double margin)
{
    ArenaMark mark = arena_mark(scene->arena);
    IndexList near = box_tree_search(scene->solid_index, scene->arena,
                                     box_grown(winding_bounds(winding), larger(margin, 0)));
    bool inside = false;
    for (size_t i = 0; i < near.count && !inside; i++) {
        const Solid *solid = &scene->solids.items[near.items[i]];
        inside = quake3_solid_has(scene, solid, HOLDS_AREA_PORTAL);
        for (uint32_t k = 0; k < winding.count && inside; k++)
            inside = solid_holds(scene, solid, winding.points[k], margin);
    }
    arena_rewind(scene->arena, mark);
    return inside;
}

/* An area portal's sides are hints, so its brush holds whole clusters. Those join the first area
 * beside them, which leaves a door around the brush touching just two. */
static void join_clusters(const Scene *scene, const Portals *portals, bool *in_brush,
                          uint32_t *parents)
{
    for (int pass = 0; pass < 2; pass++) {
        for (size_t i = 0; i < portals->portals.count; i++) {
            const Portal *portal = &portals->portals.items[i];
            uint32_t a = sets_root(parents, portal->clusters[0]);
            uint32_t b = sets_root(parents, portal->clusters[1]);
            bool joins = pass
                             ? in_brush[a] || in_brush[b]
                             : (in_brush[a] && in_brush[b])
                                   || !lies_in_area_portal(scene, portal->winding, 2 * CUT_EPSILON);
            if (joins) {
                parents[a] = b;
                in_brush[b] = in_brush[b] && in_brush[a];
            }
        }
    }
}

void quake3_find_areas(IbspBuilder *builder, const Portals *portals)
{
    const Scene *scene = builder->scene;
    Level *level = builder->level;
    uint32_t count = level->cluster_count, *parents = sets_create(scene->arena, count);
    bool *in_brush = NEW(scene->arena, bool, count), any = false;
    for (size_t i = 0; i < level->materials.count; i++)
        any |= (level->materials.items[i].shader_contents & HOLDS_AREA_PORTAL) != 0;
    for (uint32_t i = 0; i < count && !any; i++) /* without area portals, all is one area */
        parents[i] = 0;
    for (size_t i = 0; i < builder->from->leaves.count && any; i++) {
        const Leaf *leaf = &builder->from->leaves.items[i];
        Vec3 centre = box_centre(leaf->bounds);
        if (leaf->cluster != NO_CLUSTER)
            in_brush[leaf->cluster] = lies_in_area_portal(scene, (Winding){&centre, 1}, 0);
    }
    if (any)
        join_clusters(scene, portals, in_brush, parents);
    int32_t areas = 0, *area_plus_one = NEW(scene->arena, int32_t, count);
    for (size_t i = 0; i < level->leaves.count; i++) {
        Leaf *leaf = &level->leaves.items[i];
        leaf->area = NO_AREA;
        if (leaf->cluster == NO_CLUSTER)
            continue;
        int32_t *number = &area_plus_one[sets_root(parents, (uint32_t)leaf->cluster)];
        *number = *number ? *number : ++areas;
        leaf->area = *number - 1;
    }
}

static bool lies_in_antiportal(const Scene *scene, Winding winding)
{
    ArenaMark mark = arena_mark(scene->arena);
    Vec3 centre = winding_centre(winding);
    IndexList near = scene_solids_near(scene, scene->arena, centre);
    bool is_in = false;
    for (size_t i = 0; i < near.count; i++) {
        const Solid *solid = &scene->solids.items[near.items[i]];
        for (const SolidSide *side = solid->sides; side < solid->sides + solid->side_count; side++)
            is_in |=
                quake3_material(scene, side)->shape.stops_sight && !solid->model
                && winding_side(winding, scene_plane(scene, side->plane), CUT_EPSILON) == SIDE_ON
                && solid_holds(scene, solid, centre, CUT_EPSILON);
    }
    arena_rewind(scene->arena, mark);
    return is_in;
}

void quake3_close_antiportals(const Scene *scene, Portals *portals)
{
    bool any = false;
    for (size_t i = 0; i < scene->source->textures.count; i++)
        any |= scene->source->textures.items[i].material.shape.stops_sight;
    size_t kept = 0;
    for (size_t i = 0; i < portals->portals.count; i++)
        if (!any || !lies_in_antiportal(scene, portals->portals.items[i].winding))
            portals->portals.items[kept++] = portals->portals.items[i];
    portals->portals.count = kept;
}
