#include "compilers/cleave/targets/light_inputs.h"

#include "base/index_table.h"
#include "base/text.h"
#include "compilers/cleave/tree/csg.h"

/* A lightmap cannot show more. */
static const double WIDEST_SLIDE = 256;

/* ericw-tools finds only the level's own textures, so a map's author saw a plain light for any
 * other. */
static bool has_material(const Level *level, const char *name)
{
    for (size_t i = 0; i < level->materials.count; i++)
        if (text_equal_any_case(text_file_name(level->materials.items[i].name),
                                text_file_name(name)))
            return true;
    return false;
}

static void add_slide(Scene *scene, Level *level, const char *name)
{
    Arena scratch = arena_like(scene->arena);
    Image image;
    if (has_material(level, name)
        && materials_image(scene->source->library, &scratch, name, &image)) {
        double shrink = smaller(WIDEST_SLIDE / larger(image.width, image.height), 1);
        image = image_resized(&scratch, image, (uint32_t)ceil(image.width * shrink),
                              (uint32_t)ceil(image.height * shrink));
        size_t texels = (size_t)image.width * image.height;
        LIST_PUSH(scene->arena, &level->slides,
                  (Slide){name, image.width, image.height,
                          arena_copy(scene->arena, image.texels, texels, sizeof(Texel))});
    } else {
        job_warn(
            scene->job, "bad_light_value", NULL, "Put it on a face, and add a WAD that holds it.",
            "the texture %.60s is not in the level, so the lights that project it are plain", name);
    }
    arena_destroy(&scratch);
}

typedef struct {
    const Scene *scene;
    const Space *space;
    CornerList *of_solid;
} UndrawnSides;

static void find_undrawn_sides(void *context, size_t index, Worker *worker)
{
    const UndrawnSides *work = context;
    const Scene *scene = work->scene;
    const Solid *solid = &scene->solids.items[index];
    IndexList neighbours = {0};
    if (solid->model || solid->is_slab || (solid->contents & CONTENTS_SKY)
        || !(solid->contents & (CONTENTS_SOLID | MASK_LIQUID)))
        return;
    for (uint32_t i = 0; i < solid->side_count; i++) {
        const SolidSide *side = &solid->sides[i];
        if (!(side->flags & SURFACE_NODRAW) || (solid->structural && !side->faces_inside))
            continue;
        if (!neighbours.items)
            neighbours = csg_neighbours(scene, worker->scratch, (uint32_t)index);
        WindingList parts =
            csg_visible_parts(scene, worker->scratch, (uint32_t)index, i, neighbours);
        for (const Winding *part = parts.items; part && part < parts.items + parts.count; part++) {
            if (!tree_faces(&work->space->tree, work->space->open, worker->scratch, *part,
                            scene_plane(scene, side->plane).normal))
                continue;
            for (uint32_t k = 0; k < 3 * (part->count - 2); k++)
                LIST_PUSH(worker->results, &work->of_solid[index],
                          part->points[k % 3 ? k / 3 + k % 3 : 0]);
        }
    }
}

void light_inputs_add_undrawn_sides(Scene *scene, const Space *space)
{
    if (!scene->rules->contents_stop_light)
        return;
    UndrawnSides work = {scene, space, NEW(scene->arena, CornerList, scene->solids.count)};
    parallel_for(scene->job->pool, scene->solids.count, find_undrawn_sides, &work);
    for (size_t i = 0; i < scene->solids.count; i++)
        for (size_t k = 0; k < work.of_solid[i].count; k++)
            LIST_PUSH(scene->arena, &scene->prop_corners, work.of_solid[i].items[k]);
}

void light_inputs_add(Scene *scene, Level *level)
{
    level->prop_corners = scene->prop_corners;
    level->keeps_reflectivity = scene->rules->has_zhlt_entities;
    const MapEntityList *entities = &scene->source->map.entities;
    IndexTable seen = {.arena = scene->arena};
    for (size_t i = 0; i < entities->count; i++) {
        const char *name = key_text(keys_in(scene->dialect, &entities->items[i].keys), KEY_SLIDE);
        uint32_t unused;
        if (!name || index_table_get(&seen, text_hash_any_case(name), &unused))
            continue;
        index_table_add(&seen, text_hash_any_case(name), 0);
        add_slide(scene, level, name);
    }
}
