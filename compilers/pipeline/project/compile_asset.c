#include "compilers/pipeline/project/compile_asset.h"

#include "base/file.h"
#include "base/folder.h"
#include "base/text.h"
#include "compilers/assets/alchemy/alchemy.h"
#include "compilers/assets/forge/forge.h"
#include "compilers/assets/timbre/timbre.h"
#include "compilers/formats/kerosene/kmat.h"
#include "compilers/formats/kerosene/ktex.h"
#include "compilers/formats/text/keyvalues.h"

/* Cleave would measure a broken texture or material, so those are checked. */
static bool copy(AssetWork *work, Error *err)
{
    const char *path = work->order->output;
    Error cause;
    work->result.data = work->source;
    if ((text_ends_any_case(path, ".ktex") && !ktex_open(work->source, &(Ktex){0}, &cause))
        || (text_ends_any_case(path, ".kmat_c")
            && !kmat_read(work->scratch, path, work->source, &(Kmat){0}, &cause)))
        return error_set(err, ERROR_INPUT, "bad_asset", "%s", cause.message);
    return true;
}

static bool compile(AssetWork *work, Error *err)
{
    static bool (*const COMPILERS[])(AssetWork *,
                                     Error *) = {[ASSET_TEXTURE] = alchemy_compile_texture,
                                                 [ASSET_MATERIAL] = alchemy_compile_material,
                                                 [ASSET_SOUND] = timbre_compile,
                                                 [ASSET_MODEL] = forge_compile,
                                                 [ASSET_COPY] = copy};
    const AssetOrder *order = work->order;
    Arena *home = order->class == ASSET_COPY ? work->arena : work->scratch;
    Block settings;
    if (!keyvalues_parse(work->scratch, &(SourceText){"settings", bytes_of_text(order->settings)},
                         &settings, err)
        || (order->sources.count
            && !file_read(home, path_join(work->scratch, work->root, order->sources.items[0]),
                          &work->source, err)))
        return false;
    work->settings = settings.pairs;
    return COMPILERS[order->class](work, err);
}

AssetResult asset_compile(Arena *arena, Arena *scratch, const char *root, const AssetOrder *order)
{
    AssetWork work = {arena, scratch, root, order};
    Error err = {0};
    if (compile(&work, &err))
        return work.result;
    if (err.kind == ERROR_SERVER)
        work.result.fault = err;
    else
        asset_refuse_for(arena, &work.result.problems, order->origin, &err);
    return work.result;
}

/* Assimp's C interface keeps its last error in a global. */
bool asset_class_is_reentrant(AssetClass class)
{
    return class != ASSET_MODEL;
}
