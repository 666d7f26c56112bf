#include "compilers/formats/kerosene/kproj.h"

#include "base/text.h"

static bool check_pair(const SourceText *text, const Pair *pair, Error *err)
{
    bool is_id = text_equal(pair->key, "steam_appid") || text_equal(pair->key, "steam_depot");
    if (is_id && (!*pair->value || pair->value[strspn(pair->value, "0123456789")]))
        return source_text_error(text, pair->offset, err,
                                 "%s must be a whole number, not \"%.40s\"", pair->key,
                                 pair->value);
    return true;
}

bool kproj_read(Arena *arena, const char *path, Bytes file, Kproj *out, Error *err)
{
    SourceText text;
    if (!source_text_open(path, file, &text, err)
        || !keyvalues_parse(arena, &text, &out->block, err))
        return false;
    const Block *project = block_child(&out->block, "project");
    out->block = project ? *project : out->block;
    for (size_t i = 0; i < out->block.pairs.count; i++)
        if (!check_pair(&text, &out->block.pairs.items[i], err))
            return false;
    const char *name = pairs_get(&out->block.pairs, "name");
    out->name = name ? name : text_with_extension(arena, text_file_name(path), "");
    return true;
}

Bytes kproj_write_shipped(Arena *arena, const Kproj *project)
{
    static const char *const KEYS[] = {"startmap", "steam_appid"}, *const BLOCKS[] = {
                                                                       "achievements", "stats",
                                                                       "dlc"};
    Buffer out = {.arena = arena};
    keyvalues_open_block(&out, 0, "project");
    keyvalues_write_pair(&out, 1, "name", project->name);
    keyvalues_write_pair(&out, 1, "content", "content");
    for (size_t i = 0; i < COUNT_OF(KEYS); i++)
        if (pairs_get(&project->block.pairs, KEYS[i]))
            keyvalues_write_pair(&out, 1, KEYS[i], pairs_get(&project->block.pairs, KEYS[i]));
    for (size_t i = 0; i < COUNT_OF(BLOCKS); i++) {
        const Block *block = block_child(&project->block, BLOCKS[i]);
        if (!block)
            continue;
        keyvalues_open_block(&out, 1, BLOCKS[i]);
        keyvalues_write_pairs(&out, 2, &block->pairs);
        keyvalues_close_block(&out, 1);
    }
    keyvalues_close_block(&out, 0);
    return buffer_bytes(&out);
}
