#include "compilers/tools/preview/export.h"

#include "base/text.h"
#include "compilers/formats/image/png.h"
#include "compilers/tools/inspect/worldspawn.h"

typedef struct {
    Image image;
    Bytes file;
    bool repeats;
    int index_plus_one; /* among the GLB's, once something uses it */
} Texture;

typedef struct {
    Arena *arena;
    Glb glb;
    const Scenery *scenery;
    Texture *textures; /* the pages, and then the gallery's pictures */
    IndexTable materials;
} Exporter;

static void encode_texture(void *textures, size_t index, Worker *worker)
{
    Texture *texture = (Texture *)textures + index;
    Bytes file;
    Error problem;
    if (!texture->file.size && png_encode(worker->scratch, texture->image, &file, &problem))
        texture->file = (Bytes){arena_copy(worker->results, file.data, file.size, 1), file.size};
}

/* The pages come first, since each takes as long as many pictures. */
static bool encode_textures(Job *job, Exporter *exporter, Error *err)
{
    const Scenery *scenery = exporter->scenery;
    const Gallery *gallery = &scenery->looks.gallery;
    size_t pages = scenery->pages.count, count = pages + gallery->pictures.count;
    Texture *textures = exporter->textures = NEW(job->arena, Texture, count);
    for (size_t i = 0; i < count; i++)
        textures[i] = i < pages ? (Texture){scenery->pages.items[i]}
                                : (Texture){gallery->pictures.items[i - pages].image,
                                            gallery->pictures.items[i - pages].file, true};
    parallel_for(job->pool, count, encode_texture, textures);
    for (size_t i = 0; i < count; i++)
        if (!textures[i].file.size)
            return error_set(err, ERROR_SERVER, "system", "cannot write a texture as a PNG");
    return true;
}

static int texture_index(Exporter *exporter, size_t number)
{
    Texture *texture = &exporter->textures[number];
    if (!texture->index_plus_one)
        texture->index_plus_one =
            glb_add_texture(&exporter->glb, texture->file, texture->repeats) + 1;
    return texture->index_plus_one - 1;
}

static int picture_index(Exporter *exporter, int32_t picture)
{
    return texture_index(exporter, exporter->scenery->pages.count + (size_t)picture);
}

static json_t *flag(bool is_set)
{
    return is_set ? json_true() : NULL;
}

static json_t *surface_of(Exporter *exporter, const Look *look)
{
    Vec3 colour = look->picture == NO_PICTURE ? SKY_COLOUR : vec3(1, 1, 1);
    return json_pack("{s[ffff] so* sf}", "baseColorFactor", colour.x, colour.y, colour.z,
                     look->alpha, "baseColorTexture",
                     look->picture == NO_PICTURE
                         ? NULL
                         : json_pack("{si}", "index", picture_index(exporter, look->picture)),
                     "metallicFactor", 0.0);
}

/* glTF has no lightmaps, but any viewer shows the first style's shadows if they are occlusion. */
static json_t *material_of(Exporter *exporter, const Batch *batch)
{
    static const char *const MODES[] = {"OPAQUE", "MASK", "BLEND", "BLEND"};
    const Look *look = &exporter->scenery->looks.looks.items[batch->look];
    json_t *extras = json_pack("{so* so* so* so*}", "sky", flag(look->is_sky), "additive",
                               flag(look->cover == COVER_ADDED), "liquid", flag(look->is_liquid),
                               "missing", flag(look->is_missing));
    json_t *material =
        json_pack("{so so ss sb so}", "name", event_string(look->name), "pbrMetallicRoughness",
                  surface_of(exporter, look), "alphaMode", MODES[look->cover], "doubleSided",
                  look->is_two_sided, "extras", extras);
    if (batch->page != NO_PAGE) {
        int page = texture_index(exporter, (size_t)batch->page);
        json_object_set_new(extras, "lightmap", json_integer(page));
        json_object_set_new(material, "occlusionTexture",
                            json_pack("{si si}", "index", page, "texCoord", 1));
    }
    if (look->glow_picture != NO_PICTURE) {
        int glow = picture_index(exporter, look->glow_picture);
        json_object_set_new(extras, "glow",
                            json_pack("{si s[iii]}", "texture", glow, "factor", 1, 1, 1));
        json_object_update_new(material, json_pack("{s{si} s[iii]}", "emissiveTexture", "index",
                                                   glow, "emissiveFactor", 1, 1, 1));
    }
    return material;
}

static int material_index(Exporter *exporter, const Batch *batch)
{
    uint64_t key = (uint64_t)batch->look << 32 | (uint32_t)batch->page;
    uint32_t index;
    if (!index_table_get(&exporter->materials, key, &index)) {
        index = (uint32_t)glb_add(&exporter->glb, "materials", material_of(exporter, batch));
        index_table_add(&exporter->materials, key, index);
    }
    return (int)index;
}

