#include "compilers/input/source/misc_models.h"

#include "base/folder.h"
#include "base/text.h"
#include "compilers/core/geometry/transform.h"
#include "compilers/core/model/target.h"
#include "compilers/formats/quake3/patch.h"
#include "compilers/input/content/shader_material.h"
#include "compilers/input/dialects/keys.h"

typedef struct {
    Source *source;
    Arena *arena, *scratch;
    Content *content;
    PlacedMeshList *placed;
    const char *owner; /* of the model, in words */
    IndexTable loaded; /* by path and frame */
    LIST(MeshList) models;
    IndexTable warned; /* of textures */
    size_t triangles;

    /* The entity in hand. */
    const MapEntity *entity;
    Keys keys;
    const char *path;
    bool only_casts; /* the game draws its model, so the level takes just its shadow */
} Placing;

static Where where_of(const Placing *placing, Key key)
{
    const PairList *pairs = placing->keys.pairs;
    for (size_t i = 0; i < pairs->count; i++)
        if (key_is(key, &pairs->items[i]))
            return (Where){place_at(placing->entity->place, pairs->items[i].offset)};
    return (Where){placing->entity->place};
}

static char *with_plain_slashes(Arena *arena, const char *path)
{
    char *plain = text_trimmed(arena, path);
    for (char *at = plain; (at = strchr(at, '\\'));)
        *at = '/';
    return plain;
}

/* Takes a line off `*rest`, and gives its words. Commas part them too. */
static TextList next_line(Arena *arena, const char **rest)
{
    static const char GAPS[] = " \t,\"";
    TextList words = {0};
    for (const char *at = *rest + strspn(*rest, GAPS); *at && !strchr("\r\n", *at);) {
        size_t length = strcspn(at, " \t,\"\r\n");
        LIST_PUSH(arena, &words, arena_text(arena, at, length));
        at += length + strspn(at + length, GAPS);
    }
    *rest += strcspn(*rest, "\r\n");
    *rest += strspn(*rest, "\r\n");
    return words;
}

/* NULL if it is not there. */
static const char *read_text(const Placing *placing, const char *path)
{
    Bytes file;
    if (!content_read(placing->content, path, &file))
        return NULL;
    file = bytes_after_mark(file);
    return file.size ? arena_text(placing->scratch, (const char *)file.data, file.size) : "";
}

static bool is_shader_path(const char *name)
{
    return text_starts_any_case(name, "textures/") || text_starts_any_case(name, "models/");
}

/* An OBJ's material that is no shader's name stands for its image, in the .mtl beside it. */
static void name_images(const Placing *placing, MeshList meshes)
{
    Arena *arena = placing->scratch;
    const char *text = read_text(placing, text_with_extension(arena, placing->path, ".mtl")),
               *material = "";
    IndexTable of_material = {arena};
    TextList images = {0};
    uint32_t image;
    while (text && *text) {
        TextList words = next_line(arena, &text);
        if (words.count > 1 && text_equal_any_case(words.items[0], "newmtl"))
            material = words.items[1];
        if (words.count < 2 || !*material || !text_equal_any_case(words.items[0], "map_Kd"))
            continue;
        uint64_t key = bytes_hash(bytes_of_text(material));
        if (!index_table_get(&of_material, key, &image)) {
            index_table_add(&of_material, key, (uint32_t)images.count);
            LIST_PUSH(arena, &images, words.items[words.count - 1]);
        }
    }
    for (size_t i = 0; i < meshes.count && images.count; i++) {
        Mesh *mesh = &meshes.items[i];
        if (!is_shader_path(mesh->material)
            && index_table_get(&of_material, bytes_hash(bytes_of_text(mesh->material)), &image))
            mesh->material = images.items[image];
    }
}

/* None if it cannot be had, which is told once for each file. */
static MeshList load(Placing *placing)
{
    Findings *findings = &placing->source->findings;
    Error problem = {0};
    MeshFile file = {placing->scratch, placing->path, .err = &problem,
                     .frame = (uint32_t)clamp(key_number(placing->keys, KEY_MODEL_FRAME), 0, 1e6)};
    uint64_t key = index_key(text_hash_any_case(file.name), file.frame);
    uint32_t index;
    if (index_table_get(&placing->loaded, key, &index))
        return placing->models.items[index];
    Where where = where_of(placing, KEY_MODEL);
    bool is_there = placing->content && content_read(placing->content, file.name, &file.bytes);
    bool is_read = is_there && mesh_file_read(&file);
    if (placing->only_casts && !is_read) {
        findings_add(findings, TOPIC_UNSUPPORTED, where, "the model %.200s casts no shadow: %s",
                     file.name, is_there ? problem.message : "it was not found");
        return (MeshList){0};
    }
    if (!is_there) {
        findings_add(findings, TOPIC_ABSENT_MODEL, where, "the model %.200s of %s was not found",
                     file.name, placing->owner);
    } else if (!is_read) {
        findings_add(findings, TOPIC_BAD_MODEL, where,
                     "the model %.200s of %s cannot be read: %s%s", file.name, placing->owner,
                     problem.line ? arena_printf(file.arena, "in its line %u, ", problem.line) : "",
                     problem.message);
        file.meshes.count = 0;
    } else if (text_ends_any_case(file.name, ".obj")) {
        name_images(placing, file.meshes);
    }
    index_table_add(&placing->loaded, key, (uint32_t)placing->models.count);
    LIST_PUSH(placing->scratch, &placing->models, file.meshes);
    return file.meshes;
}

