#include "clients/c/library/packages.h"

#include "base/bytes.h"
#include "base/folder.h"
#include "base/index_table.h"
#include "base/text.h"

#include <stdio.h>

enum { END_BYTES = 22, MOST_COMMENT_BYTES = 65535, MOST_DIRECTORY_BYTES = 64 << 20 };

static Bytes read_tail(Arena *arena, FILE *file, long size)
{
    if (fseek(file, -size, SEEK_END))
        rewind(file);
    uint8_t *data = arena_take(arena, (size_t)size, 1);
    return (Bytes){data, fread(data, 1, (size_t)size, file)};
}

/* A zip's directory lies just before the record that ends it, which gives its size. */
static Bytes read_directory(Arena *arena, FILE *file)
{
    Bytes tail = read_tail(arena, file, END_BYTES + MOST_COMMENT_BYTES);
    for (size_t back = END_BYTES; back <= tail.size; back++) {
        Reader end = {{tail.data + tail.size - back, back}};
        if (!bytes_start_with(reader_bytes(&end, 12), "PK\5\6"))
            continue;
        uint32_t size = reader_u32(&end);
        return size <= MOST_DIRECTORY_BYTES ? read_tail(arena, file, (long)(size + back))
                                            : (Bytes){0};
    }
    return (Bytes){0};
}

/* None if it is damaged, as for the compiler. */
static TextList entries_of(Arena *arena, const char *path)
{
    TextList names = {0};
    FILE *file = fopen(path, "rb");
    if (!file)
        return names;
    Reader directory = {read_directory(arena, file)};
    fclose(file);
    while (bytes_start_with(reader_bytes(&directory, 28), "PK\1\2")) {
        size_t length = reader_u16(&directory), extra = reader_u16(&directory),
               comment = reader_u16(&directory);
        reader_bytes(&directory, 12);
        Bytes name = reader_bytes(&directory, length);
        reader_bytes(&directory, extra + comment);
        if (name.size)
            LIST_PUSH(
                arena, &names,
                path_tidy_relative(arena, arena_text(arena, (const char *)name.data, name.size)));
    }
    return names;
}

static void want(IndexTable *wanted, const char *name)
{
    if (!index_table_get(wanted, text_hash_any_case(name), &(uint32_t){0}))
        index_table_add(wanted, text_hash_any_case(name), 0);
}

static bool is_wanted(const IndexTable *wanted, const char *name)
{
    return index_table_get(wanted, text_hash_any_case(name), &(uint32_t){0});
}

/* Any script may define any shader. But those beside another level are that level's own, and a
 * player's folder may hold hundreds of such packages. */
static bool is_needed(FileSearch *search, const IndexTable *wanted, bool has_shaders,
                      const char *package)
{
    Arena arena = {0};
    TextList names = entries_of(&arena, package);
    bool has_level = false, has_script = false, has_file = false;
    for (size_t i = 0; i < names.count && !has_file; i++) {
        const char *name = names.items[i];
        bool is_script = has_shaders && text_ends_any_case(name, ".shader");
        bool fits =
            is_wanted(wanted, text_with_extension(&arena, name, ""))
            || (strchr(text_file_name(name), '.') && is_wanted(wanted, path_folder(&arena, name)));
        has_level |= text_ends_any_case(name, ".bsp");
        if ((fits || is_script) && !search_file(search, name).local) {
            has_file = fits;
            has_script |= is_script;
        }
    }
    arena_destroy(&arena);
    return has_file || (has_script && !has_level);
}

LocatedList packages_needed(Arena *arena, FileSearch *search, size_t folder_count,
                            TextList textures, TextList files)
{
    IndexTable wanted = {arena};
    /* A shader's images mostly lie in the folder of its name, and its script is called after that.
     */
    for (size_t i = 0; i < textures.count; i++) {
        const char *folder = path_folder(arena, textures.items[i]);
        if (!*folder)
            continue;
        want(&wanted, path_join(arena, "textures", folder));
        want(&wanted, path_join(arena, "scripts", folder));
    }
    bool has_shaders = wanted.count > 0;
    for (size_t i = 0; i < files.count; i++)
        want(&wanted, text_with_extension(arena, path_tidy_relative(arena, files.items[i]), ""));
    LocatedList needed = {0};
    for (size_t folder = 0; folder < folder_count && wanted.count; folder++) {
        LocatedList listed = search_list(search, folder, "");
        for (const Located *file = listed.items; file && file < listed.items + listed.count; file++)
            if ((text_ends_any_case(file->path, ".pk3") || text_ends_any_case(file->path, ".dpk"))
                && is_needed(search, &wanted, has_shaders, file->local))
                LIST_PUSH(arena, &needed, *file);
    }
    return needed;
}
