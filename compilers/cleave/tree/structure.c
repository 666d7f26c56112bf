#include "compilers/cleave/tree/structure.h"

#include "compilers/cleave/tree/csg.h"
#include "compilers/cleave/tree/leak.h"

typedef struct {
    Scene *scene;
    Structure *structure;
} Pass;

static void find_facets(void *context, size_t index, Worker *worker)
{
    const Pass *pass = context;
    const Solid *solid = &pass->scene->solids.items[index];
    FacetList found = {0};
    IndexList neighbours = solid->structural
                               ? csg_neighbours(pass->scene, worker->scratch, (uint32_t)index)
                               : (IndexList){0};
    for (uint32_t i = 0; i < solid->side_count && solid->structural; i++) {
        WindingList parts =
            csg_structural_parts(pass->scene, worker->scratch, (uint32_t)index, i, neighbours);
        for (size_t k = 0; k < parts.count; k++)
            LIST_PUSH(
                worker->scratch, &found,
                (Facet){winding_copy(worker->results, parts.items[k]), solid->sides[i].plane});
    }
    pass->structure->facets[index] = facets_copy(worker->results, found);
}

static FacetList all_facets(const Scene *scene, Structure *structure)
{
    FacetList all = {0};
    for (size_t i = 0; i < scene->solids.count; i++)
        for (size_t k = 0; k < structure->facets[i].count; k++)
            LIST_PUSH(&structure->arena, &all, structure->facets[i].items[k]);
    return all;
}

static Flood flood_roughly(Scene *scene, Structure *structure)
{
    arena_destroy(&structure->arena);
    structure->facets = NEW(&structure->arena, FacetList, scene->solids.count);
    parallel_for(scene->job->pool, scene->solids.count, find_facets, &(Pass){scene, structure});
    structure->rough = space_build(scene, &structure->arena, all_facets(scene, structure), NULL);
    return flood_space(scene, &structure->arena, &structure->rough);
}

static bool faces_the_void(const Scene *scene, Structure *structure, const Flood *flood,
                           size_t solid)
{
    for (size_t i = 0; i < structure->facets[solid].count; i++) {
        Facet facet = structure->facets[solid].items[i];
        if (tree_faces(&structure->rough.tree, flood->outside, &structure->arena, facet.winding,
                       scene_plane(scene, facet.plane).normal))
            return true;
    }
    return false;
}

static void make_structural(Solid *solid)
{
    solid->structural = true;
    solid->contents = CONTENTS_SOLID;
    solid->rank = RANK_SOLID;
}

/* Other compilers take glass for a wall, and maps rely on that. So if sealing with all of it
 * helps, the panes that face the void stay walls, and the rest go back to being glass. */
static Flood seal_with_glass(Scene *scene, Structure *structure, Flood leaking)
{
    Solid *solids = scene->solids.items;
    size_t count = scene->solids.count, panes = 0;
    for (size_t i = 0; i < count; i++)
        panes += solids[i].could_seal;
    if (!panes)
        return leaking;
    const Solid *originals = arena_copy(scene->arena, solids, count, sizeof *solids);
    for (size_t i = 0; i < count; i++)
        if (solids[i].could_seal)
            make_structural(&solids[i]);
    Flood flood = flood_roughly(scene, structure);
    bool sealed = !flood.leaking_seeds;
    if (!sealed && !scene->job->options->ignore_leaks)
        return flood; /* this leak is the one to mend */
    for (size_t i = 0; i < count; i++) {
        Vec3 centre = box_centre(solids[i].bounds);
        if (solids[i].could_seal && sealed && faces_the_void(scene, structure, &flood, i))
            findings_add(&scene->source->findings, TOPIC_GLASS_SEALS,
                         (Where){solids[i].place, &centre},
                         "this see-through brush has the void behind it, so it is built as a wall");
        else
            solids[i] = originals[i];
    }
    return flood_roughly(scene, structure);
}

