#include "compilers/tools/inspect/entity_lump.h"

#include "base/text.h"
#include "compilers/tools/inspect/compiled.h"

enum { ENTITIES = 0 }; /* in every format */

Bytes entity_lump_export(const LevelFile *file)
{
    Bytes lump = file->lumps[ENTITIES];
    return (Bytes){lump.data, lump.size ? strnlen((const char *)lump.data, lump.size) : 0};
}

static Buffer with_plain_line_ends(Arena *arena, Bytes text)
{
    Buffer out = {.arena = arena};
    for (size_t i = 0; i < text.size; i++)
        if (text.data[i] != '\r' || i + 1 == text.size || text.data[i + 1] != '\n')
            buffer_u8(&out, text.data[i] == '\r' ? '\n' : text.data[i]);
    return out;
}

static bool check_entities(const EntityList *entities, size_t models, Error *err)
{
    if (!entities->count || !text_equal_any_case(entity_class(entities->items), "worldspawn"))
        return error_set(err, ERROR_INPUT, "invalid_entity", "the first entity must be worldspawn");
    for (size_t i = 0; i < entities->count; i++) {
        double model = entity_brush_model(&entities->items[i]);
        if (model >= (double)models)
            return error_set(
                err, ERROR_INPUT, "invalid_entity",
                "entity %zu, a %.60s, has the model *%.0f, and the level's last is *%zu", i,
                entity_class(&entities->items[i]), model, models - 1);
    }
    return true;
}

/* The readers speak of a lump, but this text is a file of the user's. */
static bool blame_text(const char *name, Error *err)
{
    uint32_t line = err->line;
    const char *cause = strstr(err->message, ": ");
    error_set(err, ERROR_INPUT, "syntax", "%s", cause ? cause + 2 : err->message);
    return error_locate(err, name, line, 0);
}

bool entity_lump_import(Arena *arena, LevelFile *file, const char *name, Bytes text, size_t *count,
                        Error *err)
{
    Level tree;
    SourceText source;
    if (!level_file_read_tree(arena, file, &tree, err)
        || !source_text_open(name, text, &source, err))
        return false;
    Buffer lump = with_plain_line_ends(arena, source.bytes);
    Buffer old = with_plain_line_ends(arena, entity_lump_export(file));
    LevelFile changed = *file;
    changed.lumps[ENTITIES] = buffer_bytes(&lump);
    EntityList entities;
    if (!level_file_read_entities(arena, &changed, &entities, err))
        return blame_text(name, err);
    if (!check_entities(&entities, tree.models.count, err))
        return error_locate(err, name, 0, 0);
    *count = entities.count;
    if (bytes_equal(buffer_bytes(&lump), buffer_bytes(&old)))
        return true;
    /* Classic text is kept as typed, since some games count on a repeated key. */
    buffer_u8(&lump, 0);
    file->lumps[ENTITIES] = buffer_bytes(&lump);
    if (file->format->has_typed_entities)
        level_file_store_entities(arena, file, &entities);
    return true;
}
