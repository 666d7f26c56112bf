/* The brushes that the engine's traces meet. It reads a brush's box from its first six sides. */
#include "compilers/cleave/collision/bevels.h"
#include "compilers/cleave/faces/listing.h"
#include "compilers/cleave/targets/quake3_parts.h"
#include "compilers/core/model/shader_flags.h"

/* A point this near a plane of the tree lies in it. */
static const double ON_PLANE_EPSILON = 0.001;

enum { BOX_SIDES = 6, MEANINGLESS = HOLDS_TRANSLUCENT | HOLDS_STRUCTURAL | HOLDS_DETAIL };

static void find_leaves(IbspBuilder *builder, int32_t child, Winding hull, Box bounds,
                        bool solid_ones_too)
{
    const Level *level = builder->level;
    while (child >= 0) {
        const Node *node = &level->nodes.items[child];
        Side side = winding_side(hull, planes_at(&builder->planes, node->plane), ON_PLANE_EPSILON);
        if (side == SIDE_BOTH || side == SIDE_ON)
            find_leaves(builder, node->children[0], hull, bounds, solid_ones_too);
        child = node->children[side != SIDE_FRONT];
    }
    const Leaf *leaf = &level->leaves.items[-1 - child];
    if ((solid_ones_too || !leaf->contents) && box_overlaps(leaf->bounds, bounds))
        LIST_PUSH(builder->scene->arena, &builder->near_leaves, (uint32_t)(-1 - child));
}

IndexList quake3_leaves_near(IbspBuilder *builder, Winding hull, bool solid_ones_too)
{
    builder->near_leaves.count = 0;
    find_leaves(builder, 0, hull, box_grown(winding_bounds(hull), CONTACT_EPSILON), solid_ones_too);
    return builder->near_leaves;
}

static Winding corners_of(Arena *arena, const Solid *solid)
{
    LIST(Vec3) corners = {0};
    for (uint32_t i = 0; i < solid->side_count; i++)
        for (uint32_t k = 0; k < solid->sides[i].winding.count; k++)
            LIST_PUSH(arena, &corners, solid->sides[i].winding.points[k]);
    return (Winding){corners.items, (uint32_t)corners.count};
}

static BrushSide side_like(IbspBuilder *builder, const SolidSide *like, Plane plane, Vec3 near,
                           bool is_bevel)
{
    uint32_t record = quake3_record(builder, quake3_material(builder->scene, like), like->flags);
    return (BrushSide){planes_intern(&builder->planes, plane, near), (int32_t)record, is_bevel};
}

/* The side that looks most nearly along each axis is a bevel there, or is as good as one. */
static void put_box_first(const IbspBuilder *builder, BrushSide *sides, uint32_t count)
{
    for (uint32_t place = 0; place < BOX_SIDES; place++) {
        Vec3 wanted = box_side((Box){0}, (int)place).normal;
        uint32_t best = place;
        for (uint32_t i = place; i < count; i++)
            if (vec3_dot(wanted, planes_at(&builder->planes, sides[i].plane).normal)
                > vec3_dot(wanted, planes_at(&builder->planes, sides[best].plane).normal))
                best = i;
        BrushSide chosen = sides[best];
        memmove(sides + place + 1, sides + place, (best - place) * sizeof *sides);
        sides[place] = chosen;
    }
}

static void add_brush(IbspBuilder *builder, Arena *scratch, const Solid *solid,
                      const Material *material)
{
    const Scene *scene = builder->scene;
    Level *level = builder->level;
    uint32_t first = (uint32_t)level->sides.count, has_axial = 0;
    for (const SolidSide *side = solid->sides; side < solid->sides + solid->side_count; side++)
        LIST_PUSH(scene->arena, &level->sides,
                  side_like(builder, side, scene_plane(scene, side->plane), side->winding.points[0],
                            false));
    BevelList bevels = bevels_find(scene, scratch, solid);
    for (const Bevel *bevel = bevels.items; bevel < bevels.items + bevels.count; bevel++)
        LIST_PUSH(scene->arena, &level->sides,
                  side_like(builder, &solid->sides[bevel->side], bevel->plane, bevel->point, true));
    /* A side that leans by a hair has no bevel, yet far from the origin it is no box's side. */
    for (size_t i = first; i < level->sides.count; i++) {
        Plane plane = planes_at(&builder->planes, level->sides.items[i].plane);
        int axis = vec3_major_axis(plane.normal);
        has_axial |= (uint32_t)plane_is_axial(plane) << (2 * axis + (plane.normal.at[axis] > 0));
    }
    for (int side = 0; side < BOX_SIDES; side++)
        if (!(has_axial >> side & 1))
            LIST_PUSH(scene->arena, &level->sides,
                      side_like(builder, solid->sides, box_side(solid->bounds, side),
                                side % 2 ? solid->bounds.maxs : solid->bounds.mins, true));
    Range sides = {first, (uint32_t)level->sides.count - first};
    put_box_first(builder, level->sides.items + first, sides.count);
    LIST_PUSH(scene->arena, &level->brushes,
              (Brush){sides, contents_of_shader(material->shader_flags, material->shader_contents),
                      .material = quake3_record(builder, material, 0)});
}

/* A brush of the world is left out if it holds nothing, or lies where nothing can meet it. */
static void add_solid(IbspBuilder *builder, Arena *scratch, const Solid *solid, IndexList *of_leaf)
{
    Level *level = builder->level;
    Material material = quake3_brush_material(builder->scene, solid);
    uint32_t own_leaf = (uint32_t)(-1 - level->models.items[solid->model].head);
    IndexList leaves = {&own_leaf, 1};
    if (!solid->model) {
        if (!(material.shader_contents & ~(uint32_t)MEANINGLESS)
            && !(material.shader_flags & SHADER_LADDER))
            return;
        leaves = quake3_leaves_near(builder, corners_of(scratch, solid), solid->structural);
    }
    for (size_t i = 0; i < leaves.count; i++)
        LIST_PUSH(builder->scene->arena, &of_leaf[leaves.items[i]], (uint32_t)level->brushes.count);
    if (leaves.count)
        add_brush(builder, scratch, solid, &material);
}

void quake3_add_brushes(IbspBuilder *builder)
{
    const Scene *scene = builder->scene;
    Level *level = builder->level;
    IndexList *of_leaf = NEW(scene->arena, IndexList, level->leaves.count);
    Arena scratch = arena_like(scene->arena);
    for (size_t model = 0; model < level->models.count; model++) {
        IndexList solids = builder->solids_of_model[model];
        for (size_t i = 0; i < solids.count; i++) {
            ArenaMark mark = arena_mark(&scratch);
            if (!builder->patches[solids.items[i]].points)
                add_solid(builder, &scratch, &scene->solids.items[solids.items[i]], of_leaf);
            arena_rewind(&scratch, mark);
        }
    }
    arena_destroy(&scratch);
    for (size_t leaf = 0; leaf < level->leaves.count; leaf++)
        level->leaves.items[leaf].brushes =
            listing_append(scene->arena, &level->leaf_brushes, of_leaf[leaf]);
    for (uint32_t i = 0; i < builder->planes.list.count; i++)
        LIST_PUSH(scene->arena, &level->planes, planes_at(&builder->planes, i));
}