bool structure_flood(Scene *scene, Structure *out, Error *err)
{
    Findings *findings = &scene->source->findings;
    *out = (Structure){arena_like(scene->arena)};
    Flood flood = flood_roughly(scene, out);
    if (!findings_passed(findings, err))
        return false;
    if (flood.leaking_seeds)
        flood = seal_with_glass(scene, out, flood);
    const Options *options = scene->job->options;
    if (flood.leaking_seeds)
        out->leak = leak_report(scene, all_facets(scene, out), &out->rough, &flood);
    else if (flood.sealed_seeds && !options->no_fill)
        out->rough.open = flood.inside;
    else if (!options->no_fill && !options->ignore_leaks)
        findings_add(
            findings, TOPIC_NO_ENTITY_INSIDE, (Where){place_nowhere()}, "%s",
            scene->seeds.count
                ? "every point entity is in solid, so nothing tells the level's inside from its "
                  "outside"
                : "the map has no point entity, so nothing tells its inside from its outside");
    return findings_passed(findings, err);
}

static void keep_inner_facets(void *context, size_t index, Worker *worker)
{
    const Pass *pass = context;
    const Space *rough = &pass->structure->rough;
    Solid *solid = &pass->scene->solids.items[index];
    FacetList *facets = &pass->structure->facets[index];
    size_t kept = 0;
    for (size_t i = 0; i < facets->count; i++) {
        Facet facet = facets->items[i];
        if (!tree_faces(&rough->tree, rough->open, worker->scratch, facet.winding,
                        scene_plane(pass->scene, facet.plane).normal))
            continue;
        facets->items[kept++] = facet;
        for (uint32_t k = 0; k < solid->side_count; k++)
            solid->sides[k].faces_inside |= solid->sides[k].plane == facet.plane;
    }
    facets->count = kept;
    for (const SolidSide *side = solid->sides; side < solid->sides + solid->side_count; side++)
        if (((side->flags & SURFACE_HINT) || solid->rank == RANK_VISBLOCKER) && !solid->model
            && !solid->structural)
            LIST_PUSH(worker->results, facets, (Facet){side->winding, side->plane, true});
}

/* A cluster sees all that any point of it sees, so a long one makes the engine draw too much. In a
 * vast level the blocks grow, since the time that visibility takes grows fast with their count. */
static void add_block_hints(Scene *scene, Structure *structure, FacetList *facets)
{
    enum { MOST_BLOCKS_ACROSS = 8 };
    Vec3 sizes = key_vector(keys_in(scene->dialect, scene->entities.items), KEY_BLOCK_SIZE);
    Box bounds = structure->rough.bounds;
    for (int axis = 0; axis < 3; axis++) {
        double size = sizes.at[axis];
        if (!(size >= 1))
            continue;
        while (size * MOST_BLOCKS_ACROSS < box_size(bounds).at[axis])
            size *= 2;
        for (int i = (int)ceil(bounds.mins.at[axis] / size); i * size < bounds.maxs.at[axis]; i++) {
            Plane plane = {.distance = i * size};
            plane.normal.at[axis] = 1;
            uint32_t index =
                planes_intern(&scene->planes, plane, vec3_scale(plane.normal, plane.distance));
            LIST_PUSH(&structure->arena, facets,
                      (Facet){winding_of_plane(&structure->arena, plane, bounds), index, true});
        }
    }
}

Space structure_refine(Scene *scene, Structure *structure)
{
    parallel_for(scene->job->pool, scene->solids.count, keep_inner_facets,
                 &(Pass){scene, structure});
    FacetList facets = all_facets(scene, structure);
    if (scene->target->format->has_surfaces)
        add_block_hints(scene, structure, &facets);
    return space_build(scene, scene->arena, facets, &structure->rough);
}

void structure_destroy(Structure *structure)
{
    arena_destroy(&structure->arena);
}
