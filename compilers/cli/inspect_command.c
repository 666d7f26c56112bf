#include "base/console.h"
#include "base/file.h"
#include "base/text.h"
#include "compilers/cli/commands.h"
#include "compilers/inspect/lightmap_sheet.h"
#include "compilers/inspect/topics.h"

static const Flag OUTPUT_FLAG = {"output", 'o', "FILE", "With lightmaps: draw them into this PNG."};

static bool run_inspect(const Arguments *arguments, Error *err)
{
    Arena *arena = arguments->arena;
    const char *path = arguments->operands.items[0],
               *picture = flags_value(arguments, &OUTPUT_FLAG);
    const char *name = arguments->operands.count > 1 ? arguments->operands.items[1] : "info";
    Topic *topic = topic_named(name);
    if (!topic || (picture && !text_equal(name, "lightmaps")))
        return error_set(err, ERROR_USAGE, "usage", "usage: kiln inspect %s",
                         INSPECT_COMMAND.usage);
    if (picture && !text_ends_any_case(picture, ".png"))
        return error_set(err, ERROR_USAGE, "usage", "-o must name a .png, not %s", picture);

    Bytes file, png = {0};
    Compiled compiled;
    if (!file_read(arena, path, &file, err))
        return false;
    if (!compiled_read(arena, file, &compiled, err)
        || (picture && !lightmap_sheet(arena, &compiled, &png, err)))
        return error_locate(err, path, 0, 0);
    if (picture && !file_write(picture, png, err))
        return false;
    console_document(arguments->json, picture ? json_pack("{so}", "picture", event_string(picture))
                                              : topic(arena, &compiled));
    return true;
}

const Command INSPECT_COMMAND = {
    .name = "inspect",
    .usage = "BSP [info|faces|entities|textures|worldspawn|clusters|limits|lightmaps [-o PNG]]",
    .summary = "Describe a compiled level.",
    .run = run_inspect,
    .least_operands = 1,
    .most_operands = 2,
    .flags = FLAGS(&OUTPUT_FLAG),
};
