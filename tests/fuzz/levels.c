/* Compiled levels, and their side files. */
#include "compilers/radiance/radiance.h"
#include "compilers/resonance/resonance.h"
#include "compilers/tools/inspect/audit.h"
#include "compilers/tools/inspect/lightmap_sheet.h"
#include "compilers/tools/inspect/needs.h"
#include "compilers/tools/inspect/topics.h"
#include "compilers/tools/preview/preview.h"
#include "compilers/umbra/umbra.h"
#include "tests/fuzz/fuzz.h"

static void draw(Trial *trial, PreviewInput input)
{
    Bytes glb;
    input.content = trial->content;
    PreviewInput other = input;
    other.shown = trial->input.size % 2 ? SHOWN_GRID : SHOWN_DIRECTION;
    preview_open(&trial->job, &other, &(Error){0});
    Preview *preview = preview_open(&trial->job, &input, &trial->err);
    if (!trial_passed(trial, preview != NULL))
        return;
    preview_draw(preview, (PictureRequest){{16, 12}, (Mode)(trial->input.size % 3)});
    preview_draw(preview, (PictureRequest){{16, 12}, MODE_LIT, true});
    trial_passed(trial, preview_export(preview, &glb, &trial->err));
}

void fuzz_level(Trial *trial)
{
    static const char *const TOPICS[] = {"info",     "faces",     "entities",
                                         "classes",  "textures",  "worldspawn",
                                         "clusters", "lightmaps", "limits"};
    Compiled compiled;
    Bytes png;
    if (!trial_passed(trial, compiled_read(trial->arena, trial->input, &compiled, &trial->err)))
        return;
    for (size_t i = 0; i < COUNT_OF(TOPICS); i++)
        trial_check_json(topic_named(TOPICS[i])->describe(trial->arena, &compiled));
    trial_check_json(audit_document(trial->arena, &compiled));
    needs_of_level(trial->arena, trial->content, &compiled);
    trial_passed(trial, lightmap_sheet(trial->arena, &compiled, &png, &trial->err));
    level_file_write(trial->arena, &compiled.file);
    draw(trial, (PreviewInput){trial->input});
}

static void listen_to(Trial *trial, ResonanceInput input)
{
    Bytes lumps;
    trial_passed(trial, resonance_run(&trial->job, &input, &lumps, &trial->err));
}

/* The input is a level's size in four bytes, the level, and then its portals or its .ksurf. */
void fuzz_stages(Trial *trial)
{
    Reader reader = {trial->input};
    Bytes level = reader_bytes(&reader, reader_u32(&reader));
    Bytes side = reader_bytes(&reader, reader_left(&reader)), lumps;
    Compiled compiled;
    RadianceOutput light;
    trial->options->quality = QUALITY_FAST;
    if (!trial_passed(trial, compiled_read(trial->arena, level, &compiled, &trial->err)))
        return;
    bool is_portals = side.size && !bytes_start_with(side, "KSRF");
    if (compiled.file.format->has_acoustics)
        listen_to(trial,
                  (ResonanceInput){level, is_portals ? side : (Bytes){0}, "portals",
                                   is_portals ? (Bytes){0} : side, .entities = compiled.entities});
    if (is_portals) {
        UmbraInput input = {level, side, "portals"};
        trial_passed(trial, umbra_run(&trial->job, &input, &lumps, &trial->err));
        draw(trial, (PreviewInput){level, .leak = side, .beside = {side, side}});
        return;
    }
    RadianceInput input = {level, side, .entities = compiled.entities};
    trial_passed(trial, radiance_run(&trial->job, &input, &light, &trial->err));
}
