#include "compilers/pipeline/vault/companions.h"

#include "base/file.h"
#include "base/folder.h"
#include "base/text.h"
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

/* Never from the source, which is a stranger's. */
static TextList patterns_of(const Task *task)
{
    Arena *arena = task->job.arena;
    const Options *options = task->job.options;
    TextList patterns = {0};
    for (const char *const *file = game_rules((GameName)options->game)->files; *file; file++)
        LIST_PUSH(arena, &patterns, *file);
    add_patterns(arena, options->package_files ? options->package_files : "", &patterns);
    Located list =
        search_file(search_open(arena, (SearchPaths){task->places->content}), HUB_FILE_LIST);
    Bytes text;
    if (list.local && file_read(arena, list.local, &text, &(Error){0})
        && (text = bytes_after_mark(text)).size)
        add_patterns(arena, arena_text(arena, (const char *)text.data, text.size), &patterns);
    return patterns;
}

TextList companions_find(const Task *task, const char *slug, bool is_project)
{
    Arena *arena = task->job.arena;
    SearchPaths paths = task_search_paths(task);
    FileSearch *search = search_open(arena, paths);
    TextList patterns = patterns_of(task), found = {0};
    for (size_t i = 0; i < patterns.count; i++) {
        const char *pattern = patterns.items[i];
        bool names_level = strstr(pattern, "NAME") != NULL;
        size_t folders = names_level ? paths.folders.count : is_project;
        const char *top =
            arena_text(arena, pattern, strchr(pattern, '/') ? strcspn(pattern, "/") : 0);
        for (size_t folder = 0; folder < folders; folder++) {
            LocatedList files =
                *top ? search_list_deep(search, folder, top) : search_list(search, folder, "");
            for (size_t k = 0; k < files.count; k++)
                if (game_file_fits(arena, pattern, slug, files.items[k].path))
                    LIST_PUSH(arena, &found, files.items[k].path);
        }
    }
    return found;
}
