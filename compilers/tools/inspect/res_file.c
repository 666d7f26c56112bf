#include "compilers/tools/inspect/res_file.h"

#include "base/folder.h"
#include "base/index_table.h"
#include "base/text.h"
#include "compilers/formats/quake/studio_model.h"
#include "contract/search.h"

enum { MOST_WARNINGS = 10 };

typedef struct {
    Job *job;
    Buffer text;
    IndexTable listed;
    size_t left_out;
} Resources;

/* A stranger's map must not make a server hand out files from outside its game. Returns the path
 * if it is newly listed. */
static const char *add(Resources *resources, const char *folder, const char *name)
{
    char *path = arena_printf(resources->text.arena, "%s%s", folder, name);
    bool is_plain = *name != '/' && *name != '\\' && !strstr(path, "..");
    for (char *at = path; *at; at++) {
        is_plain &= (uint8_t)*at >= ' ' && *at != ':' && *at != '"';
        if (*at == '\\')
            *at = '/';
    }
    uint32_t unused;
    if (index_table_get(&resources->listed, text_hash_any_case(path), &unused))
        return NULL;
    index_table_add(&resources->listed, text_hash_any_case(path), 0);
    if (!is_plain) {
        if (resources->left_out++ < MOST_WARNINGS)
            job_warn(resources->job, "not_carried", NULL,
                     "Name it from the game's folder, as in \"models/tree.mdl\", without \"..\".",
                     "a server cannot send \"%.100s\", so the .res file leaves it out", name);
        return NULL;
    }
    buffer_printf(&resources->text, strchr(path, ' ') ? "\"%s\"\n" : "%s\n", path);
    return path;
}

/* The game stops at a model whose textures or sequences lie in files that the player lacks. */
static void add_model(Resources *resources, Content *content, const char *name)
{
    Arena *arena = resources->text.arena;
    const char *path = add(resources, "", name);
    Bytes model;
    if (!path || !content_read(content, path, &model))
        return;
    TextList others = studio_model_other_files(arena, path, model);
    for (size_t i = 0; i < others.count; i++) {
        /* A server on Linux needs the name as it is spelt on disk. */
        const char *other = others.items[i], *loose = content_loose_file(content, other);
        add(resources, "",
            loose ? path_join(arena, path_folder(arena, other), text_file_name(loose)) : other);
    }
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

Bytes res_file_write(Job *job, Content *content, const EntityList *entities)
{
    Arena *arena = job->arena;
    Resources resources = {job, {.arena = arena}, {.arena = arena}};
    if (entities->count)
        add_world(&resources, &entities->items[0].pairs);
    for (size_t i = 0; i < entities->count; i++) {
        for (size_t k = 0; k < entities->items[i].pairs.count; k++) {
            const char *value = entities->items[i].pairs.items[k].value;
            if (text_ends_any_case(value, ".mdl"))
                add_model(&resources, content, value);
            else if (text_ends_any_case(value, ".spr"))
                add(&resources, "", value);
            else if (text_ends_any_case(value, ".wav"))
                add(&resources, "sound/", value + (*value == '*')); /* which streams it */
        }
    }
    return buffer_bytes(&resources.text);
}
