/* The four stages as commands. Cleave writes the level, and the others rewrite it in place. */
#include "base/file.h"
#include "base/folder.h"
#include "base/text.h"
#include "compilers/cleave/cleave.h"
#include "compilers/cli/commands.h"
#include "compilers/cli/session.h"
#include "compilers/core/model/target.h"
#include "compilers/formats/lightmap.h"
#include "compilers/radiance/radiance.h"
#include "compilers/radiance/switches.h"
#include "compilers/radiance/texture_lights.h"
#include "compilers/resonance/resonance.h"
#include "compilers/umbra/umbra.h"

static const Flag OUTPUT_FLAG = {"output", 'o', "FILE",
                                 "The level to write; the other files go beside it."};
static const Flag PORTALS_FLAG = {"portals", 0, "FILE",
                                  "The portal file, if not the one beside the level."};

/* Empty data removes the file, which would otherwise pass for this compile's. */
static bool replace_beside(Session *session, const char *level, const char *extension, Bytes data,
                           Error *err)
{
    const char *path = text_with_extension(session->arena, level, extension);
    if (data.size)
        return session_write(session, path, data, err);
    session_remove(session, path);
    return true;
}

static bool write_leak(Session *session, const char *level, Bytes leak, Error *err)
{
    const TargetRules *target = target_rules((Target)session->options.target);
    return replace_beside(session, level, target->leak_extensions[0], leak, err)
           && (!target->leak_extensions[1]
               || replace_beside(session, level, target->leak_extensions[1], leak, err));
}

static bool write_side_files(Session *session, const char *level, const CleaveOutput *output,
                             Error *err)
{
    const TargetRules *target = target_rules((Target)session->options.target);
    return replace_beside(session, level, target->format->portals->extension, output->portals, err)
           && (!target->has_walkmap
               || replace_beside(session, level, ".kwalk", output->walkmap, err))
           && (!target->format->embeds_textures
               || replace_beside(session, level, ".lit", (Bytes){0}, err))
           && replace_beside(session, level, ".ksurf", output->surfaces, err)
           && write_leak(session, level, output->leak, err);
}

static bool write_level(Session *session, const char *path, const CleaveOutput *output, Error *err)
{
    LevelFile level;
    if (!level_file_open(output->geometry, &level, err))
        return false;
    level_file_store_entities(session->arena, &level, &output->entities);
    return write_side_files(session, path, output, err)
           && session_write_level(session, path, &level, err);
}

static bool cleave(Session *session, Error *err)
{
    const TargetRules *target = target_rules((Target)session->options.target);
    const char *level = flags_value(session->arguments, &OUTPUT_FLAG);
    level =
        level ? level : text_with_extension(session->arena, session->path, target->level_extension);
    if (project_is_map(level) || path_is_folder(level))
        return error_set(err, ERROR_USAGE, "usage", "-o must name the %s to write, not %s",
                         target->level_extension, level);
    CleaveInput input = session_source(session);
    CleaveOutput output = {0};
    bool ok = cleave_run(&session->job, &input, &output, err);
    if (session->options.quality == QUALITY_CHECK && (ok || output.leak.size))
        return write_leak(session, level, output.leak, err) && ok;
    if (ok)
        return write_level(session, level, &output, err);
    if (output.leak.size) {
        session_remove(session, level);
        write_side_files(session, level, &(CleaveOutput){.leak = output.leak}, err);
    }
    return false;
}

/* Puts a stage's output into the level. */
static bool rewrite(Session *session, Bytes output, LevelPart part, Error *err)
{
    LevelFile level;
    return level_file_open(session->bytes, &level, err)
           && level_file_overlay_bytes(&level, output, part, err)
           && session_write_level(session, session->path, &level, err);
}

static const char *portals_path(const Session *session, LevelFormat format)
{
    const char *given = flags_value(session->arguments, &PORTALS_FLAG);
    const char *extension = format->portals->extension;
    return given ? given : text_with_extension(session->arena, session->path, extension);
}

static bool read_entities(Session *session, EntityList *out, Error *err)
{
    LevelFile level;
    return level_file_open(session->bytes, &level, err)
           && level_file_read_entities(session->arena, &level, out, err);
}

