#include "compilers/pipeline/build/settings.h"

#include "base/file.h"
#include "base/folder.h"
#include "base/text.h"
#include "compilers/core/model/target.h"
#include "compilers/formats/quake/args_file.h"
#include "compilers/formats/quake3/map_options.h"
#include "compilers/input/dialects/rules.h"
#include "compilers/input/dialects/tool_flags.h"

enum { MOST_BYTES = 64 << 10 };

/* jansson keeps no positions, so a wrong option is located by looking for its name. */
static bool blame_member(Arena *arena, const SourceText *source, const char *name, Error *err)
{
    const char *quoted = arena_printf(arena, "\"%s\"", name);
    const uint8_t *at = memmem(source->bytes.data, source->bytes.size, quoted, strlen(quoted));
    SourceLine line = source_text_line(source, at ? (size_t)(at - source->bytes.data) : 0);
    err->kind = ERROR_INPUT;
    return error_locate(err, source->name, line.line, line.column);
}

static bool read_members(Arena *arena, const SourceText *source, json_t *object, Options *out,
                         Error *err)
{
    if (!json_is_object(object))
        return source_text_error(source, 0, err, "expected an object of options");
    const char *name;
    json_t *value;
    json_object_foreach(object, name, value)
    {
        json_t *one = json_pack("{sO}", name, value);
        bool ok = options_from_json(arena, out, one, err)
                  && (!(out->merge || option_named(name)->not_from_upload)
                      || error_set(err, ERROR_INPUT, "invalid_option",
                                   "only a flag or a request can ask for `%s`",
                                   option_named(name)->name));
        json_decref(one);
        if (!ok)
            return blame_member(arena, source, name, err);
    }
    return true;
}

static bool read_settings(Arena *arena, const char *path, const char *shown, Options *out,
                          Error *err)
{
    Bytes bytes;
    SourceText source;
    if (!file_read(arena, path, &bytes, err) || !source_text_open(shown, bytes, &source, err))
        return false;
    if (bytes.size > MOST_BYTES) {
        error_set(err, ERROR_LIMIT, "too_large", "a kiln.json may have %d bytes", MOST_BYTES);
        return error_locate(err, shown, 0, 0);
    }
    json_error_t cause;
    json_t *object = json_loadb((const char *)source.bytes.data, source.bytes.size,
                                JSON_REJECT_DUPLICATES, &cause);
    if (!object)
        return source_text_error(&source, cause.position > 0 ? (size_t)cause.position - 1 : 0, err,
                                 "not valid JSON: %s", cause.text);
    bool ok = read_members(arena, &source, object, out, err);
    json_decref(object);
    return ok;
}

bool settings_inherit(Arena *arena, FileSearch *search, const char *top, const char *shown,
                      const char *folder, Options *options, Error *err)
{
    for (;; folder = path_folder(arena, folder)) {
        const char *below = path_join(arena, folder, "kiln.json");
        const char *path = path_join(arena, top, below);
        Options settings = options_defaults();
        if (path_is_link(path) && !search_check_reach(search, path, err))
            return false;
        if (path_is_file(path)
            && !read_settings(arena, path, path_join(arena, shown, below), &settings, err))
            return false;
        options_inherit(options, &settings);
        if (!*folder)
            return true;
    }
}

bool settings_add_args(Arena *arena, FileSearch *search, const char *top, const char *shown,
                       const char *map, Options *options, Error *err)
{
    bool has_shaders = dialect_rules(target_rules((Target)options->target)->dialect)->has_shaders;
    const char *below = path_as_spelt(
        arena, top, text_with_extension(arena, map, has_shaders ? ".map.options" : ".args"));
    const char *path = path_join(arena, top, below);
    const char *name = path_join(arena, shown, below);
    if (path_is_link(path) && !search_check_reach(search, path, err))
        return false;
    if (!path_is_file(path))
        return true;
    Bytes bytes;
    SourceText source;
    Buffer flags = {.arena = arena};
    if (!file_read(arena, path, &bytes, err) || !source_text_open(name, bytes, &source, err))
        return false;
    if (has_shaders)
        map_options_read(&source, options->game == GAME_NEXUIZ, &flags);
    else if (!args_file_read(&source, &flags, err))
        return false;
    const Option *option = option_named("tool_flags");
    Options alone = options_defaults();
    alone.target = options->target;
    if (!options_set(&alone, option, arena_printf(arena, "%s", buffer_string(&flags)), err)
        || !tool_flags_inherit(arena, &alone, err)) {
        err->kind = ERROR_INPUT;
        return error_locate(err, name, 0, 0);
    }
    if (options->tool_flags)
        buffer_printf(&flags, "; %s", options->tool_flags);
    return options_set(options, option, buffer_string(&flags), err);
}
