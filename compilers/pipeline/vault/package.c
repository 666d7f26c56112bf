#include "compilers/pipeline/vault/package.h"

#include "base/folder.h"
#include "base/text.h"
#include "compilers/core/model/shader_flags.h"
#include "compilers/formats/image/picture.h"
#include "compilers/formats/quake3/minimap.h"
#include "compilers/input/content/materials.h"
#include "compilers/input/content/shaders.h"
#include "compilers/input/dialects/dialect.h"
#include "compilers/input/dialects/rules.h"
#include "compilers/pipeline/vault/companions.h"
#include "compilers/pipeline/vault/packing.h"
#include "compilers/pipeline/vault/passing.h"
#include "compilers/tools/inspect/needs.h"
#include "compilers/tools/inspect/res_file.h"
#include "contract/assets.h"
#include "contract/games.h"

typedef struct {
    Arena *arena;
    Content *content;
    const Compiled *compiled;
    const char *own_name; /* of the package, which an earlier build may have left in the content */
    MaterialLibrary *library;
    Dialect dialect;
    Packing packing;
    OwnPackages own;
    IndexTable packed;
    TextList renamed; /* the files that are packed under other paths */
    Buffer script;
    LevelFormat format;
    bool is_project;
} Packer;

static void add(Packer *packer, const char *path, Bytes data)
{
    const char *key = vault_key(packer->arena, path);
    uint32_t earlier;
    if (!key || index_table_get(&packer->packed, text_hash_any_case(key), &earlier))
        return;
    index_table_add(&packer->packed, text_hash_any_case(key), 0);
    /* Dæmon looks for its list of dependencies by that very spelling. */
    LIST_PUSH(packer->arena, &packer->packing.files,
              (VaultEntry){text_equal(key, "deps") ? "DEPS" : key, data});
}

static bool is_shared(const Packer *packer, const char *place)
{
    const char *shared = packer->packing.task->places->shared;
    return shared && path_below(shared, place);
}

static bool read_if_own(Packer *packer, const char *path, Bytes *out)
{
    const char *place = path ? content_loose_file(packer->content, path) : NULL;
    if (place && !is_shared(packer, place))
        return content_read(packer->content, path, out);
    const OwnFile *file = own_packages_find(&packer->own, path);
    return file && !own_packages_is_outdated(file->path)
           && own_packages_read(&packer->own, file, out);
}

static void add_if_own(Packer *packer, const char *path)
{
    Bytes data;
    if (read_if_own(packer, path, &data))
        add(packer, path, data);
}

static const Material *record_named(const Level *level, const char *name)
{
    for (size_t i = 0; i < level->faces.count; i++)
        if (text_equal(face_material(level, i)->name, name))
            return face_material(level, i);
    return NULL;
}

/* Quake's sky holds clouds on its left half, and what lies behind them on its right. */
static Image far_layer(Arena *arena, Image sky)
{
    if (sky.width != 2 * sky.height)
        return sky;
    Image far = {sky.height, sky.height, NEW(arena, Texel, (size_t)sky.height * sky.height)};
    for (size_t row = 0; row < far.height; row++)
        memcpy(far.texels + row * far.width, sky.texels + row * sky.width + far.width,
               far.width * sizeof(Texel));
    return far;
}

/* What a name or a .kmat says in other games, only a shader can say in this one. */
static void write_shader(Packer *packer, const Material *record, const Material *material)
{
    static const char LIT[] =
        "\t{\n\t\tmap $lightmap\n\t\tblendFunc filter\n\t\tdepthFunc equal\n\t}\n";
    const char *general, *stage, *more = "";
    if (record->shader_flags & SHADER_SKY) {
        general = "surfaceparm sky\n\tskyparms - 512 -";
        stage = "tcMod scale 3 3\n\t\ttcMod scroll 0.05 0.05";
    } else if (record->shader_contents & HOLDS_LIQUID) {
        general = "surfaceparm nomarks";
        stage = "tcMod turb 0 0.1 0 0.15";
    } else if (material->masked) {
        general = "surfaceparm trans";
        stage = "alphaFunc GE128\n\t\tdepthWrite";
        more = LIT;
    } else if (material->translucent) {
        general = "surfaceparm trans";
        stage = "blendFunc blend\n\t\trgbGen vertex";
    } else {
        return;
    }
    buffer_printf(&packer->script, "%s\n{\n\t%s\n\t{\n\t\tmap %s.tga\n\t\t%s\n\t}\n%s}\n\n",
                  record->name, general, record->name, stage, more);
}