static bool is_known(const Placing *placing, const char *shader)
{
    uint32_t texture = source_texture(placing->source, texture_of_shader(placing->scratch, shader));
    return placing->source->textures.items[texture].found;
}

/* Modellers' programs write an image's path on their own disk, or just its name. */
static const char *shader_of(const Placing *placing, const Mesh *mesh)
{
    Arena *arena = placing->scratch;
    const char *name = text_with_extension(arena, with_plain_slashes(arena, mesh->material), "");
    if (!*name)
        return "noshader";
    if (strchr(name, '/') && *name != '/' && !strchr(name, ':') && !strstr(name, ".."))
        return name;
    const char *folder = strcasestr(name, "/models/");
    folder = folder ? folder : strcasestr(name, "/textures/");
    if (folder)
        return folder + 1;
    const char *beside = path_join(arena, path_folder(arena, placing->path), text_file_name(name));
    return !is_known(placing, beside) && is_known(placing, name) ? name : beside;
}

/* The text of its skin; NULL if it has none. */
static const char *skin_of(const Placing *placing)
{
    Arena *arena = placing->scratch;
    const char *skin = key_text(placing->keys, KEY_MODEL_SKIN);
    if (!skin)
        return NULL;
    const char *path = arena_printf(arena, "%s_%s.skin", placing->path, skin);
    const char *text = read_text(placing, path);
    if (!text)
        text =
            read_text(placing, arena_printf(arena, "%s_%s.skin",
                                            text_with_extension(arena, placing->path, ""), skin));
    if (!text && !text_equal(skin, "0"))
        findings_add(&placing->source->findings, TOPIC_ABSENT_MODEL,
                     where_of(placing, KEY_MODEL_SKIN),
                     "the skin %.200s of this misc_model was not found", path);
    return text;
}

typedef struct {
    TextList shaders; /* one for each line that counts */
    IndexTable line_of_name;
} Skin;

static Skin read_skin(Arena *arena, const char *text)
{
    Skin skin = {.line_of_name.arena = arena};
    while (*text) {
        TextList words = next_line(arena, &text);
        size_t from = words.count == 3 && text_equal_any_case(words.items[0], "replace");
        if (words.count != from + 2)
            continue;
        uint64_t key = text_hash_any_case(words.items[from]);
        if (index_table_get(&skin.line_of_name, key, &(uint32_t){0}))
            continue;
        index_table_add(&skin.line_of_name, key, (uint32_t)skin.shaders.count);
        LIST_PUSH(arena, &skin.shaders,
                  text_with_extension(arena, with_plain_slashes(arena, words.items[from + 1]), ""));
    }
    return skin;
}

/* The first line that names the mesh or its shader decides. NULL if none does: it is left out. */
static const char *skinned(const Skin *skin, const Mesh *mesh, const char *shader)
{
    uint32_t by_name = UINT32_MAX, by_shader = UINT32_MAX;
    index_table_get(&skin->line_of_name, text_hash_any_case(mesh->name), &by_name);
    index_table_get(&skin->line_of_name, text_hash_any_case(shader), &by_shader);
    uint32_t line = by_name < by_shader ? by_name : by_shader;
    return line < skin->shaders.count ? skin->shaders.items[line] : NULL;
}

/* The longest ending wins, and `*` is the shortest. */
static const char *remapped(const Placing *placing, const char *shader)
{
    const PairList *pairs = placing->keys.pairs;
    const char *best = shader;
    size_t longest = 0;
    for (const Pair *pair = pairs->items; pair < pairs->items + pairs->count; pair++) {
        const char *gap = key_is(KEY_MODEL_REMAP, pair) ? strchr(pair->value, ';') : NULL;
        if (!gap)
            continue;
        const char *from = arena_text(placing->scratch, pair->value, (size_t)(gap - pair->value));
        from = text_equal(from, "*") ? "" : from;
        if (strlen(from) >= longest && text_ends_any_case(shader, from)) {
            longest = strlen(from);
            best = with_plain_slashes(placing->scratch, gap + 1);
        }
    }
    return best;
}

