/* The files that a map or a project draws on. */
#include "compilers/assets/forge/gltf.h"
#include "compilers/assets/timbre/timbre.h"
#include "compilers/formats/archive/pk3.h"
#include "compilers/formats/image/indexed.h"
#include "compilers/formats/image/picture.h"
#include "compilers/formats/kerosene/kmat.h"
#include "compilers/formats/kerosene/kmdl.h"
#include "compilers/formats/kerosene/kproj.h"
#include "compilers/formats/kerosene/kres.h"
#include "compilers/formats/kerosene/kwalk.h"
#include "compilers/formats/kerosene/measure.h"
#include "compilers/formats/model/mesh_file.h"
#include "compilers/formats/model/obj.h"
#include "compilers/formats/portal_file.h"
#include "compilers/formats/quake/args_file.h"
#include "compilers/formats/quake/rad_file.h"
#include "compilers/formats/quake/studio_model.h"
#include "compilers/formats/quake/wad.h"
#include "compilers/formats/quake3/map_options.h"
#include "compilers/formats/text/entity_text.h"
#include "compilers/input/content/shader.h"
#include "tests/fuzz/fuzz.h"

/* Larger pictures only take longer. */
enum { MOST_TEXELS = 1 << 18 };

static void read_shaders(Trial *trial, const SourceText *text)
{
    ShaderStartList starts = {0};
    ShaderTables tables = shader_tables(trial->arena);
    Shader shader;
    trial_passed(trial, shader_script_split(trial->arena, text, &starts, &trial->err));
    for (size_t i = 0; i < starts.count; i++)
        trial_passed(trial, shader_read(trial->arena, &tables, (ShaderBases){0}, text,
                                        starts.items[i].offset, &shader, &trial->err));
}

static void read_sound_settings(Trial *trial, const SourceText *text)
{
    Block root;
    if (!trial_passed(trial, keyvalues_parse(trial->arena, text, &root, &trial->err)))
        return;
    for (const Block *block = root.first_child; block; block = block->next)
        for (size_t i = 0; i < block->pairs.count; i++)
            trial_passed(trial, timbre_check_setting(&block->pairs.items[i], &trial->err));
}

void fuzz_text(Trial *trial)
{
    Arena *arena = trial->arena;
    Error *err = &trial->err;
    Bytes input = trial->input;
    SourceText text;
    EntityList entities;
    Kmat material;
    Kproj project;
    Portals portals;
    if (trial_passed(trial, source_text_open("input", input, &text, err))) {
        read_shaders(trial, &text);
        read_sound_settings(trial, &text);
    }
    if (trial_passed(trial, entity_text_read(arena, input, &entities, err)))
        entity_text_write(arena, &entities);
    if (trial_passed(trial, entities_read(arena, input, &entities, err)))
        entities_write(arena, &entities);
    if (trial_passed(trial, kmat_read(arena, "input", input, &material, err)))
        kmat_write_payload(arena, &material);
    if (trial_passed(trial, kproj_read(arena, "input", input, &project, err)))
        kproj_write_shipped(arena, &project);
    SourceText lights;
    bool is_text = source_text_open("input", input, &lights, err);
    if (is_text)
        rad_file_read(arena, &lights, &(PairList){0});
    if (is_text)
        map_options_read(&lights, false, &(Buffer){.arena = arena});
    trial_passed(trial, is_text && args_file_read(&lights, &(Buffer){.arena = arena}, err));
    for (Target target = 0; target < TARGET_COUNT; target++)
        trial_passed(trial, portal_file_read(arena, target_rules(target)->format, "input", input,
                                             &portals, err));
}

static void read_wad(Trial *trial)
{
    Wad wad;
    Miptex miptex;
    if (!trial_passed(trial, wad_open(trial->arena, trial->input, &wad, &trial->err)))
        return;
    for (size_t i = 0; i < wad.textures.count; i++)
        if (trial_passed(trial, miptex_open(wad.textures.items[i].record,
                                            wad.textures_have_palettes, &miptex, &trial->err)))
            miptex_decode(trial->arena, &miptex, miptex.palette ? miptex.palette : wad.palette,
                          true);
}

static void read_archives(Trial *trial)
{
    Vault vault;
    Pk3 package;
    Bytes file;
    if (trial_passed(trial, vault_open(trial->arena, trial->input, &vault, &trial->err)))
        for (size_t i = 0; i < vault.count; i++)
            vault_entry_is_intact(vault_find(&vault, vault.items[i].key));
    if (trial_passed(trial, pk3_open(trial->arena, trial->input, &package, &trial->err)))
        for (size_t i = 0; i < package.entries.count && i < 4; i++)
            trial_passed(trial, pk3_read(trial->arena, &package, &package.entries.items[i], &file,
                                         &trial->err));
}

static void read_textures(Trial *trial)
{
    Ktex texture;
    Image image;
    if (trial_passed(trial, ktex_open(trial->input, &texture, &trial->err)))
        ktex_decode(trial->arena, &texture);
    if (measure_open(trial->input, &texture) && texture.channels != MEASURED_OPAQUE)
        measure_decode(trial->arena, &texture);
    if (trial_passed(trial, picture_size(trial->input, &image, &trial->err))
        && (size_t)image.width * image.height <= MOST_TEXELS)
        trial_passed(trial, picture_decode(trial->arena, trial->input, &image, &trial->err));
    if (is_indexed_image(trial->input))
        trial_passed(trial, indexed_image_decode(trial->arena, trial->input, &(IndexedImage){0},
                                                 &trial->err));
}

void fuzz_container(Trial *trial)
{
    Kmat material;
    WalkFaceList faces;
    read_wad(trial);
    read_archives(trial);
    read_textures(trial);
    kres_references(trial->arena, trial->input, "KMDL");
    trial_passed(trial, kmdl_read_shape(trial->arena, trial->input, &(Kmdl){0}, &trial->err));
    trial_passed(trial, kmat_read(trial->arena, "input", trial->input, &material, &trial->err));
    trial_passed(trial, kwalk_read(trial->arena, trial->input, &faces, &trial->err));
}

void fuzz_model(Trial *trial)
{
    SourceText text;
    Kmdl model = {0};
    if (trial_passed(trial, source_text_open("input", trial->input, &text, &trial->err))
        && trial_passed(trial, obj_read(trial->arena, &text, (ObjOptions){1}, &model, &trial->err)))
        kmdl_write_payload(trial->arena, &model);
    static const char *const NAMES[] = {"a.ase", "a.md3", "a.iqm", "a.obj"};
    for (size_t i = 0; i < COUNT_OF(NAMES); i++)
        trial_passed(trial, mesh_file_read(&(MeshFile){trial->arena, NAMES[i], trial->input,
                                                       .err = &trial->err}));
    for (uint32_t choice = 0; choice < 2; choice++)
        trial_passed(trial,
                     studio_model_read(trial->arena,
                                       &(StudioInput){trial->input, trial->input, choice, choice},
                                       &(StudioTriangleList){0}, &(size_t){0}, &trial->err));
    studio_model_other_files(trial->arena, "a.mdl", trial->input);
    json_t *document = json_loads(trial->text, 0, NULL);
    if (json_is_object(document)) {
        gltf_strip(document);
        if (trial_passed(trial, gltf_check(trial->arena, document, &trial->err)))
            gltf_restate(document);
    }
    json_decref(document);
}
