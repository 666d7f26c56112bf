#include "contract/further_stage.h"

#include "base/text.h"
#include "contract/file_names.h"

/* So that a map's scope and both of these fit the name of a task's output. */
enum { MOST_NAME_BYTES = 12, MOST_EXTENSION_BYTES = 8 };

bool further_stage_parse(Arena *arena, const char *definition, FurtherStage *out)
{
    static const char LETTERS[] = "abcdefghijklmnopqrstuvwxyz0123456789";
    size_t name = strspn(definition, LETTERS);
    if (!name || name > MOST_NAME_BYTES || definition[name] != '.')
        return false;
    const char *extension = definition + name + 1, *at = extension + strspn(extension, LETTERS);
    if (at == extension || at - extension > MOST_EXTENSION_BYTES || !text_starts_any_case(at, "=/")
        || strchr(at, '\n'))
        return false;
    *out = (FurtherStage){arena_text(arena, definition, name),
                          arena_text(arena, extension, (size_t)(at - extension))};
    for (; *at++; at += strcspn(at, ":"))
        LIST_PUSH(arena, &out->words, arena_text(arena, at, strcspn(at, ":")));
    return !project_is_compiled(arena_printf(arena, ".%s", out->extension));
}

const char *further_stage_find(Arena *arena, TextList definitions, const char *name,
                               FurtherStage *out)
{
    for (size_t i = 0; i < definitions.count; i++)
        if (further_stage_parse(arena, definitions.items[i], out) && text_equal(out->name, name))
            return definitions.items[i];
    return NULL;
}