static uint32_t texture_of(Placing *placing, const char *shader)
{
    Source *source = placing->source;
    uint32_t texture = source_texture(source, texture_of_shader(placing->scratch, shader)), unused;
    const Texture *found = &source->textures.items[texture];
    if (!found->found && !(found->rule.flags & SURFACE_NODRAW)
        && !index_table_get(&placing->warned, texture, &unused)) {
        index_table_add(&placing->warned, texture, 0);
        findings_add(&source->findings, TOPIC_MISSING_MATERIAL, where_of(placing, KEY_MODEL),
                     "the model %.200s uses \"%.100s\", which is neither a shader nor an image",
                     placing->path, shader);
    }
    return texture;
}

static Transform transform_of_model(Keys keys)
{
    double factor = key_number(keys, KEY_MODEL_SCALE);
    factor = factor != 0 ? factor : 1;
    Vec3 angles = vec3(0, key_number(keys, KEY_MODEL_YAW), 0);
    key_read_vector(keys, KEY_ANGLES, &angles);
    return transform_of(key_vector_or(keys, KEY_MODEL_SCALES, vec3(factor, factor, factor)), angles,
                        key_vector(keys, KEY_ORIGIN));
}

/* False if the level cannot hold it. */
static bool add_mesh(Placing *placing, const Mesh *mesh, const char *shader)
{
    Findings *findings = &placing->source->findings;
    const TargetRules *target = target_rules((Target)findings->job->options->target);
    Transform transform = transform_of_model(placing->keys);
    bool is_mirrored = transform_determinant(&transform) < 0;
    if ((placing->triangles += mesh->corners.count / 3) > MOST_PLACED_TRIANGLES) {
        findings_add(findings, TOPIC_MAP_LIMIT, (Where){placing->entity->place},
                     "with this misc_model, the models have over %d triangles, which is the limit",
                     MOST_PLACED_TRIANGLES);
        return false;
    }
    PlacedMesh placed = {*placing->entity, texture_of(placing, shader)};
    LIST_RESERVE(placing->arena, &placed.corners, mesh->corners.count);
    for (size_t i = 0; i < mesh->corners.count; i++) {
        MeshCorner corner = mesh->corners.items[is_mirrored ? i - i % 3 + 2 - i % 3 : i];
        corner.position = transform_point(&transform, corner.position);
        corner.normal = vec3_unit(transform_gradient(&transform, corner.normal));
        if (!box_holds(box_grown((Box){0}, target->most_coordinate), corner.position)) {
            findings_add(findings, TOPIC_OUT_OF_RANGE, (Where){placing->entity->place},
                         "this misc_model reaches beyond %d units from the origin, where a %s "
                         "level ends",
                         target->most_coordinate, target->name);
            return false;
        }
        LIST_PUSH(placing->arena, &placed.corners, corner);
    }
    const Texture *texture = &placing->source->textures.items[placed.texture];
    if (!placing->only_casts)
        LIST_PUSH(placing->arena, placing->placed, placed);
    else if (!texture->material.translucent && !texture->material.masked
             && !(texture->rule.flags & SURFACE_NODRAW))
        for (size_t i = 0; i < placed.corners.count; i++)
            LIST_PUSH(placing->arena, &placing->source->shadow_corners,
                      placed.corners.items[i].position);
    return true;
}

static void place_model(Placing *placing, const char *path)
{
    Transform transform = transform_of_model(placing->keys);
    if (!path || !(fabs(transform_determinant(&transform)) > 1e-18)) {
        findings_add(&placing->source->findings, TOPIC_DROPPED_ENTITY,
                     (Where){placing->entity->place}, "this misc_model %s",
                     path ? "is scaled to nothing" : "names no model");
        return;
    }
    placing->path = with_plain_slashes(placing->scratch, path);
    MeshList meshes = load(placing);
    ArenaMark mark = arena_mark(placing->scratch);
    const char *text = meshes.count ? skin_of(placing) : NULL;
    Skin skin = read_skin(placing->scratch, text ? text : "");
    size_t hidden = 0;
    for (size_t i = 0; i < meshes.count; i++) {
        const char *shader = shader_of(placing, &meshes.items[i]);
        shader = text ? skinned(&skin, &meshes.items[i], shader) : shader;
        hidden += !shader;
        if (shader && !add_mesh(placing, &meshes.items[i], remapped(placing, shader)))
            break;
    }
    if (hidden && hidden == meshes.count)
        findings_add(&placing->source->findings, TOPIC_DROPPED_ENTITY,
                     where_of(placing, KEY_MODEL_SKIN),
                     "the skin of this misc_model lists none of its meshes");
    arena_rewind(placing->scratch, mark);
}

