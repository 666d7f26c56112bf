#include "compilers/formats/quake/res_file.h"

#include "base/index_table.h"
#include "base/text.h"
#include "contract/search.h"

typedef struct {
    Buffer text;
    IndexTable listed;
} Resources;

/* A stranger's map must not make a server hand out files from outside its game. */
static void add(Resources *resources, const char *folder, const char *name)
{
    char *path = arena_printf(resources->text.arena, "%s%s", folder, name);
    bool is_plain = *name != '/' && *name != '\\' && !strstr(path, "..");
    for (char *at = path; *at; at++) {
        is_plain &= (uint8_t)*at >= ' ' && *at != ':' && *at != '"';
        if (*at == '\\')
            *at = '/';
    }
    uint32_t unused;
    if (!is_plain || index_table_get(&resources->listed, text_hash_any_case(path), &unused))
        return;
    index_table_add(&resources->listed, text_hash_any_case(path), 0);
    buffer_printf(&resources->text, strchr(path, ' ') ? "\"%s\"\n" : "%s\n", path);
}

static void add_world(Resources *resources, const PairList *world)
{
    static const char *const SIDES[] = {"up", "dn", "lf", "rt", "ft", "bk"};
    Arena *arena = resources->text.arena;
    TextList wads = search_split_wads(arena, pairs_get(world, "wad"));
    for (size_t i = 0; i < wads.count; i++)
        if (text_ends_any_case(wads.items[i], ".wad"))
            add(resources, "", text_file_name(wads.items[i]));
    const char *sky = pairs_get(world, "skyname");
    for (size_t i = 0; sky && *sky && i < COUNT_OF(SIDES); i++)
        add(resources, "gfx/env/", arena_printf(arena, "%s%s.tga", sky, SIDES[i]));
}

Bytes res_file_write(Arena *arena, const EntityList *entities)
{
    Resources resources = {{.arena = arena}, {.arena = arena}};
    if (entities->count)
        add_world(&resources, &entities->items[0].pairs);
    for (size_t i = 0; i < entities->count; i++) {
        for (size_t k = 0; k < entities->items[i].pairs.count; k++) {
            const char *value = entities->items[i].pairs.items[k].value;
            if (text_ends_any_case(value, ".mdl") || text_ends_any_case(value, ".spr"))
                add(&resources, "", value);
            else if (text_ends_any_case(value, ".wav"))
                add(&resources, "sound/", value + (*value == '*')); /* which streams it */
        }
    }
    return buffer_bytes(&resources.text);
}