static bool umbra(Session *session, Error *err)
{
    LevelFile level;
    if (!level_file_open(session->bytes, &level, err))
        return false;
    UmbraInput input = {.geometry = session->bytes,
                        .portals_name = portals_path(session, level.format)};
    Bytes output;
    return file_read(session->arena, input.portals_name, &input.portals, err)
           && umbra_run(&session->job, &input, &output, err)
           && rewrite(session, output, PART_VISIBILITY, err);
}

static bool resonance(Session *session, Error *err)
{
    LevelFile level;
    if (!level_file_open(session->bytes, &level, err))
        return false;
    ResonanceInput input = {.geometry = session->bytes,
                            .portals_name = portals_path(session, level.format),
                            .content = session->content};
    bool is_named = flags_value(session->arguments, &PORTALS_FLAG) != NULL;
    Bytes output;
    return ((!is_named && !file_exists(input.portals_name))
            || file_read(session->arena, input.portals_name, &input.portals, err))
           && session_read_beside(session, ".ksurf", &input.surfaces, err)
           && read_entities(session, &input.entities, err)
           && resonance_run(&session->job, &input, &output, err)
           && rewrite(session, output, PART_ACOUSTICS, err);
}

static bool radiance(Session *session, Error *err)
{
    RadianceInput input = {.geometry = session->bytes};
    RadianceOutput output;
    LevelFile level;
    return session_read_beside(session, ".ksurf", &input.surfaces, err)
           && read_entities(session, &input.entities, err)
           && level_file_open(session->bytes, &level, err)
           && texture_lights_read(session->arena, session->content, session->path,
                                  target_of_format(level.format)->dialect, &input.entities, err)
           && radiance_run(&session->job, &input, &output, err)
           && level_file_overlay_bytes(&level, output.lighting, PART_LIGHTING, err)
           && switches_store(session->arena, &level, err)
           && session_write_level(session, session->path, &level, err)
           && (!level.format->has_lit
               || replace_beside(session, session->path, ".lit", output.lit, err));
}

static bool run_cleave(const Arguments *arguments, Error *err)
{
    return session_run(arguments, cleave, err);
}

const Command CLEAVE_COMMAND = {
    .name = "cleave",
    .usage = "MAP [-o FILE]",
    .summary = "Compile a map's geometry, portals and walkmap.",
    .run = run_cleave,
    .least_operands = 1,
    .most_operands = 1,
    .flags = FLAGS(&OUTPUT_FLAG, &CONTENT_FLAG, &DRY_RUN_FLAG, &VERBOSE_FLAG),
    .read_by = READ_BY_CLEAVE,
    .is_stage = true,
};

static bool run_umbra(const Arguments *arguments, Error *err)
{
    return session_run(arguments, umbra, err);
}

const Command UMBRA_COMMAND = {
    .name = "umbra",
    .usage = "BSP",
    .summary = "Add visibility to a level, in place.",
    .run = run_umbra,
    .least_operands = 1,
    .most_operands = 1,
    .flags = FLAGS(&PORTALS_FLAG, &CONTENT_FLAG, &DRY_RUN_FLAG, &VERBOSE_FLAG),
    .read_by = READ_BY_UMBRA,
    .is_stage = true,
};

static bool run_resonance(const Arguments *arguments, Error *err)
{
    if (arguments->options.resonance_fast && arguments->options.resonance_extra)
        return error_set(err, ERROR_USAGE, "usage", "give --fast or --extra, not both");
    return session_run(arguments, resonance, err);
}

const Command RESONANCE_COMMAND = {
    .name = "resonance",
    .usage = "BSP",
    .summary = "Add acoustics to a level, in place.",
    .run = run_resonance,
    .least_operands = 1,
    .most_operands = 1,
    .flags = FLAGS(&PORTALS_FLAG, &CONTENT_FLAG, &DRY_RUN_FLAG, &VERBOSE_FLAG),
    .read_by = READ_BY_RESONANCE,
    .is_stage = true,
};

static bool run_radiance(const Arguments *arguments, Error *err)
{
    return session_run(arguments, radiance, err);
}

const Command RADIANCE_COMMAND = {
    .name = "radiance",
    .usage = "BSP",
    .summary = "Add light and cubemaps to a level, in place.",
    .run = run_radiance,
    .least_operands = 1,
    .most_operands = 1,
    .flags = FLAGS(&CONTENT_FLAG, &DRY_RUN_FLAG, &VERBOSE_FLAG),
    .read_by = READ_BY_RADIANCE,
    .is_stage = true,
};
