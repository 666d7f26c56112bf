#include "compilers/pipeline/vault/companions.h"

#include "base/file.h"
#include "base/folder.h"
#include "base/text.h"
#include "contract/assets.h"
#include "contract/games.h"

enum { MOST_PATTERNS = 256 };

/* Commas and line ends part them. A `#` starts a line that is a comment. */
static void add_patterns(Arena *arena, const char *text, TextList *patterns)
{
    for (const char *at = text; *at; at += *at != '\0') {
        size_t length = strcspn(at, *at == '#' ? "\r\n" : ",\r\n");
        const char *pattern =
            path_tidy_relative(arena, text_trimmed(arena, arena_text(arena, at, length)));
        if (*at != '#' && *pattern && patterns->count < MOST_PATTERNS)
            LIST_PUSH(arena, patterns, pattern);
        at += length;
    }
}

/* A star in a game's own pattern must not let a stranger ship what an engine or a system runs. */
static bool may_be_run(const char *path)
{
    static const char *const ENDINGS[] = {".cfg", ".rc",    ".qvm", ".dat", ".as",  ".nexe", ".dll",
                                          ".so",  ".dylib", ".exe", ".bat", ".cmd", ".sh"};
    for (size_t i = 0; i < COUNT_OF(ENDINGS); i++)
        if (text_ends_any_case(path, ENDINGS[i]))
            return true;
    return false;
}

/* Never from the source, which is a stranger's. The game's come first, and then the hub's. */
static TextList patterns_of(const Task *task, size_t *of_game)
{
    Arena *arena = task->job.arena;
    const Options *options = task->job.options;
    TextList patterns = {0};
    for (const char *const *file = game_rules((GameName)options->game)->files; *file; file++)
        LIST_PUSH(arena, &patterns, *file);
    *of_game = patterns.count;
    add_patterns(arena, options->package_files ? options->package_files : "", &patterns);
    Located list =
        search_file(search_open(arena, (SearchPaths){task->places->content}), HUB_FILE_LIST);
    Bytes text;
    if (list.local && file_read(arena, list.local, &text, &(Error){0})
        && (text = bytes_after_mark(text)).size)
        add_patterns(arena, arena_text(arena, (const char *)text.data, text.size), &patterns);
    return patterns;
}

TextList companions_find(const Task *task, const char *name, bool is_project, TextList packaged)
{
    Arena *arena = task->job.arena;
    SearchPaths paths = task_search_paths(task);
    FileSearch *search = search_open(arena, paths);
    size_t of_game;
    TextList patterns = patterns_of(task, &of_game), found = {0};
    for (size_t i = 0; i < patterns.count; i++) {
        const char *pattern = patterns.items[i];
        bool names_level = strstr(pattern, "NAME") != NULL;
        size_t folders = names_level ? paths.folders.count : is_project;
        const char *top =
            arena_text(arena, pattern, strchr(pattern, '/') ? strcspn(pattern, "/") : 0);
        TextList candidates = {0};
        for (size_t folder = 0; folder < folders; folder++) {
            LocatedList files =
                *top ? search_list_deep(search, folder, top) : search_list(search, folder, "");
            for (size_t k = 0; k < files.count; k++)
                LIST_PUSH(arena, &candidates, files.items[k].path);
        }
        for (size_t k = 0; k < packaged.count; k++)
            if (*top || !strchr(packaged.items[k], '/'))
                LIST_PUSH(arena, &candidates, packaged.items[k]);
        for (size_t k = 0; k < candidates.count; k++)
            if (game_file_fits(arena, pattern, name, candidates.items[k])
                && (i >= of_game || !may_be_run(candidates.items[k])))
                LIST_PUSH(arena, &found, candidates.items[k]);
    }
    return found;
}

const char *companion_path(Arena *arena, const char *path, PackedLevel level)
{
    const char *file = text_file_name(path), *folder = path_folder(arena, path);
    if (!text_starts_any_case(file, level.stem))
        return path;
    if (strchr(folder, '/') && text_equal_any_case(text_file_name(folder), level.stem))
        folder = path_join(arena, path_folder(arena, folder), level.slug);
    return path_join(arena, folder,
                     arena_printf(arena, "%s%s", level.slug, file + strlen(level.stem)));
}

static bool is_gap(char letter)
{
    return (uint8_t)letter <= ' ' || letter == '"' || letter == '{' || letter == '}';
}

/* Whether the text before `at` ends with the key `map`, or with the minimaps' folder. */
static bool announces_level(const char *text, const char *at)
{
    static const char FOLDER[] = "minimaps/", KEY[] = "map";
    if ((size_t)(at - text) >= strlen(FOLDER) && text_starts_any_case(at - strlen(FOLDER), FOLDER))
        return true;
    const char *end = at;
    while (end > text && is_gap(end[-1]))
        end--;
    const char *word = end;
    while (word > text && !is_gap(word[-1]))
        word--;
    return end < at && (size_t)(end - word) == strlen(KEY) && text_starts_any_case(word, KEY);
}

Bytes companion_text(Arena *arena, const char *path, Bytes text, PackedLevel level)
{
    static const AssetKind NAMING = {.extensions = {".arena", ".defi", ".minimap"}};
    if (!asset_has_extension(&NAMING, path) || !text.size)
        return text;
    const char *all = arena_text(arena, (const char *)text.data, text.size), *rest = all;
    size_t length = strlen(level.stem);
    Buffer out = {.arena = arena};
    for (const char *at = all; (at = strcasestr(at, level.stem)); at += length) {
        if ((is_gap(at[length]) || at[length] == '.') && announces_level(all, at)) {
            buffer_printf(&out, "%.*s%s", (int)(at - rest), rest, level.slug);
            rest = at + length;
        }
    }
    buffer_text(&out, rest);
    return buffer_bytes(&out);
}
