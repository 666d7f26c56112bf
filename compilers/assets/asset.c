#include "compilers/assets/asset.h"

#include "base/folder.h"
#include "base/text.h"

#include <stdarg.h>
#include <sys/stat.h>

static void add_problem(Arena *arena, AssetProblems *problems, Diagnostic problem,
                        const char *format, va_list arguments)
{
    char message[sizeof((Error){0}).message];
    vsnprintf(message, sizeof message, format, arguments);
    problem.message = arena_printf(arena, "%s", message);
    LIST_PUSH(arena, problems, problem);
}

void asset_refuse(Arena *arena, AssetProblems *problems, const char *code, const char *file,
                  const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_problem(arena, problems, (Diagnostic){SEVERITY_ERROR, code, .file = file}, format,
                arguments);
    va_end(arguments);
}

void asset_warn(Arena *arena, AssetProblems *problems, const char *code, const char *file,
                const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_problem(arena, problems, (Diagnostic){SEVERITY_WARNING, code, .file = file}, format,
                arguments);
    va_end(arguments);
}

void asset_refuse_for(Arena *arena, AssetProblems *problems, const char *file, const Error *cause)
{
    LIST_PUSH(arena, problems,
              (Diagnostic){SEVERITY_ERROR, arena_printf(arena, "%s", cause->code),
                           arena_printf(arena, "%s", cause->message), .file = file,
                           .line = cause->line, .column = cause->column});
}

bool asset_is_content_folder(const char *name)
{
    static const char *const FOLDERS[] = {"maps",   "art",   "textures", "materials",
                                          "models", "sound", "scripts",  "ui"};
    for (size_t i = 0; i < COUNT_OF(FOLDERS); i++)
        if (text_equal_any_case(name, FOLDERS[i]))
            return true;
    return false;
}

bool asset_is_source(const char *path, const char *folder, const char *const *extensions)
{
    for (; *extensions && text_starts_any_case(path, folder); extensions++)
        if (text_ends_any_case(path, *extensions))
            return true;
    return false;
}

uint64_t asset_file_bytes(const AssetScan *scan, const char *path)
{
    struct stat status;
    return stat(path_join(scan->arena, scan->root, path), &status) == 0 ? (uint64_t)status.st_size
                                                                        : 0;
}

AssetOrder asset_order(const AssetScan *scan, AssetClass class, const char *source,
                       const char *output, const char *settings)
{
    AssetOrder order = {class, output, .origin = source, .settings = settings,
                        .weight = asset_file_bytes(scan, source)};
    LIST_PUSH(scan->arena, &order.sources, source);
    return order;
}

bool asset_has_failed(const AssetResult *result)
{
    for (size_t i = 0; i < result->problems.count; i++)
        if (result->problems.items[i].severity == SEVERITY_ERROR)
            return true;
    return result->fault.kind != ERROR_NONE;
}
