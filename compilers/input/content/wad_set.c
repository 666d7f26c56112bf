#include "compilers/input/content/wad_set.h"

#include "base/text.h"

static void add_wad(WadSet *set, const char *path)
{
    Arena *arena = set->job->arena;
    const char *name = text_file_name(path);
    Bytes file;
    Wad wad;
    Error problem;
    if (!content_read_wad(set->content, path, &file)) {
        LIST_PUSH(arena, &set->missing, name);
    } else if (!wad_open(arena, file, &wad, &problem)) {
        job_warn(set->job, "broken_wad", NULL, "Save the WAD again, or take it out of the wad key.",
                 "%s is left out: %s", name, problem.message);
    } else {
        LIST_PUSH(arena, &set->wads, wad);
        LIST_PUSH(arena, &set->names, name);
    }
}

static void index_textures(WadSet *set, bool first_wins)
{
    for (uint32_t turn = 0; turn < set->wads.count; turn++) {
        uint32_t wad = first_wins ? turn : (uint32_t)set->wads.count - 1 - turn;
        for (size_t i = set->wads.items[wad].textures.count; i--;) {
            const WadTexture *texture = &set->wads.items[wad].textures.items[i];
            index_table_add(&set->index, text_hash_any_case(texture->name),
                            (uint32_t)set->entries.count);
            LIST_PUSH(set->job->arena, &set->entries, (WadEntry){texture, wad});
        }
    }
}

WadSet wad_set_open(Job *job, Content *content, const char *list)
{
    WadSet set = {.job = job, .content = content, .index.arena = job->arena};
    TextList paths = search_split_wads(job->arena, list);
    for (size_t i = 0; i < paths.count; i++)
        add_wad(&set, paths.items[i]);
    index_textures(&set, false);
    return set;
}

void wad_set_prefer_first(WadSet *set)
{
    set->entries.count = 0;
    set->index = (IndexTable){.arena = set->job->arena};
    index_textures(set, true);
}

static const uint8_t *seek_palette(const WadSet *set)
{
    Bytes file;
    if (content_read_by_name(set->content, "palette.lmp", &file) && file.size >= PALETTE_BYTES)
        return file.data;
    for (size_t i = set->wads.count; i--;)
        if (set->wads.items[i].palette)
            return set->wads.items[i].palette;
    job_warn(set->job, "missing_palette", NULL, "Add the game's palette.lmp to the content.",
             "there is no palette of %d bytes, so WAD textures count as grey", PALETTE_BYTES);
    return NULL;
}

const uint8_t *wad_set_palette(WadSet *set)
{
    if (!set->palette_sought)
        set->palette = seek_palette(set);
    set->palette_sought = true;
    return set->palette;
}

static WadEntry *last_named(const WadSet *set, const char *name)
{
    WadEntry *last = NULL;
    IndexSearch search = index_table_search(&set->index, text_hash_any_case(name));
    for (uint32_t i; index_search_next(&search, &i);) {
        WadEntry *entry = &set->entries.items[i];
        if ((!last || entry < last) && !entry->is_broken
            && text_equal_any_case(entry->texture->name, name))
            last = entry;
    }
    return last;
}

bool wad_set_holder(const WadSet *set, const char *name, uint32_t *wad)
{
    const WadEntry *entry = last_named(set, name);
    if (entry)
        *wad = entry->wad;
    return entry != NULL;
}

bool wad_set_miptex(WadSet *set, const char *name, Miptex *out)
{
    for (WadEntry *entry; (entry = last_named(set, name));) {
        Error problem;
        if (miptex_open(entry->texture->record, set->wads.items[entry->wad].textures_have_palettes,
                        out, &problem))
            return true;
        entry->is_broken = true;
        job_warn(set->job, "broken_wad", NULL, "Save the WAD again.",
                 "the texture %s in %s is left out: %s", name, set->names.items[entry->wad],
                 problem.message);
    }
    return false;
}

bool wad_set_image(WadSet *set, Arena *arena, const char *name, Image *out)
{
    Miptex miptex;
    if (!wad_set_miptex(set, name, &miptex))
        return false;
    *out = miptex_decode(arena, &miptex, miptex.palette ? miptex.palette : wad_set_palette(set),
                         name[0] == '{');
    return true;
}
