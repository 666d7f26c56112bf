#include "compilers/input/recipe/construct.h"

#include "compilers/formats/text/ron_schema.h"
#include "compilers/input/recipe/account.h"
#include "compilers/input/recipe/damage.h"
#include "compilers/input/recipe/model.h"
#include "compilers/input/recipe/surroundings.h"

#include <stdlib.h>

/* All of it but the map is gone once the brushes are made. Must stay where it is. */
typedef struct {
    Map *map;
    Findings *findings;
    RecipeFiles files;
    Arena arena, scratch;
    Csg csg;
    Recipe recipe;
    Building building;
} RecipeBuild;

static void build_open(RecipeBuild *build, Map *map, Findings *findings, RecipeFiles files,
                       WorkCount so_far)
{
    *build = (RecipeBuild){map, findings, files, arena_like(map->arena), arena_like(map->arena)};
    build->csg = (Csg){&build->arena, &build->scratch, so_far};
}

static void build_close(RecipeBuild *build)
{
    arena_destroy(&build->arena);
    arena_destroy(&build->scratch);
}

static void tell_omissions(const RecipeBuild *build)
{
    for (size_t i = 0; i < build->recipe.omissions.count; i++) {
        const Omission *omission = &build->recipe.omissions.items[i];
        bool in_library = omission->document == &build->recipe.library;
        Place place = {in_library ? build->files.library : build->files.recipe,
                       omission->at->offset, NO_ID, NO_ID};
        findings_add(build->findings, TOPIC_UNSUPPORTED, (Where){place}, "%s: %s",
                     ron_path(omission->document, omission->at), omission->what);
    }
}

static bool raise_building(RecipeBuild *build, size_t brushes_before, Error *err)
{
    const SourceText *texts = build->map->files.items;
    RecipeFiles files = build->files;
    Recipe *recipe = &build->recipe;
    if (!recipe_read(&build->arena, &texts[files.recipe], recipe, err)
        || (files.damage != NO_FILE && !recipe_read_damage(recipe, &texts[files.damage]))
        || (files.library != NO_FILE && !recipe_read_library(recipe, &texts[files.library]))
        || !building_raise(&build->csg, recipe, brushes_before, &build->building))
        return false;
    tell_omissions(build);
    return true;
}

static const char *text_of(Arena *arena, json_t *document)
{
    char *dumped = json_dumps(document, JSON_COMPACT);
    const char *text = arena_printf(arena, "%s", dumped ? dumped : "null");
    free(dumped);
    json_decref(document);
    return text;
}

static bool make_entities(RecipeBuild *build, RecipeTotals *recipes, const RecipeRequest *request,
                          MapEntityList *out)
{
    Arena *arena = build->map->arena;
    Building *building = &build->building;
    const RonDocument *document = &build->recipe.document;
    MapEntity world = {.place = {build->files.recipe, document->root->offset, NO_ID, NO_ID}};
    Site site = {build->map,         build->findings,    build->files.recipe, &world,
                 request->placement, request->collision, !request->is_prefab};
    Csg measuring = {&build->arena, &build->scratch, recipes->measuring, .only_measures = true};
    Overlaps overlaps = overlaps_find(&measuring, building);
    account_tell_overlaps(&site, building, &overlaps);
    if (!damage_replay(building))
        return false;
    account_tell_debris(&site, building, build->files.damage);
    brushes_add_building(&site, building);
    if (!evaluate_may_go_on(&build->csg, document, ron_field(document->root, "instances")))
        return false;
    recipes->brushes += world.brushes.count;
    const char *report =
        text_of(arena, account_document(&measuring, building, &overlaps, world.brushes.count));
    LIST_PUSH(arena, &recipes->reports, report);
    recipes->measuring = measuring.work;

    pairs_set(arena, &world.keys.pairs, "classname", "worldspawn");
    pairs_set(arena, &world.keys.pairs, "message", arena_printf(arena, "%.200s", build->recipe.id));
    *out = (MapEntityList){0};
    LIST_PUSH(arena, out, world);
    if (request->is_alone)
        surroundings_add(&site, building, out);
    out->items[0] = world;
    return true;
}

bool construct_entities(Map *map, Findings *findings, RecipeTotals *recipes,
                        const RecipeRequest *request, MapEntityList *out, Error *err)
{
    RecipeBuild build;
    build_open(&build, map, findings, request->files, recipes->cutting);
    bool ok = raise_building(&build, recipes->brushes, err)
              && make_entities(&build, recipes, request, out);
    recipes->cutting = build.csg.work;
    build_close(&build);
    return ok;
}

bool construct_model(Map *map, Findings *findings, RecipeFiles files, MaterialLibrary *materials,
                     Bytes *out, Error *err)
{
    RecipeBuild build;
    build_open(&build, map, findings, files, (WorkCount){0});
    bool ok = raise_building(&build, 0, err) && damage_replay(&build.building)
              && model_write(map->arena, &build.building, materials, out);
    build_close(&build);
    return ok;
}
