#include "base/text.h"
#include "compilers/assets/alchemy/alchemy.h"
#include "compilers/formats/kerosene/kmat.h"
#include "compilers/formats/kerosene/kres.h"

static const char *shader_of(AssetWork *work, const char *spelled)
{
    static const char *const NAMES[][2] = {
        {"lit", "lit"},    {"lightmapped", "lit"}, {"unlit", "unlit"}, {"sky", "sky"},
        {"skybox", "sky"}, {"water", "water"},     {"ui", "ui"}};
    for (size_t i = 0; i < COUNT_OF(NAMES); i++)
        if (text_equal_any_case(spelled, NAMES[i][0]))
            return NAMES[i][1];
    asset_warn(work->arena, &work->result.problems, "odd_asset", work->order->origin,
               "the shader \"%.60s\" is none of lit, unlit, sky, water and ui, so it becomes lit",
               spelled);
    return "lit";
}

static bool names_a_texture(const char *key)
{
    static const char *const KEYS[] = {"$basetexture",  "$bumpmap",       "$roughness",
                                       "$metalnessmap", "$selfillummask", "$ao",
                                       "$detail",       "$envmapmask",    "$blendmodulatetexture",
                                       "$basetexture2", "$bumpmap2"};
    for (size_t i = 0; i < COUNT_OF(KEYS); i++)
        if (text_equal(key, KEYS[i]))
            return true;
    return false;
}

/* So that the file's hash, and with it every byte, is the same however an editor saved it. */
static Bytes as_plain_text(Arena *arena, Bytes text)
{
    Buffer plain = {.arena = arena};
    text = bytes_after_mark(text);
    for (size_t i = 0; i < text.size; i++)
        if (text.data[i] != '\r')
            buffer_u8(&plain, text.data[i]);
    return buffer_bytes(&plain);
}

bool alchemy_compile_material(AssetWork *work, Error *err)
{
    Arena *arena = work->scratch;
    const AssetOrder *order = work->order;
    Bytes text = order->sources.count ? work->source : bytes_of_text(order->settings);
    const char *name = text_with_extension(arena, order->output, ".kmat");
    Kmat material;
    if (!kmat_read(arena, name, text, &material, err))
        return false;
    material.shader = shader_of(work, material.shader);
    Kres resource = {"KMAT", "alchemy", name, as_plain_text(arena, text), .lists_references = true};
    for (const Pair *pair = material.keys.items;
         pair && pair < material.keys.items + material.keys.count; pair++)
        if (names_a_texture(pair->key) && *pair->value)
            LIST_PUSH(arena, &resource.references,
                      text_as_utf8(arena, arena_printf(arena, "materials/%s.ktex",
                                                       pair->value + strspn(pair->value, "/"))));
    work->result.data = kres_write(work->arena, &resource, kmat_write_payload(arena, &material));
    return true;
}
