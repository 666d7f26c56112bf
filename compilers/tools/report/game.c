#include "compilers/tools/report/game.h"

#include "base/file.h"
#include "base/folder.h"
#include "base/text.h"
#include "compilers/core/model/source_text.h"
#include "contract/assets.h"

#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyz0123456789_-."

static void read_assets(Arena *arena, const char *text, json_t *assets)
{
    for (const char *at = text; *at; at += strspn(at, "\r\n")) {
        size_t length = strcspn(at, "\r\n");
        const char *line = text_trimmed(arena, arena_text(arena, at, length));
        if (*line && *line != '#')
            json_object_set_new(assets, asset_short_name(arena, line), json_true());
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

/* Adds what the folders say. */
static void game_read(Arena *arena, FileSearch *search, size_t first, size_t end, Game *game)
{
    for (size_t i = first; i < end; i++) {
        LocatedList files = search_list(search, i, "");
        for (const Located *file = files.items; file && file < files.items + files.count; file++) {
            if (text_ends_any_case(file->path, ".fgd"))
                read_into(arena, file->local, &game->classes, read_classes);
            else if (text_equal_any_case(file->path, "base-assets.txt"))
                read_into(arena, file->local, &game->assets, read_assets);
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
    return json_object_get(game->assets, asset_short_name(arena, path)) != NULL;
}

/* Gives the game what it lacks, from the folders `first` up to `end`. */
static void learn_from(Arena *arena, FileSearch *search, size_t first, size_t end, Game *game)
{
    Game weaker = {0};
    game_read(arena, search, first, end, &weaker);
    game->classes = game->classes ? game->classes : json_incref(weaker.classes);
    game->assets = game->assets ? game->assets : json_incref(weaker.assets);
    game_close(&weaker);
}

/* Where the operator or a hub describes the game, a submission cannot add to that. Between the two
 * stands what a client sent from its --content, the last of the upload's folders. */
Game game_of_task(const Task *task)
{
    SearchPaths paths = task_search_paths(task);
    FileSearch *search = search_open(task->job.arena, paths);
    size_t trusted = paths.folders.count - task->places->content.count;
    Game game = {0};
    learn_from(task->job.arena, search, trusted, paths.folders.count, &game);
    learn_from(task->job.arena, search, trusted - 1, trusted, &game);
    learn_from(task->job.arena, search, 0, trusted - 1, &game);
    return game;
}

bool game_is_described_by(const char *path)
{
    return text_ends_any_case(path, ".fgd")
           || text_equal_any_case(text_file_name(path), "base-assets.txt");
}
