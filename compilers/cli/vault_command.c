#include "base/file.h"
#include "base/folder.h"
#include "base/text.h"
#include "compilers/cli/commands.h"
#include "compilers/core/model/source_text.h"
#include "compilers/pipeline/vault/pack.h"
#include "contract/console.h"
#include "contract/search.h"

#include <fnmatch.h>

static const Flag OUTPUT_FLAG = {"output", 'o', "PATH",
                                 "The vault that pack writes, or the folder that unpack fills."};

static const Flag EXTENSION_FLAG = {"ext", 0, "EXT",
                                    "Pack only files with this extension. May be repeated."};
static const Flag EXCLUDE_FLAG = {"exclude", 0, "TEXT",
                                  "Leave out paths that hold this text. May be repeated."};
static const Flag LIST_FLAG = {"list", 0, "FILE",
                               "Pack only the files, folders and patterns on this file's lines."};

static bool print_totals(const Arguments *arguments, const Vault *vault)
{
    size_t bytes = 0;
    for (size_t i = 0; i < vault->count; i++)
        bytes += vault->items[i].data.size;
    console_document(arguments->json, json_pack("{sI sI}", "files", (json_int_t)vault->count,
                                                "bytes", (json_int_t)bytes));
    return true;
}

/* Vaults are left out, or packing into the same folder would nest the last one in the next. */
static bool is_wanted(Arena *arena, const char *path, TextList extensions, TextList excluded)
{
    bool fits = !extensions.count;
    for (size_t i = 0; i < extensions.count; i++) {
        const char *extension = extensions.items[i];
        fits |=
            text_ends_any_case(path, arena_printf(arena, ".%s", extension + (*extension == '.')));
    }
    for (size_t i = 0; i < excluded.count; i++)
        fits &= !strcasestr(path, excluded.items[i]);
    return fits && !text_ends_any_case(path, ".vault");
}

/* A line that names nothing is an error, since the vault would lack what it was meant to hold. */
static bool keep_listed(Arena *arena, const char *list, TextList *files, Error *err)
{
    Bytes bytes;
    SourceText text;
    if (!file_read(arena, list, &bytes, err) || !source_text_open(list, bytes, &text, err))
        return false;
    bool *is_listed = NEW(arena, bool, files->count);
    char *start = arena_text(arena, text.bytes.size ? (const char *)text.bytes.data : "",
                             text.bytes.size),
         *rest = start;
    for (const char *line; (line = strsep(&rest, "\r\n"));) {
        const char *pattern = text_trimmed(arena, line);
        if (!*pattern || *pattern == '#')
            continue;
        const char *tidy = path_tidy(arena, pattern);
        bool names_one = false;
        for (size_t i = 0; tidy && i < files->count; i++) {
            bool fits = text_equal_any_case(tidy, files->items[i])
                        || !fnmatch(tidy, files->items[i], FNM_CASEFOLD | FNM_LEADING_DIR);
            is_listed[i] |= fits;
            names_one |= fits;
        }
        if (!names_one)
            return source_text_error(&text, (size_t)(line - start), err,
                                     "\"%.200s\" names no file that may be packed", pattern);
    }
    size_t kept = 0;
    for (size_t i = 0; i < files->count; i++)
        if (is_listed[i])
            files->items[kept++] = files->items[i];
    files->count = kept;
    return true;
}

