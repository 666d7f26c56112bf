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
    Workshop shop;
    Recipe recipe;
    Building building;
} Works;

static void works_open(Works *works, Map *map, Findings *findings, RecipeFiles files, Effort so_far)
{
    *works = (Works){map, findings, files, arena_like(map->arena), arena_like(map->arena)};
    works->shop = (Workshop){&works->arena, &works->scratch, so_far};
}

static void works_close(Works *works)
{
    arena_destroy(&works->arena);
    arena_destroy(&works->scratch);
}

static void tell_omissions(const Works *works)
{
    for (size_t i = 0; i < works->recipe.omissions.count; i++) {
        const Omission *omission = &works->recipe.omissions.items[i];
        bool in_library = omission->document == &works->recipe.library;
        Place place = {in_library ? works->files.library : works->files.recipe,
                       omission->at->offset, NO_ID, NO_ID};
        findings_add(works->findings, TOPIC_UNSUPPORTED, (Where){place}, "%s: %s",
                     ron_path(omission->document, omission->at), omission->what);
    }
}

static bool raise_building(Works *works, size_t brushes_before, Error *err)
{
    const SourceText *texts = works->map->files.items;
    RecipeFiles files = works->files;
    Recipe *recipe = &works->recipe;
    if (!recipe_read(&works->arena, &texts[files.recipe], recipe, err)
        || (files.damage != NO_FILE && !recipe_read_damage(recipe, &texts[files.damage]))
        || (files.library != NO_FILE && !recipe_read_library(recipe, &texts[files.library]))
        || !building_raise(&works->shop, recipe, brushes_before, &works->building))
        return false;
    tell_omissions(works);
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

static bool make_entities(Works *works, Estate *estate, const Commission *commission,
                          MapEntityList *out)
{
    Arena *arena = works->map->arena;
    Building *building = &works->building;
    const RonDocument *document = &works->recipe.document;
    MapEntity world = {.place = {works->files.recipe, document->root->offset, NO_ID, NO_ID}};
    Site site = {works->map,
                 works->findings,
                 works->files.recipe,
                 &world,
                 commission->placement,
                 commission->collision,
                 !commission->is_prefab};
    Workshop measuring = {&works->arena, &works->scratch, estate->measuring, .only_measures = true};
    Overlaps overlaps = overlaps_find(&measuring, building);
    account_tell_overlaps(&site, building, &overlaps);
    if (!damage_replay(building))
        return false;
    account_tell_debris(&site, building, works->files.damage);
    brushes_add_building(&site, building);
    if (!evaluate_may_go_on(&works->shop, document, ron_field(document->root, "instances")))
        return false;
    estate->brushes += world.brushes.count;
    const char *report =
        text_of(arena, account_document(&measuring, building, &overlaps, world.brushes.count));
    LIST_PUSH(arena, &estate->reports, report);
    estate->measuring = measuring.effort;

    pairs_set(arena, &world.keys.pairs, "classname", "worldspawn");
    pairs_set(arena, &world.keys.pairs, "message", arena_printf(arena, "%.200s", works->recipe.id));
    *out = (MapEntityList){0};
    LIST_PUSH(arena, out, world);
    if (commission->is_alone)
        surroundings_add(&site, building, out);
    out->items[0] = world;
    return true;
}

bool construct_entities(Map *map, Findings *findings, Estate *estate, const Commission *commission,
                        MapEntityList *out, Error *err)
{
    Works works;
    works_open(&works, map, findings, commission->files, estate->cutting);
    bool ok = raise_building(&works, estate->brushes, err)
              && make_entities(&works, estate, commission, out);
    estate->cutting = works.shop.effort;
    works_close(&works);
    return ok;
}

bool construct_model(Map *map, Findings *findings, RecipeFiles files, MaterialLibrary *materials,
                     Bytes *out, Error *err)
{
    Works works;
    works_open(&works, map, findings, files, (Effort){0});
    bool ok = raise_building(&works, 0, err) && damage_replay(&works.building)
              && model_write(map->arena, &works.building, materials, out);
    works_close(&works);
    return ok;
}