/* The record's `#` stands for the `*` of Quake's liquids. */
static void convert_texture(Packer *packer, const char *shader)
{
    const Material *record = record_named(&packer->compiled->level, shader);
    Material material;
    Image image;
    if (!record || !text_starts_any_case(shader, "textures/"))
        return;
    Arena scratch = arena_like(packer->arena);
    char *name = arena_printf(packer->arena, "%s", shader + strlen("textures/"));
    if (*name == '#' && !materials_find(packer->library, name, &material))
        *name = '*';
    if (materials_find(packer->library, name, &material)
        && materials_image(packer->library, &scratch, name, &image)) {
        image = record->shader_flags & SHADER_SKY ? far_layer(&scratch, image) : image;
        add(packer, arena_printf(&scratch, "%s.tga", shader), picture_as_tga(packer->arena, image));
        write_shader(packer, record, &material);
    }
    arena_destroy(&scratch);
}

/* The new package replaces such a one, so players will not keep what it holds. Its name alone says
 * too little, since a stranger may call a map `pak0`. */
static bool is_earlier_build(const Packer *packer, const char *place, const char *slug)
{
    return place && text_equal(text_file_name(place), packer->own_name) && !is_shared(packer, place)
           && content_has_package(packer->content, place,
                                  arena_printf(packer->arena, "maps/%s.bsp", slug));
}

static void add_need(Packer *packer, const Need *need, const char *slug)
{
    bool is_model = text_equal(need->kind, "model"), is_sound = text_equal(need->kind, "sound");
    /* Without shaders, the images of an earlier build were made from WADs, which may have
     * changed since. */
    bool is_original =
        dialect_rules(packer->dialect)->has_shaders && own_packages_find(&packer->own, need->path);
    if (!need->path || (!is_original && is_earlier_build(packer, need->place, slug))) {
        if (text_equal(need->kind, "texture") || text_equal(need->kind, "shader"))
            convert_texture(packer, need->name);
        return;
    }
    /* A stranger's map may name any file of the content as its model. */
    if ((!is_model && !is_sound)
        || asset_has_extension(is_model ? &ASSET_MODELS : &ASSET_SOUNDS, need->path))
        add_if_own(packer, need->path);
    bool is_image = text_equal(need->kind, "texture") || text_equal(need->kind, "image");
    if (!is_image
        || !game_rules((GameName)packer->packing.task->job.options->game)->loads_sibling_images)
        return;
    const char *stem = text_with_extension(packer->arena, need->name, "");
    for (const char *const *ending = SIBLING_IMAGES; *ending; ending++)
        add_if_own(packer, shaders_image_path(packer->arena, packer->content,
                                              arena_printf(packer->arena, "%s%s", stem, *ending)));
}

/* Xonotic takes a level's bounds from a `size` line of its .mapinfo, if there is one. */
static Box bounds_in_game(const Packer *packer, PackedLevel level)
{
    Arena *arena = packer->arena;
    Bytes file = {0};
    if (!content_read(packer->content, arena_printf(arena, "maps/%s.mapinfo", level.slug), &file))
        content_read(packer->content, arena_printf(arena, "maps/%s.mapinfo", level.stem), &file);
    file = bytes_after_mark(file);
    const char *line =
        file.size ? strstr(
            arena_printf(arena, "\n%s", arena_text(arena, (const char *)file.data, file.size)),
            "\nsize ")
                  : NULL;
    double at[6];
    if (line && text_numbers(line + strlen("\nsize "), at, 6) == 6)
        return (Box){vec3(at[0], at[1], at[2]), vec3(at[3], at[4], at[5])};
    return packer->compiled->level.models.items[0].bounds;
}

