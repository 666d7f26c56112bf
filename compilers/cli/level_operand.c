#include "compilers/cli/level_operand.h"

#include "base/file.h"
#include "base/folder.h"
#include "base/text.h"
#include "compilers/formats/archive/pk3.h"
#include "contract/project.h"

const Flag ENTRY_FLAG = {"entry", 0, "NAME", "The level to read, when a .pk3 holds several."};

/* Folders and the extension may be left out of `entry`. NULL fits all. */
static TextList levels_in(Arena *arena, const Pk3 *package, const char *entry)
{
    const char *wanted = entry ? vault_key(arena, entry) : NULL;
    TextList keys = {0};
    for (size_t i = 0; i < package->entries.count; i++) {
        const char *key = package->entries.items[i].key, *name = text_file_name(key);
        if (project_is_compiled(key)
            && (!entry
                || (wanted
                    && (text_equal(key, wanted) || text_equal(name, wanted)
                        || text_equal(text_with_extension(arena, name, ""), wanted)))))
            LIST_PUSH(arena, &keys, key);
    }
    return keys;
}

bool level_operand_list(Arena *arena, const char *path, TextList *out, Error *err)
{
    Bytes file;
    Pk3 package;
    if (!file_read(arena, path, &file, err))
        return false;
    if (!pk3_open(arena, file, &package, err))
        return error_locate(err, path, 0, 0);
    *out = levels_in(arena, &package, NULL);
    return true;
}

static bool take_from_package(Arena *arena, const char *entry, LevelOperand *out, Error *err)
{
    Pk3 package;
    if (!pk3_open(arena, out->bytes, &package, err))
        return false;
    TextList keys = levels_in(arena, &package, entry);
    if (!keys.count)
        return error_set(err, ERROR_INPUT, "no_map", "the package holds no compiled level%s%.200s",
                         entry ? " named " : "", entry ? entry : "");
    if (keys.count > 1)
        return error_set(err, ERROR_INPUT, "several_maps",
                         "the package holds %zu levels, which `kiln inspect PACKAGE maps` lists; "
                         "pick one, as in --entry %.200s",
                         keys.count, keys.items[0]);
    const Pk3Entry *lit = pk3_find(&package, text_with_extension(arena, keys.items[0], ".lit"));
    if (!pk3_read(arena, &package, pk3_find(&package, keys.items[0]), &out->bytes, err)
        || (lit && !pk3_read(arena, &package, lit, &out->lit, err)))
        return false;
    out->path = path_join(arena, out->path, keys.items[0]);
    return true;
}

bool level_operand_open(const Arguments *arguments, const char *path, LevelOperand *out, Error *err)
{
    Arena *arena = arguments->arena;
    const char *entry = flags_value(arguments, &ENTRY_FLAG),
               *lit = text_with_extension(arena, path, ".lit");
    *out = (LevelOperand){.path = path};
    if (!file_read(arena, path, &out->bytes, err))
        return false;
    out->is_packed = bytes_start_with(out->bytes, "PK");
    if (out->is_packed)
        return take_from_package(arena, entry, out, err) || error_locate(err, path, 0, 0);
    if (entry)
        return error_set(err, ERROR_USAGE, "usage",
                         "--entry picks a level of a .pk3, and %s is none", path);
    return !path_is_file(lit) || file_read(arena, lit, &out->lit, err);
}

bool level_operand_read(const Arguments *arguments, const char *path, Compiled *out, Error *err)
{
    LevelOperand operand;
    if (!level_operand_open(arguments, path, &operand, err))
        return false;
    if (!compiled_read(arguments->arena, operand.bytes, out, err))
        return error_locate(err, operand.path, 0, 0);
    out->name = text_with_extension(arguments->arena, text_file_name(operand.path), "");
    out->lit = operand.lit;
    return true;
}
