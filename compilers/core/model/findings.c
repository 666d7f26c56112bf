#include "compilers/core/model/findings.h"

#include "base/text.h"

#include <stdarg.h>

enum { MOST_ERRORS_SHOWN = 1000, MOST_UNSUPPORTED_SHOWN = 100, MOST_WARNINGS_SHOWN = 10 };
enum { MOST_EXCERPT_BYTES = 240 };

typedef struct {
    const char *code;
    Severity severity;
    const char *hint;
    bool is_limit;
} TopicRow;

static const TopicRow TOPICS[TOPIC_COUNT] = {
    [TOPIC_BAD_NUMBER] = {"syntax", SEVERITY_ERROR,
                          "Write numbers with a point, such as 7.5, and spaces between them."},
    [TOPIC_INVALID_SOLID] = {"invalid_solid", SEVERITY_ERROR, "Rebuild or delete the brush."},
    [TOPIC_INVALID_MESH] = {"invalid_mesh", SEVERITY_ERROR, "Rebuild or delete the face or mesh."},
    [TOPIC_INVALID_ENTITY] = {"invalid_entity", SEVERITY_ERROR, "Mend the entity's keys."},
    [TOPIC_OUT_OF_RANGE] = {"out_of_range", SEVERITY_ERROR,
                            "Move the level toward the origin, or delete the stray part.", true},
    [TOPIC_MAP_LIMIT] = {"map_limit", SEVERITY_ERROR, "Simplify the map, or split it.", true},
    [TOPIC_TARGET_LIMIT] = {"format_limit", SEVERITY_ERROR,
                            "Build for a roomier --target, or simplify the map.", true},
    [TOPIC_MISSING_PREFAB] = {"missing_prefab", SEVERITY_ERROR,
                              "Put the file beside the map, or in the content, under that path."},
    [TOPIC_ABSENT_MODEL] = {"missing_model", SEVERITY_ERROR,
                            "Put the file in the content under that path, or delete the entity."},
    [TOPIC_BAD_MODEL] = {"bad_model", SEVERITY_ERROR, "Export the model again."},
    [TOPIC_BAD_INDEX_MAP] = {"bad_index_map", SEVERITY_ERROR,
                             "Put a PCX, BMP or TGA in the content under that path, and give the "
                             "entity all three keys."},
    [TOPIC_NO_BRUSHES] = {"no_brushes", SEVERITY_ERROR, "Build a closed room of solid brushes."},
    [TOPIC_NO_ENTITY_INSIDE] = {"no_entity_inside", SEVERITY_ERROR,
                                "Put an info_player_start in the open, inside the level. A model, "
                                "such as an ammo box, builds with --ignore-leaks."},
    [TOPIC_LEAK] = {"leak", SEVERITY_ERROR, "Close the gap with a solid world brush."},
    [TOPIC_IGNORED_LEAK] = {"leak", SEVERITY_WARNING, "Close the gap with a solid world brush."},
    [TOPIC_GLASS_SEALS] =
        {"glass_seals", SEVERITY_WARNING,
         "Put a sky or solid brush behind it, and all glass can be seen through."},
    [TOPIC_DROPPED_BRUSH] = {"dropped_brush", SEVERITY_WARNING, "Rebuild or delete the brush."},
    [TOPIC_DROPPED_SIDE] = {"dropped_side", SEVERITY_WARNING,
                            "Give the side three points that are not on one line."},
    [TOPIC_DROPPED_ENTITY] = {"dropped_entity", SEVERITY_WARNING, "Mend or delete the entity."},
    [TOPIC_REPEATED_SIDE] = {"repeated_side", SEVERITY_WARNING, "Delete one of the two sides."},
    [TOPIC_DUPLICATE_BRUSH] = {"duplicate_brush", SEVERITY_WARNING, "Delete one of the two."},
    [TOPIC_MICROSCOPIC_BRUSH] = {"microscopic_brush", SEVERITY_WARNING,
                                 "Delete it, or make it thicker."},
    [TOPIC_BENT_SIDE] = {"bent_side", SEVERITY_WARNING,
                         "Move a corner, so that the two are one flat side."},
    [TOPIC_MIXED_CONTENTS] = {"mixed_contents", SEVERITY_WARNING,
                              "Give all its sides textures of one kind."},
    [TOPIC_BAD_TEXTURE_AXES] = {"bad_texture_axes", SEVERITY_WARNING,
                                "Reset the face's texture alignment in the editor."},
    [TOPIC_UNKNOWN_TOOL] = {"unknown_tool", SEVERITY_WARNING,
                            "Check the name against the tool materials in docs/maps.md."},
    [TOPIC_MISSING_MATERIAL] = {"missing_material", SEVERITY_WARNING,
                                "Send its files or WAD with the map, or name their folder with "
                                "--content."},
    [TOPIC_MISSING_WAD] = {"missing_wad", SEVERITY_WARNING,
                           "Send it with the map, or name its folder with --content."},
    [TOPIC_MISSING_MODEL] = {"missing_model", SEVERITY_WARNING,
                             "Send it with the map, or name its folder with --content."},
    [TOPIC_MISSING_TARGET] = {"missing_target", SEVERITY_WARNING,
                              "Give an entity that targetname, or remove the reference."},
    [TOPIC_BAD_CONNECTION] = {"bad_connection", SEVERITY_WARNING,
                              "Write it as target,input,parameter,delay,times."},
    [TOPIC_BAD_ORIGIN] = {"bad_origin", SEVERITY_WARNING,
                          "Give it an origin of three numbers, such as \"0 64 7.5\"."},
    [TOPIC_REPEATED_ID] = {"repeated_id", SEVERITY_WARNING,
                           "Kerosene's editor refuses such a file; remove one of the ids."},
    [TOPIC_SEVERAL_SECTIONS] = {"several_sections", SEVERITY_WARNING,
                                "Keep it in one streamed visgroup."},
    [TOPIC_NO_SPAWN] = {"no_spawn", SEVERITY_WARNING, "Add an info_player_start."},
    [TOPIC_ENTITY_IN_SOLID] = {"entity_in_solid", SEVERITY_WARNING, "Move it into the open."},
    [TOPIC_UNSUPPORTED] = {"unsupported", SEVERITY_WARNING,
                           "The level is built without it; check that it still looks right."},
    [TOPIC_LIGHTMAPS_COARSENED] = {"lightmaps_coarsened", SEVERITY_WARNING,
                                   "Raise lightmapscale on large faces, or use streamed sections."},
    [TOPIC_ENGINE_LIMIT] = {"engine_limit", SEVERITY_WARNING,
                            "Merge brush entities, or make those that never move detail."},
    [TOPIC_SKIPPED_TEXT] = {"skipped_text", SEVERITY_WARNING, "Correct it, or remove it."},
    [TOPIC_OTHER_GAME] = {"other_game", SEVERITY_WARNING,
                          "If you mean to port it, give the dialect quake."},
    [TOPIC_NOT_CARRIED] = {"not_carried", SEVERITY_WARNING, "Keep the original source."},
    [TOPIC_COPLANAR_FACES] =
        {"coplanar_faces", SEVERITY_WARNING,
         "The level shows one of them, but a model would flicker. Move one, or cut it back."},
    [TOPIC_BLOCKED_PORTAL] =
        {"blocked_portal", SEVERITY_NOTE,
         "Build with --collision exact, or make the wall of several elements."},
    [TOPIC_INSTANCES_INTERSECT] = {"instances_intersect", SEVERITY_NOTE,
                                   "If they should only touch, check their poses and sockets."},
    [TOPIC_CAME_LOOSE] = {"came_loose", SEVERITY_NOTE, "The report lists all debris."},
    [TOPIC_LEAK_BRUSH] = {"leak_brush", SEVERITY_NOTE, "Look at this brush's edges and corners."},
    [TOPIC_UNKNOWN_NAME] =
        {"unknown_name", SEVERITY_NOTE,
         "Unless it is for the game or its engine, check it against `kiln keys`."},
};