static bool has_own_image(Packer *packer, const char *name)
{
    const char *path = shaders_image_path(packer->arena, packer->content, name);
    return path
           && (content_loose_file(packer->content, path) || own_packages_find(&packer->own, path));
}

static void add_minimap(Packer *packer, PackedLevel level)
{
    Arena *arena = packer->arena;
    const GameRules *game = game_rules((GameName)packer->packing.task->job.options->game);
    if (!game->minimap.before)
        return;
    const char *name =
        arena_printf(arena, "%s%s%s", game->minimap.before, level.slug, game->minimap.after);
    const char *authors =
        arena_printf(arena, "%s%s%s", game->minimap.before, level.stem, game->minimap.after);
    if (has_own_image(packer, name) || has_own_image(packer, authors))
        return;
    Box box = minimap_box(bounds_in_game(packer, level), game->minimap.border);
    add(packer, arena_printf(arena, "%s.tga", name),
        picture_as_tga(
            arena, minimap_draw(arena, &packer->compiled->level, box, game->minimap.has_script)));
    if (game->minimap.has_script)
        add(packer, arena_printf(arena, "%s.minimap", name),
            bytes_of_text(
                arena_printf(arena,
                             "{\n\tbackgroundColor 0 0 0 0.333\n\tzone {\n\t\tbounds 0 0 0 0 0 0\n"
                             "\t\timage \"%s\" %.2f %.2f %.2f %.2f\n\t}\n}\n",
                             name, box.mins.x, box.mins.y, box.maxs.x, box.maxs.y)));
}

static TextList files_named_after(Packer *packer, const char *name)
{
    Arena *arena = packer->arena;
    const Task *task = packer->packing.task;
    TextList packaged = {0};
    for (size_t i = 0; i < packer->own.files.count; i++)
        LIST_PUSH(arena, &packaged, packer->own.files.items[i].path);
    TextList files = companions_find(task, name, packer->is_project, packaged);
    /* With an extension, or a dot in the name would be taken for one. */
    const char *picture =
        shaders_image_path(arena, packer->content, arena_printf(arena, "levelshots/%s.tga", name));
    if (picture)
        LIST_PUSH(arena, &files, picture);
    LIST_PUSH(arena, &files, arena_printf(arena, "scripts/%s.arena", name));
    return files;
}

static void add_companions(Packer *packer, PackedLevel level)
{
    Arena *arena = packer->arena;
    TextList files = files_named_after(packer, level.slug);
    for (size_t i = 0; i < files.count; i++)
        add_if_own(packer, files.items[i]);
    /* In a pattern, a star in the name would fit the files of other levels. */
    if (text_equal_any_case(level.stem, level.slug) || !*level.stem || strchr(level.stem, '*'))
        return;
    files = files_named_after(packer, level.stem);
    for (size_t i = 0; i < files.count; i++) {
        const char *path = files.items[i], *now = companion_path(arena, path, level);
        Bytes data;
        if (!read_if_own(packer, path, &data))
            continue;
        add(packer, now, companion_text(arena, path, data, level));
        if (!text_equal(now, path))
            LIST_PUSH(arena, &packer->renamed, path);
    }
}

static void gather(Packer *packer, Job *job, PackedLevel level)
{
    Arena *arena = packer->arena;
    const Compiled *compiled = packer->compiled;
    Dialect dialect =
        compiled->entities.count ? dialect_named_by(compiled->entities.items) : DIALECT_AUTO;
    packer->dialect = dialect == DIALECT_AUTO ? compiled->target->dialect : dialect;
    packer->library =
        materials_open(job, packer->content, packer->dialect, compiled_world_key(compiled, "wad"));
    NeedList needs = needs_of_level(arena, packer->content, compiled);
    for (size_t i = 0; i < needs.count; i++)
        add_need(packer, &needs.items[i], level.slug);
    add_companions(packer, level);
    add_minimap(packer, level);
    if (packer->script.size)
        add(packer, arena_printf(arena, GENERATED_SCRIPTS "%s.shader", level.slug),
            buffer_bytes(&packer->script));
}

