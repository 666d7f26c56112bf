#include "compilers/input/level/level_surfaces.h"

#include "base/text.h"
#include "compilers/formats/image/image.h"

/* More than welding moves a corner, and less than a brush is thick. */
static const double PROBE_DEPTH = 0.06;

uint32_t model_contents_at(const Level *level, uint32_t model, Vec3 point)
{
    point = vec3_sub(point, level->models.items[model].origin);
    int32_t child = level->models.items[model].head;
    bool has_tree = child >= 0;
    while (child >= 0) {
        const Node *node = &level->nodes.items[child];
        child = node->children[plane_height(level->planes.items[node->plane], point) < 0];
    }
    const Leaf *leaf = &level->leaves.items[-1 - child];
    return has_tree ? leaf->contents : level_listed_contents_at(level, leaf, point, ~0U);
}

typedef struct {
    const Level *level;
    Surface *surfaces;
} FaceWork;

static void probe_face(void *context, size_t index, Worker *worker)
{
    (void)worker;
    const FaceWork *work = context;
    Surface *surface = &work->surfaces[index];
    if (surface->winding.count < 3)
        return;
    Vec3 centre = winding_centre(surface->winding);
    Vec3 behind = vec3_along(centre, surface->plane.normal,
                             -plane_height(surface->plane, centre) - PROBE_DEPTH);
    surface->contents = surface->model ? model_contents_at(work->level, surface->model, behind)
                                       : level_contents_at(work->level, behind);
}

static void add_faces(Arena *arena, const Level *level, SurfaceList *surfaces)
{
    LIST_RESERVE(arena, surfaces, level->faces.count);
    for (size_t i = 0; i < level->faces.count; i++) {
        const Face *face = &level->faces.items[i];
        LIST_PUSH(arena, surfaces,
                  (Surface){level_face_winding(arena, level, face),
                            level->planes.items[face->plane], &level->mappings.items[face->mapping],
                            (int32_t)i});
    }
    for (uint32_t model = 1; model < level->models.count; model++) {
        Range faces = level->models.items[model].faces;
        for (uint32_t i = faces.first; i < faces.first + faces.count; i++)
            surfaces->items[i].model = model;
    }
}

static void add_undrawn_sides(Arena *arena, Arena *scratch, const Level *level, const Brush *brush,
                              SurfaceList *surfaces)
{
    for (uint32_t i = 0; i < brush->sides.count; i++) {
        const BrushSide *side = &level->sides.items[brush->sides.first + i];
        if (side->mapping == NO_MAPPING)
            continue;
        const Mapping *mapping = &level->mappings.items[side->mapping];
        if (!(mapping->flags & SURFACE_NODRAW))
            continue;
        ArenaMark mark = arena_mark(scratch);
        Winding winding = level_side_winding(scratch, level, brush, i);
        if (winding.count)
            LIST_PUSH(arena, surfaces,
                      (Surface){winding_copy(arena, winding), level->planes.items[side->plane],
                                mapping, NO_FACE, 0, brush->contents});
        arena_rewind(scratch, mark);
    }
}

SurfaceList level_surfaces(Arena *arena, Pool *pool, const Level *level, uint32_t side_contents)
{
    SurfaceList surfaces = {0};
    add_faces(arena, level, &surfaces);
    parallel_for(pool, surfaces.count, probe_face, &(FaceWork){level, surfaces.items});

    Arena scratch = arena_like(arena);
    IndexList brushes = side_contents ? level_world_brushes(&scratch, level) : (IndexList){0};
    for (size_t i = 0; i < brushes.count; i++) {
        const Brush *brush = &level->brushes.items[brushes.items[i]];
        if (brush->contents & side_contents)
            add_undrawn_sides(arena, &scratch, level, brush, &surfaces);
    }
    arena_destroy(&scratch);
    return surfaces;
}

bool has_trigger_texture(const Level *level, const Mapping *mapping)
{
    const char *name = level->materials.items[mapping->material].name;
    return text_equal_any_case(name, "trigger") || text_equal_any_case(name, "aaatrigger");
}

bool surface_has_hole_at(const Level *level, const Surface *surface, Vec3 point)
{
    const Material *material = &level->materials.items[surface->mapping->material];
    if (!material->mask)
        return false;
    const Projection *texture = surface->mapping->texture;
    size_t texel = texel_index(material->width, material->height, projection_at(texture[0], point),
                               projection_at(texture[1], point));
    return !(material->mask[texel / 8] >> texel % 8 & 1);
}

void winding_dice(Arena *arena, Winding winding, double size, WindingList *pieces)
{
    static const double LEAST_PIECE = 8;
    Box bounds = winding_bounds(winding);
    for (int axis = 0; axis < 3 && pieces->count <= MOST_DICED_PIECES; axis++) {
        Plane cut = {.distance = size * floor(box_centre(bounds).at[axis] / size + 0.5)};
        cut.normal.at[axis] = 1;
        Winding front, back;
        if (cut.distance - bounds.mins.at[axis] >= LEAST_PIECE
            && bounds.maxs.at[axis] - cut.distance >= LEAST_PIECE
            && winding_split(arena, winding, cut, 0.01, &front, &back) == SIDE_BOTH) {
            winding_dice(arena, front, size, pieces);
            winding_dice(arena, back, size, pieces);
            return;
        }
    }
    LIST_PUSH(arena, pieces, winding);
}