static json_t *primitive_of(Exporter *exporter, const Batch *batch)
{
    static const struct {
        const char *name;
        size_t offset;
        GlbNumber number;
        int width;
        bool with_page, without_page;
    } MEMBERS[] = {
        {"TEXCOORD_0", offsetof(Vertex, uv), GLB_FLOAT, 2, true, true},
        {"_FACE", offsetof(Vertex, face), GLB_FLOAT, 1, true, true},
        {"TEXCOORD_1", offsetof(Vertex, light_uv), GLB_FLOAT, 2, true},
        {"_STYLES", offsetof(Vertex, light), GLB_BYTE, 4, true},
        {"_STYLE_STEP", offsetof(Vertex, style_step), GLB_FLOAT, 1, true},
        {"_LIGHT", offsetof(Vertex, light), GLB_BYTE, 4, false, true},
    };
    Glb *glb = &exporter->glb;
    bool has_page = batch->page != NO_PAGE;
    GlbVertices vertices =
        glb_add_vertices(glb, batch->vertices.items, batch->vertices.count, sizeof(Vertex));
    json_t *attributes = json_pack("{si}", "POSITION", glb_add_positions(glb, vertices, 0));
    for (size_t i = 0; i < COUNT_OF(MEMBERS); i++)
        if (has_page ? MEMBERS[i].with_page : MEMBERS[i].without_page)
            json_object_set_new(attributes, MEMBERS[i].name,
                                json_integer(glb_add_attribute(
                                    glb, vertices, MEMBERS[i].offset, MEMBERS[i].number,
                                    MEMBERS[i].width, MEMBERS[i].number == GLB_BYTE && !has_page)));
    int indices = glb_add_indices(glb, batch->indices.items, batch->indices.count);
    return json_pack("{so si si}", "attributes", attributes, "indices", indices, "material",
                     material_index(exporter, batch));
}

static json_t *node_of(Exporter *exporter, const Part *part)
{
    json_t *primitives = json_array();
    for (size_t i = 0; i < part->batches.count; i++)
        json_array_append_new(primitives, primitive_of(exporter, &part->batches.items[i]));
    int mesh = glb_add(&exporter->glb, "meshes", json_pack("{so}", "primitives", primitives));
    if (!part->facing && !part->model)
        return json_pack("{ss si}", "name", "world", "mesh", mesh);
    return json_pack(
        "{ss si so so}", "name",
        part->facing ? "billboard" : arena_printf(exporter->arena, "*%u", part->model), "mesh",
        mesh, "translation", json_of_point(part->origin), "extras",
        part->facing
            ? json_pack("{ss}", "billboard", part->facing == FACING_SPRITE ? "sprite" : "upright")
            : json_pack("{si si}", "model", (int)part->model, "entity", (int)part->entity));
}

static json_t *json_of_camera(Camera camera)
{
    return json_pack("{so* so sf sf si}", "classname",
                     camera.class_name ? event_string(camera.class_name) : NULL, "position",
                     json_of_point(camera.eye), "pitch", camera.pitch, "yaw", camera.yaw, "fov",
                     FIELD_OF_VIEW);
}

static json_t *json_of_light(Arena *arena, const Scenery *scenery)
{
    LightCurve curve = scenery->curve;
    double gain = pow(scenery->exposure, 1 / curve.gamma);
    json_t *styles = json_object();
    for (int i = 0; i < NO_STYLE; i++)
        if (scenery->styles.patterns[i])
            json_object_set_new(styles, arena_printf(arena, "%d", i),
                                json_string(scenery->styles.patterns[i]));
    return json_pack("{sf sf sf so}", "scale", gain * UINT8_MAX / curve.neutral, "gamma",
                     curve.gamma, "least", scenery->exposure * curve.least, "styles", styles);
}

static json_t *json_of_sky(Exporter *exporter)
{
    const int32_t *sides = exporter->scenery->looks.sky_box;
    json_t *box = *sides == NO_PICTURE ? NULL : json_array();
    for (size_t i = 0; box && i < SKY_SIDES; i++)
        json_array_append_new(box, json_integer(picture_index(exporter, sides[i])));
    return json_pack("{so so*}", "color", json_of_point(SKY_COLOUR), "box", box);
}

static json_t *extras_of(Exporter *exporter, Camera camera)
{
    Arena *arena = exporter->arena;
    const Scenery *scenery = exporter->scenery;
    const Compiled *compiled = scenery->compiled;
    json_t *spawns = json_array(), *entities = json_array();
    CameraList cameras = cameras_of_level(arena, compiled);
    for (size_t i = 0; i < cameras.count && cameras.items[i].class_name; i++)
        json_array_append_new(spawns, json_of_camera(cameras.items[i]));
    for (size_t i = 0; i < compiled->entities.count; i++)
        json_array_append_new(entities, json_of_keys(arena, &compiled->entities.items[i]));
    json_t *world = worldspawn_document(arena, compiled), *sky = json_of_sky(exporter);
    json_t *extras =
        json_pack("{si ss s[oo] so so so sO sO so so so*}", "version", EXPORT_VERSION, "format",
                  text_lower(arena, compiled->file.format->name), "bounds",
                  json_of_point(scenery->bounds.mins), json_of_point(scenery->bounds.maxs),
                  "camera", json_of_camera(camera), "spawns", spawns, "entities", entities, "fog",
                  json_object_get(world, "fog"), "sky_portals",
                  json_object_get(world, "sky_portals"), "light", json_of_light(arena, scenery),
                  "sky", sky, "visibility", export_visibility(&exporter->glb, compiled));
    json_decref(world);
    return extras;
}

bool export_scenery(Job *job, const Scenery *scenery, Camera camera, SideFiles beside, Bytes *out,
                    Error *err)
{
    Exporter exporter = {job->arena, .scenery = scenery, .materials = {job->arena}};
    if (!encode_textures(job, &exporter, err))
        return false;
    exporter.glb = glb_start(job->arena);
    json_t *children = json_array();
    for (size_t i = 0; i < scenery->parts.count; i++)
        if (scenery->parts.items[i].batches.count)
            json_array_append_new(
                children, json_integer(glb_add(&exporter.glb, "nodes",
                                               node_of(&exporter, &scenery->parts.items[i]))));
    glb_add_scene(&exporter.glb, "level", children, extras_of(&exporter, camera));
    export_overlays(job, &exporter.glb, scenery->compiled, beside);
    *out = glb_finish(&exporter.glb);
    return true;
}