static void add_level(Packer *packer, PackedLevel level)
{
    Arena *arena = packer->arena;
    Task *task = packer->packing.task;
    Bytes colours = task_input(task, arena_printf(arena, "%scolours", level.prefix));
    add(packer, arena_printf(arena, "maps/%s.bsp", level.slug),
        task_input(task, arena_printf(arena, "%slevel", level.prefix)));
    Vault pages = {0};
    if (colours.size && !vault_open(arena, colours, &pages, &(Error){0}))
        add(packer, arena_printf(arena, "maps/%s.lit", level.slug), colours);
    for (size_t i = 0; i < pages.count; i++)
        add(packer, arena_printf(arena, "maps/%s/%s", level.slug, pages.items[i].key),
            pages.items[i].data);
    const char *extension;
    json_t *input;
    json_object_foreach(level.further, extension, input)
        add(packer, arena_printf(arena, "maps/%s.%s", level.slug, extension),
            task_input(task, json_string_value(input)));
}

/* An author's own list, which the project passes on, may name more than the level shows. */
static void add_resource_list(Packer *packer, Job *job, PackedLevel level)
{
    Arena *arena = packer->arena;
    Task *task = packer->packing.task;
    TextList files = task_parameter_list(task, "unused");
    for (size_t i = 0; i < files.count; i++) {
        const char *path = path_below(task_parameter(task, "root"), files.items[i]);
        if (path && packing_new_level_of(arena, (PackedLevels){&level, 1}, path, " res "))
            return;
    }
    Bytes list = res_file_write(job, packer->content, &packer->compiled->entities);
    if (list.size)
        add(packer, arena_printf(arena, "maps/%s.res", level.slug), list);
}

static bool add_needs(Packer *packer, PackedLevel level, Error *err)
{
    Arena *arena = packer->arena;
    Task *task = packer->packing.task;
    Compiled compiled;
    if (!compiled_read(arena, task_input(task, arena_printf(arena, "%slevel", level.prefix)),
                       &compiled, err))
        return false;
    packer->format = compiled.file.format;
    packer->compiled = &compiled;
    packer->script = (Buffer){.arena = arena};
    Job quiet = task->job;
    quiet.sink = NULL; /* Cleave has told what is wrong with the content */
    bool is_pk3 = compiled.target->package == PACKAGE_PK3;
    if (!packer->own.packing) /* only a level tells the target */
        packer->own = own_packages_open(&packer->packing, packer->is_project && is_pk3);
    if (is_pk3)
        gather(packer, &quiet, level);
    if (packer->format->has_resource_list)
        add_resource_list(packer, &quiet, level);
    packer->compiled = NULL;
    return true;
}

bool package_task(Task *task, Error *err)
{
    Arena *arena = task->job.arena;
    Packer packer = {arena, task_open_content(task), .own_name = task_parameter(task, "file"),
                     .packing = packing_open(task), .packed.arena = arena};
    packer.is_project = json_is_true(json_object_get(task->parameters, "is_project"));
    PackedLevels levels = packing_levels(task);
    for (size_t i = 0; i < levels.count; i++)
        add_level(&packer, levels.items[i]);
    packer.packing.built_files = packer.packing.files.count;
    bool ok = true;
    for (size_t i = 0; ok && i < levels.count; i++)
        ok = add_needs(&packer, levels.items[i], err);
    if (ok && packer.is_project)
        ok = passing_add_files(&packer.packing, &packer.own, packer.format, packer.renamed, err);
    if (ok && packer.own.fault.kind) {
        *err = packer.own.fault;
        ok = false;
    }
    packing_log(&packer.packing);
    ok = ok && content_account(packer.content, &task->job, err)
         && packing_pass_gates(&packer.packing, err)
         && packing_write_zip(&packer.packing, "package", err);
    packing_close(&packer.packing);
    content_close(packer.content);
    return ok;
}