const char *topic_code(Topic topic)
{
    return TOPICS[topic].code;
}

static uint32_t most_shown(Topic topic)
{
    /* Each of these is about another feature, so none can stand for the rest. */
    if (topic == TOPIC_UNSUPPORTED)
        return MOST_UNSUPPORTED_SHOWN;
    return TOPICS[topic].severity == SEVERITY_ERROR ? MOST_ERRORS_SHOWN : MOST_WARNINGS_SHOWN;
}

bool findings_are_full(const Findings *findings, Topic topic)
{
    return findings->counts[topic] >= most_shown(topic);
}

static void locate(Findings *findings, Where where, Diagnostic *diagnostic)
{
    Place place = where.place;
    const SourceText *file = where.text ? where.text : &findings->map->files.items[place.file];
    diagnostic->file = file->name;
    if (place.offset > file->bytes.size)
        return;
    bool follows_last = !where.text && findings->last_file == place.file;
    SourceLine line = source_text_line_after(
        file, follows_last ? findings->last_line : (SourceLine){0}, place.offset);
    if (!where.text) {
        findings->last_file = place.file;
        findings->last_line = line;
    }
    diagnostic->line = line.line;
    diagnostic->column = line.column;
    if (line.column <= MOST_EXCERPT_BYTES)
        diagnostic->excerpt =
            arena_text(findings->job->arena, (const char *)line.text.data,
                       line.text.size < MOST_EXCERPT_BYTES ? line.text.size : MOST_EXCERPT_BYTES);
}

