#include "compilers/cleave/targets/kerosene.h"

#include "compilers/cleave/collision/collision.h"
#include "compilers/cleave/faces/lightmaps.h"
#include "compilers/cleave/faces/listing.h"
#include "compilers/cleave/targets/assemble.h"
#include "compilers/cleave/targets/compact.h"
#include "compilers/cleave/targets/light_inputs.h"
#include "compilers/formats/kerosene/kbsp.h"
#include "compilers/formats/ksurf.h"
#include "compilers/formats/portal_file.h"

static void list_brushes(Scene *scene, Level *level)
{
    Arena *arena = scene->arena;
    IndexList *lists = NEW(arena, IndexList, level->leaves.count + level->models.count);
    collision_build(scene, level, lists);
    for (size_t i = 1; i < level->models.count; i++) {
        uint32_t contents = level->brushes.items[lists[level->leaves.count].items[0]].contents;
        LIST_PUSH(arena, &level->leaves,
                  (Leaf){contents, NO_CLUSTER, .bounds = level->models.items[i].bounds});
    }
    for (size_t leaf = 0; leaf < level->leaves.count; leaf++)
        level->leaves.items[leaf].brushes =
            listing_append(arena, &level->leaf_brushes, lists[leaf]);
}

/* Resonance reads no group, so an edit to a group's light must not change its input. */
static Bytes surfaces_without_groups(Arena *arena, Level level)
{
    Group world = {GROUP_WORLD};
    level.groups.items = &world;
    level.groups.count = 1;
    level.prop_corners.count = level.slides.count = 0;
    level.faces.items = arena_copy(arena, level.faces.items, level.faces.count, sizeof(Face));
    for (size_t i = 0; i < level.faces.count; i++)
        level.faces.items[i].group = 0;
    return ksurf_write(arena, &level);
}

static bool finish(Scene *scene, const Space *space, CleaveOutput *out, Error *err)
{
    Job *job = scene->job;
    Clusters clusters = clusters_build(scene->arena, space);
    Faces faces = faces_build(scene, space);
    Level level = assemble_level(scene, space, &clusters, faces.drawn);
    assemble_leaf_faces(scene, &level);
    list_brushes(scene, &level);
    compact_level(scene, &level);
    lightmaps_measure(scene->arena, &level, &scene->source->findings);
    LevelFile kbsp;
    if (!findings_passed(&scene->source->findings, err)
        || !kbsp_store_level(scene->arena, &level, &kbsp, err))
        return false;
    out->geometry = level_file_write(job->arena, &kbsp);
    out->portals = portal_file_write(job->arena, FORMAT_KBSP, &clusters.portals, &level);
    light_inputs_add(scene, &level);
    out->surfaces = ksurf_write(job->arena, &level);
    out->absorption = surfaces_without_groups(job->arena, level);
    out->walkmap = kwalk_write(job->arena, faces.walkable.items, faces.walkable.count);
    job_log(job, "%zu faces, %zu leaves, %u clusters, %zu portals, %zu models, %zu walkable faces",
            level.faces.count, level.leaves.count, level.cluster_count,
            clusters.portals.portals.count, level.models.count, faces.walkable.count);
    return true;
}

const CleaveTarget KEROSENE_CLEAVE_TARGET = {.finish = finish};
