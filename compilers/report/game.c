#include "compilers/report/game.h"

#include "base/file.h"
#include "base/folder.h"
#include "base/text.h"
#include "compilers/formats/source_text.h"

#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyz0123456789_-."

static const char *asset_key(Arena *arena, const char *path)
{
    static const char *const FOLDERS[] = {"materials", "textures", "models", "sound"};
    const char *tidy = path_tidy(arena, text_lower(arena, text_as_utf8(arena, path)));
    const char *key = text_with_extension(arena, tidy ? tidy : "", "");
    for (size_t i = 0; i < COUNT_OF(FOLDERS); i++)
        if (path_below(FOLDERS[i], key))
            return path_below(FOLDERS[i], key);
    return key;
}

static void read_assets(Arena *arena, const char *text, json_t *assets)
{
    for (const char *at = text; *at; at += strspn(at, "\r\n")) {
        size_t length = strcspn(at, "\r\n");
        const char *line = text_trimmed(arena, arena_text(arena, at, length));
        if (*line && *line != '#')
            json_object_set_new(assets, asset_key(arena, line), json_true());
        at += length;
    }
}

/* Past one letter, or the whole of a comment or string. */
static const char *step(const char *at)
{
    if (at[0] == '/' && at[1] == '/')
        return at + strcspn(at, "\r\n");
    if (at[0] != '"')
        return at + 1;
    at += 1 + strcspn(at + 1, "\"\r\n");
    return at + (*at == '"');
}

/* A class is `@KindClass helper(...) ... = name`, where a helper's brackets may hold `=` too. */
static void read_classes(Arena *arena, const char *text, json_t *classes)
{
    bool in_header = false;
    int depth = 0;
    for (const char *at = text_lower(arena, text); *at; at = step(at)) {
        if (*at == '@') {
            const char *kind = arena_text(arena, at + 1, strspn(at + 1, NAME_LETTERS));
            in_header = text_ends_any_case(kind, "class") && !text_equal(kind, "baseclass");
            depth = 0;
        }
        depth += (*at == '(') - (*at == ')');
        if (*at == '=' && in_header && !depth) {
            const char *name = at + 1 + strspn(at + 1, " \t\r\n");
            json_object_setn_new(classes, name, strspn(name, NAME_LETTERS), json_true());
            in_header = false;
        }
    }
}

static void read_into(Arena *arena, const char *path, json_t **set,
                      void (*parse)(Arena *, const char *, json_t *))
{
    Bytes bytes;
    SourceText source;
    Error unused;
    *set = *set ? *set : json_object();
    /* A file that cannot be read vouches for nothing. */
    if (file_read(arena, path, &bytes, &unused) && source_text_open(path, bytes, &source, &unused))
        parse(arena, arena_text(arena, (const char *)source.bytes.data, source.bytes.size), *set);
}

void game_read(Arena *arena, const char *const *folders, size_t count, Game *game)
{
    for (size_t i = 0; i < count; i++) {
        TextList names = folder_names(arena, folders[i]);
        for (size_t j = 0; j < names.count; j++) {
            const char *path = path_join(arena, folders[i], names.items[j]);
            if (text_ends_any_case(path, ".fgd"))
                read_into(arena, path, &game->classes, read_classes);
            else if (text_equal_any_case(names.items[j], "base-assets.txt"))
                read_into(arena, path, &game->assets, read_assets);
        }
    }
}

void game_close(Game *game)
{
    json_decref(game->classes);
    json_decref(game->assets);
    *game = (Game){0};
}

bool game_has_class(Arena *arena, const Game *game, const char *name)
{
    return json_object_get(game->classes, text_lower(arena, name)) != NULL;
}

bool game_has_asset(Arena *arena, const Game *game, const char *path)
{
    return json_object_get(game->assets, asset_key(arena, path)) != NULL;
}
