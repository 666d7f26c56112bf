#include "compilers/content/wad_set.h"

#include "base/text.h"

static void add_wad(WadSet *set, const char *path)
{
    Arena *arena = set->job->arena;
    const char *name = text_file_name(path);
    Bytes file;
    Wad wad;
    Error problem;
    if (!content_read(set->content, path, &file)
        && !content_read_by_name(set->content, path, &file)) {
        LIST_PUSH(arena, &set->missing, name);
    } else if (!wad_open(arena, file, &wad, &problem)) {
        job_warn(set->job, "broken_wad", NULL, "Save the WAD again, or take it out of the wad key.",
                 "%s is left out: %s", name, problem.message);
    } else {
        LIST_PUSH(arena, &set->wads, wad);
        LIST_PUSH(arena, &set->names, name);
    }
}

WadSet wad_set_open(Job *job, Content *content, const char *list)
{
    WadSet set = {.job = job, .content = content};
    while (list && *list) {
        size_t length = strcspn(list, ";");
        const char *path = text_trimmed(job->arena, arena_text(job->arena, list, length));
        if (*path)
            add_wad(&set, path);
        list += length + (list[length] == ';');
    }
    return set;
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

static const uint8_t *shared_palette(WadSet *set)
{
    if (!set->palette_sought)
        set->palette = seek_palette(set);
    set->palette_sought = true;
    return set->palette;
}

static const WadTexture *last_named(const Wad *wad, const char *name)
{
    for (size_t i = wad->textures.count; i--;)
        if (text_equal_any_case(wad->textures.items[i].name, name))
            return &wad->textures.items[i];
    return NULL;
}

bool wad_set_image(WadSet *set, Arena *arena, const char *name, Image *out)
{
    for (size_t i = set->wads.count; i--;) {
        const Wad *wad = &set->wads.items[i];
        const WadTexture *texture = last_named(wad, name);
        Miptex miptex;
        Error problem;
        if (!texture)
            continue;
        if (miptex_open(texture->record, wad->textures_have_palettes, &miptex, &problem)) {
            const uint8_t *palette = miptex.palette ? miptex.palette : shared_palette(set);
            *out = miptex_decode(arena, &miptex, palette, name[0] == '{');
            return true;
        }
        job_warn(set->job, "broken_wad", NULL, "Save the WAD again.",
                 "the texture %s in %s is left out: %s", name, set->names.items[i],
                 problem.message);
    }
    return false;
}