void findings_add(Findings *findings, Topic topic, Where where, const char *format, ...)
{
    if (++findings->counts[topic] > most_shown(topic))
        return;
    char message[sizeof findings->first_error.message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);

    const TopicRow *row = &TOPICS[topic];
    Diagnostic diagnostic = {.severity = row->severity,
                             .code = row->code,
                             .message = message,
                             .hint = where.hint ? where.hint : row->hint,
                             .entity = where.place.entity == NO_ID ? NULL : &where.place.entity,
                             .brush = where.place.brush == NO_ID ? NULL : &where.place.brush,
                             .position = where.position ? where.position->at : NULL,
                             .path = where.path ? where.path->at : NULL,
                             .path_length = where.path_length};
    locate(findings, where, &diagnostic);
    job_diagnose(findings->job, &diagnostic);

    Error *first = &findings->first_error;
    if (row->severity == SEVERITY_ERROR && first->kind == ERROR_NONE) {
        error_set(first, row->is_limit ? ERROR_LIMIT : ERROR_INPUT, row->code, "%s", message);
        error_locate(first, diagnostic.file, diagnostic.line, diagnostic.column);
        first->reported = true;
    }
}

bool findings_passed(const Findings *findings, Error *err)
{
    if (findings->first_error.kind == ERROR_NONE)
        return true;
    *err = findings->first_error;
    return false;
}

/* For errors that end the reading or writing of a file, and so have no topic. */
static const char *hint_for(const char *code)
{
    static const char *const HINTS[][2] = {
        {"syntax", "Mend the text there, or save the map again from its editor."},
        {"not_a_map", "Send the .kmap, .map, .vmf or recipe that your editor saved."},
        {"invalid_recipe", "Mend that field; docs/recipes.md has the rules."},
        {"not_text", "Save the map again from its editor, or as plain text."},
        {"invalid_cordon", "Give it two opposite corners, or build with --no-cordon."},
        {"format_limit", "Make small structural brushes detail, or split the map."}};
    for (size_t i = 0; i < COUNT_OF(HINTS); i++)
        if (text_equal(code, HINTS[i][0]))
            return HINTS[i][1];
    return TOPICS[TOPIC_MAP_LIMIT].hint;
}

void findings_send_error(Findings *findings, Error *err)
{
    if (err->reported || (err->kind != ERROR_INPUT && err->kind != ERROR_LIMIT))
        return;
    Diagnostic diagnostic = {.severity = SEVERITY_ERROR,
                             .code = err->code,
                             .message = err->message,
                             .hint = hint_for(err->code),
                             .file = err->file};
    for (uint32_t i = 0; err->line && i < findings->map->files.count; i++) {
        const SourceText *file = &findings->map->files.items[i];
        if (text_equal(file->name, err->file)) {
            size_t offset = source_text_line_start(file, err->line) + err->column - 1;
            locate(findings, (Where){{i, (uint32_t)offset}}, &diagnostic);
        }
    }
    job_diagnose(findings->job, &diagnostic);
    err->reported = true;
}

void findings_finish(Findings *findings)
{
    for (Topic topic = 0; topic < TOPIC_COUNT; topic++) {
        if (findings->counts[topic] <= most_shown(topic))
            continue;
        uint32_t rest = findings->counts[topic] - most_shown(topic);
        const TopicRow *row = &TOPICS[topic];
        job_diagnose(
            findings->job,
            &(Diagnostic){.severity = row->severity,
                          .code = row->code,
                          .message = arena_printf(findings->job->arena, "%u more like the %u shown",
                                                  rest, most_shown(topic)),
                          .file = findings->map->files.items[0].name,
                          .repeats = rest});
    }
}
