#include "base/file.h"
#include "base/text.h"
#include "compilers/cli/commands.h"
#include "compilers/cli/level_operand.h"
#include "compilers/tools/inspect/entity_lump.h"
#include "compilers/tools/inspect/topics.h"
#include "contract/console.h"
#include "contract/project.h"

static const Flag OUTPUT_FLAG = {"output", 'o', "FILE",
                                 "With export: write the text to this file."};

static bool export_entities(const Arguments *arguments, const LevelFile *file, Error *err)
{
    const char *output = flags_value(arguments, &OUTPUT_FLAG);
    Bytes text = entity_lump_export(file);
    if (output && (project_is_compiled(output) || text_equal(output, arguments->operands.items[1])))
        return error_set(err, ERROR_USAGE, "usage", "-o must name a text file, not %s", output);
    if (output) {
        if (!file_write(output, text, err))
            return false;
        console_document(arguments->json, json_pack("{so}", "file", event_string(output)));
        return true;
    }
    if (!arguments->json)
        return file_write_all(fileno(stdout), text)
               || error_from_errno(err, "cannot print the entities");
    EntityList entities;
    if (!level_file_read_entities(arguments->arena, file, &entities, err))
        return false;
    console_document(true, entities_document(&entities));
    return true;
}

static bool import_entities(const Arguments *arguments, LevelFile *file, Error *err)
{
    const char *level = arguments->operands.items[1], *path = arguments->operands.items[2];
    Bytes text, before = entity_lump_export(file);
    size_t count = 0;
    if (!file_read(arguments->arena, path, &text, err)
        || !entity_lump_import(arguments->arena, file, path, text, &count, err))
        return false;
    bool changed = !bytes_equal(before, entity_lump_export(file));
    if (changed && !file_write(level, level_file_write(arguments->arena, file), err))
        return false;
    console_document(arguments->json,
                     json_pack("{so sb}", "entities", json_of_count(count), "changed", changed));
    return true;
}

static bool run_entities(const Arguments *arguments, Error *err)
{
    const TextList *operands = &arguments->operands;
    bool is_import = text_equal(operands->items[0], "import");
    if (is_import ? operands->count != 3 || flags_value(arguments, &OUTPUT_FLAG)
                  : operands->count != 2 || !text_equal(operands->items[0], "export"))
        return error_set(err, ERROR_USAGE, "usage", "usage: kiln entities %s",
                         ENTITIES_COMMAND.usage);
    LevelOperand operand;
    LevelFile file;
    if (!level_operand_open(arguments, operands->items[1], &operand, err))
        return false;
    if (is_import && operand.is_packed)
        return error_set(err, ERROR_USAGE, "usage",
                         "import rewrites a loose level; take it out of %s first",
                         operands->items[1]);
    bool ok = level_file_open(operand.bytes, &file, err)
              && (is_import ? import_entities(arguments, &file, err)
                            : export_entities(arguments, &file, err));
    return ok || (text_equal(err->code, "corrupt_level") && error_locate(err, operand.path, 0, 0));
}

const Command ENTITIES_COMMAND = {
    .name = "entities",
    .usage = "export BSP|PK3 [-o FILE] | import BSP FILE",
    .summary = "Take a level's entities out as text, or put edited ones back.",
    .run = run_entities,
    .least_operands = 2,
    .most_operands = 3,
    .flags = FLAGS(&OUTPUT_FLAG, &ENTRY_FLAG),
};