static bool pack(const Arguments *arguments, const char *folder, Error *err)
{
    Arena *arena = arguments->arena;
    const char *output;
    if (!flags_require(arguments, &OUTPUT_FLAG, &output, err))
        return false;
    TextList found, files = {0}, extensions = flags_values(arguments, &EXTENSION_FLAG),
                    excluded = flags_values(arguments, &EXCLUDE_FLAG);
    if (!search_whole_folder(arena, folder, &found, err))
        return false;
    for (size_t i = 0; i < found.count; i++)
        if (is_wanted(arena, found.items[i], extensions, excluded))
            LIST_PUSH(arena, &files, found.items[i]);
    const char *list = flags_value(arguments, &LIST_FLAG);
    if (list && !keep_listed(arena, list, &files, err))
        return false;
    if (!files.count && found.count && (extensions.count || excluded.count || list))
        return error_set(err, ERROR_INPUT, "nothing_to_pack",
                         "none of the %zu files in %s passes --ext, --exclude and --list",
                         found.count, folder);
    if (!files.count)
        return error_set(err, ERROR_INPUT, "nothing_to_pack", "%s is no folder with files to pack",
                         folder);
    Vault vault = {0};
    return vault_add_files(arena, &vault, folder, files, err)
           && file_write(output, vault_write(arena, &vault), err)
           && print_totals(arguments, &vault);
}

static bool list(const Arguments *arguments, const Vault *vault)
{
    json_t *rows = json_array();
    for (size_t i = 0; i < vault->count; i++) {
        const VaultEntry *entry = &vault->items[i];
        json_array_append_new(rows, json_pack("{so sI ss}", "path", event_string(entry->key),
                                              "size", (json_int_t)entry->data.size, "crc",
                                              arena_printf(arguments->arena, "%08x", entry->crc)));
    }
    console_document(arguments->json, rows);
    return true;
}

static bool verify(const Vault *vault, Error *err)
{
    for (size_t i = 0; i < vault->count; i++)
        if (!vault_entry_is_intact(&vault->items[i]))
            return error_set(err, ERROR_INPUT, "corrupt_vault", "%.200s does not match its CRC",
                             vault->items[i].key);
    return true;
}

/* vault_open has made sure that no key leads out of the folder. */
static bool unpack(const Arguments *arguments, const Vault *vault, Error *err)
{
    const char *folder;
    if (!flags_require(arguments, &OUTPUT_FLAG, &folder, err) || !verify(vault, err))
        return false;
    for (size_t i = 0; i < vault->count; i++) {
        const char *path = path_join(arguments->arena, folder, vault->items[i].key);
        if (!file_make_folders(path_folder(arguments->arena, path), err)
            || !file_write(path, vault->items[i].data, err))
            return false;
    }
    return print_totals(arguments, vault);
}

static bool read_vault(const Arguments *arguments, const char *action, Bytes file, Error *err)
{
    Vault vault;
    if (!vault_open(arguments->arena, file, &vault, err))
        return false;
    if (text_equal(action, "list"))
        return list(arguments, &vault);
    if (text_equal(action, "unpack"))
        return unpack(arguments, &vault, err);
    return verify(&vault, err) && print_totals(arguments, &vault);
}

static bool run_vault(const Arguments *arguments, Error *err)
{
    const char *action = arguments->operands.items[0], *path = arguments->operands.items[1];
    if (text_equal(action, "pack"))
        return pack(arguments, path, err);
    if (!text_equal(action, "list") && !text_equal(action, "unpack")
        && !text_equal(action, "verify"))
        return error_set(err, ERROR_USAGE, "usage", "usage: kiln vault %s", VAULT_COMMAND.usage);
    if (flags_value(arguments, &EXTENSION_FLAG) || flags_value(arguments, &EXCLUDE_FLAG)
        || flags_value(arguments, &LIST_FLAG))
        return error_set(err, ERROR_USAGE, "usage", "only pack takes --ext, --exclude and --list");
    Bytes file;
    if (!file_read(arguments->arena, path, &file, err))
        return false;
    return read_vault(arguments, action, file, err)
           || (err->kind == ERROR_INPUT && error_locate(err, path, 0, 0));
}

const Command VAULT_COMMAND = {
    .name = "vault",
    .usage = "pack DIR -o FILE | list FILE | unpack FILE -o DIR | verify FILE",
    .summary = "Pack, list, unpack or verify a vault.",
    .run = run_vault,
    .least_operands = 2,
    .most_operands = 2,
    .flags = FLAGS(&OUTPUT_FLAG, &EXTENSION_FLAG, &EXCLUDE_FLAG, &LIST_FLAG),
};