static void place_shadows(Placing *placing)
{
    const char *paths[] = {key_text(placing->keys, KEY_MODEL),
                           key_text(placing->keys, KEY_SECOND_MODEL)};
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        if (paths[i] && *paths[i] != '*')
            place_model(placing, paths[i]);
}

static bool find_origin_named(const Map *map, const char *name, Vec3 *out)
{
    for (size_t i = 0; name && i < map->entities.count; i++) {
        Keys keys = keys_of(&map->entities.items[i].keys);
        const char *own = key_text(keys, KEY_TARGETNAME);
        if (own && text_equal(own, name))
            return key_read_vector(keys, KEY_ORIGIN, out);
    }
    return false;
}

static MeshCornerList triangles_of_patch(Arena *arena, Patch patch)
{
    PatchGrid cut = patch_cut(arena, patch);
    uint32_t width = cut.counts[0];
    MeshCornerList corners = {0};
    for (uint32_t i = 0; i + width < width * cut.counts[1]; i++) {
        const uint32_t places[] = {i, i + width, i + width + 1, i, i + width + 1, i + 1};
        for (size_t k = 0; k < COUNT_OF(places) && i % width < width - 1; k++) {
            const PatchPoint *point = &cut.points[places[k]];
            LIST_PUSH(
                arena, &corners,
                (MeshCorner){point->position, .uv = {(float)point->uv[0], (float)point->uv[1]}});
        }
    }
    return corners;
}

static void place_decal(Placing *placing, MapEntity *entity)
{
    Source *source = placing->source;
    Vec3 goal;
    bool is_aimed =
        find_origin_named(&source->map, key_text(placing->keys, KEY_MESH_TARGET), &goal);
    if (!is_aimed || entity->brushes.count)
        findings_add(&source->findings, TOPIC_DROPPED_ENTITY, (Where){entity->place}, "%s",
                     is_aimed
                         ? "the brushes of this _decal are left out, since only patches are cast"
                         : "this _decal has no target with an origin to be cast toward");
    for (size_t i = 0; is_aimed && i < entity->meshes.count; i++) {
        const MapMesh *mesh = &entity->meshes.items[i];
        Vec3 origin = key_vector(placing->keys, KEY_ORIGIN);
        origin = vec3_length(origin) > 0 ? origin : box_centre(patch_bounds(mesh->patch));
        if (mesh->patch.points && vec3_distance(goal, origin) > 0)
            LIST_PUSH(placing->arena, &source->meshes,
                      (PlacedMesh){*entity, mesh->faces.items[0].paint.texture,
                                   triangles_of_patch(placing->arena, mesh->patch),
                                   vec3_sub(goal, origin)});
    }
    entity->meshes.count = entity->brushes.count = 0;
}

void misc_models_place(Source *source)
{
    Map *map = &source->map;
    Arena scratch = arena_like(map->arena), tables = arena_like(map->arena);
    Placing placing = {source,
                       map->arena,
                       &scratch,
                       materials_content(source->library),
                       &source->meshes,
                       "this misc_model",
                       .loaded.arena = &scratch,
                       .warned.arena = &tables};
    for (size_t i = 1; i < map->entities.count && placing.triangles <= MOST_PLACED_TRIANGLES; i++) {
        MapEntity *entity = &map->entities.items[i];
        placing.entity = entity;
        placing.keys = keys_in(map->dialect, &entity->keys);
        placing.only_casts = !text_equal_any_case(entity_class(&entity->keys), "misc_model");
        if (!placing.only_casts)
            place_model(&placing, key_text(placing.keys, KEY_MODEL));
        else if (text_equal_any_case(entity_class(&entity->keys), "_decal"))
            place_decal(&placing, entity);
        else if (key_integer(placing.keys, KEY_MODEL_CASTS) > 0)
            place_shadows(&placing);
    }
    arena_destroy(&scratch);
    arena_destroy(&tables);
}

PlacedMeshList misc_models_load(Source *source, const char *path)
{
    Map *map = &source->map;
    Arena scratch = arena_like(map->arena), tables = arena_like(map->arena);
    PlacedMeshList meshes = {0};
    MapEntity entity = {.place = place_nowhere()};
    Placing placing = {source,
                       map->arena,
                       &scratch,
                       materials_content(source->library),
                       &meshes,
                       "a shader's q3map_surfaceModel",
                       .loaded.arena = &scratch,
                       .warned.arena = &tables,
                       .entity = &entity,
                       .keys = keys_in(map->dialect, &entity.keys)};
    place_model(&placing, path);
    arena_destroy(&scratch);
    arena_destroy(&tables);
    return meshes;
}
