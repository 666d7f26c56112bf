#include "compilers/assets/forge/forge.h"

#include "base/text.h"
#include "compilers/assets/forge/scene.h"
#include "compilers/formats/kerosene/kres.h"
#include "compilers/formats/model/obj.h"

static const float UNITS_PER_METRE = 39.37008F;

static const char *engine_material(const AssetWork *work, const char *name)
{
    const PairList *settings = &work->settings;
    const char *renaming = arena_printf(work->scratch, "%s=", name),
               *usual = pairs_get(settings, "default-material");
    for (size_t i = 0; i < settings->count; i++)
        if (text_equal(settings->items[i].key, "material")
            && text_starts_any_case(settings->items[i].value, renaming))
            return settings->items[i].value + strlen(renaming);
    return *name && !text_equal(name, "default") ? name : usual ? usual : "dev/grid";
}

static bool read_model(AssetWork *work, Kmdl *model, Error *err)
{
    const PairList *settings = &work->settings;
    float scale = (float)pairs_number(settings, "scale", 1);
    if (!text_ends_any_case(work->order->origin, ".obj"))
        return scene_read(work, scale * UNITS_PER_METRE, model, err);
    ObjOptions options = {
        scale * (pairs_switch(settings, "scale-metres", false) ? UNITS_PER_METRE : 1),
        pairs_switch(settings, "z-up", false), pairs_switch(settings, "recompute-normals", false)};
    SourceText text;
    return source_text_open(work->order->origin, work->source, &text, err)
           && obj_read(work->scratch, &text, options, model, err);
}

bool forge_compile(AssetWork *work, Error *err)
{
    Arena *arena = work->scratch;
    Kres resource = {"KMDL", "forge", text_file_name(work->order->origin), work->source,
                     .lists_references = true};
    Kmdl model = {0};
    if (!work->source.size)
        return error_set(err, ERROR_INPUT, "bad_asset", "the file is empty");
    if (!read_model(work, &model, err))
        return false;
    if (!model.meshes.count)
        return error_set(err, ERROR_INPUT, "bad_asset", "it has no faces");
    for (size_t i = 0; i < model.meshes.count; i++) {
        KmdlMesh *mesh = &model.meshes.items[i];
        mesh->material = engine_material(work, mesh->material);
        LIST_PUSH(arena, &resource.references,
                  arena_printf(arena, "materials/%s.kmat_c", mesh->material));
    }
    work->result.data = kres_write(work->arena, &resource, kmdl_write_payload(arena, &model));
    return true;
}
