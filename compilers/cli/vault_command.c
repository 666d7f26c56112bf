#include "base/file.h"
#include "base/folder.h"
#include "base/text.h"
#include "compilers/cli/commands.h"
#include "compilers/pipeline/vault/pack.h"
#include "contract/console.h"
#include "contract/search.h"

static const Flag OUTPUT_FLAG = {"output", 'o', "PATH",
                                 "The vault that pack writes, or the folder that unpack fills."};

static bool print_totals(const Arguments *arguments, const Vault *vault)
{
    size_t bytes = 0;
    for (size_t i = 0; i < vault->count; i++)
        bytes += vault->items[i].data.size;
    console_document(arguments->json, json_pack("{sI sI}", "files", (json_int_t)vault->count,
                                                "bytes", (json_int_t)bytes));
    return true;
}

static bool pack(const Arguments *arguments, const char *folder, Error *err)
{
    Arena *arena = arguments->arena;
    const char *output;
    if (!flags_require(arguments, &OUTPUT_FLAG, &output, err))
        return false;
    /* Vaults are left out, or packing into the same folder would nest the last one in the next. */
    TextList found, files = {0};
    if (!search_whole_folder(arena, folder, &found, err))
        return false;
    for (size_t i = 0; i < found.count; i++)
        if (!text_ends_any_case(found.items[i], ".vault"))
            LIST_PUSH(arena, &files, found.items[i]);
    if (!files.count)
        return error_set(err, ERROR_INPUT, "nothing_to_pack", "%s is no folder with files", folder);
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
    .flags = FLAGS(&OUTPUT_FLAG),
};
