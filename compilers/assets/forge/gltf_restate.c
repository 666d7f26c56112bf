#include "base/text.h"
#include "compilers/assets/forge/gltf.h"

/* Assimp drops a name that is longer than its strings. */
enum { MOST_NAME_BYTES = 1000 };

static const char *text_of(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text && strlen(text) < MOST_NAME_BYTES ? text : "";
}

/* Each of `words` stands between spaces. */
static bool is_among(const char *word, const char *words)
{
    for (const char *at = words; *word && *word != ' ' && (at = strstr(at, word)); at++)
        if (at[-1] == ' ' && at[strlen(word)] == ' ')
            return true;
    return false;
}

static void keep_keys(json_t *object, const char *keys)
{
    const char *key;
    json_t *value;
    void *next;
    json_object_foreach_safe(object, next, key, value)
    {
        if (!is_among(key, keys))
            json_object_del(object, key);
    }
}

static void keep_keys_of_each(const json_t *owner, const char *list, const char *keys)
{
    const json_t *items = json_object_get(owner, list);
    for (size_t i = 0; i < json_array_size(items); i++)
        keep_keys(json_array_get(items, i), keys);
}

static void strip_animations(json_t *animations)
{
    for (size_t i = json_array_size(animations); i--;) {
        json_t *animation = json_array_get(animations, i),
               *channels = json_object_get(animation, "channels");
        for (size_t k = json_array_size(channels); k--;) {
            const json_t *target = json_object_get(json_array_get(channels, k), "target");
            if (!is_among(text_of(target, "path"), " translation rotation scale ")
                || !json_object_get(target, "node"))
                json_array_remove(channels, k);
        }
        if (!*text_of(animation, "name"))
            json_object_set_new(animation, "name", json_sprintf("anim%zu", i));
        if (!json_array_size(channels))
            json_array_remove(animations, i);
    }
}

void gltf_strip(json_t *document)
{
    keep_keys(document, " asset scene scenes nodes meshes materials skins animations accessors "
                        "bufferViews buffers extensionsRequired ");
    keep_keys_of_each(document, "materials", " name ");
    keep_keys_of_each(document, "scenes", " nodes ");
    keep_keys_of_each(document, "nodes",
                      " name children mesh skin matrix translation rotation scale ");
    keep_keys_of_each(document, "meshes", " primitives ");
    const json_t *meshes = json_object_get(document, "meshes");
    for (size_t i = 0; i < json_array_size(meshes); i++) {
        const json_t *primitives = json_object_get(json_array_get(meshes, i), "primitives");
        for (size_t k = 0; k < json_array_size(primitives); k++) {
            keep_keys(json_array_get(primitives, k), " attributes indices material mode ");
            keep_keys(json_object_get(json_array_get(primitives, k), "attributes"),
                      " POSITION NORMAL TEXCOORD_0 JOINTS_0 WEIGHTS_0 JOINTS_1 WEIGHTS_1 ");
        }
    }
    strip_animations(json_object_get(document, "animations"));
}

/* Returns its index. */
static json_t *append(const json_t *owner, const char *list, json_t *item)
{
    json_array_append_new(json_object_get(owner, list), item);
    return json_integer((json_int_t)json_array_size(json_object_get(owner, list)) - 1);
}

/* A spline's output holds a tangent in, a value and a tangent out for each key. This makes a linear
 * sampler of one of the three. */
static json_t *third_of(json_t *document, json_t *animation, const json_t *sampler, int third)
{
    json_t *input = json_object_get(sampler, "input");
    json_t *accessor =
               json_copy(gltf_item(document, "accessors", json_object_get(sampler, "output"))),
           *view = json_copy(
               gltf_item(document, "bufferViews", json_object_get(accessor, "bufferView")));
    json_int_t size = text_equal(text_of(accessor, "type"), "VEC4") ? 16 : 12;
    json_object_set_new(view, "byteStride", json_integer(3 * size));
    json_object_set_new(accessor, "bufferView", append(document, "bufferViews", view));
    json_object_set_new(
        accessor, "byteOffset",
        json_integer((json_int_t)gltf_number(accessor, "byteOffset") + third * size));
    json_object_set(accessor, "count",
                    json_object_get(gltf_item(document, "accessors", input), "count"));
    return append(
        animation, "samplers",
        json_pack("{sO so}", "input", input, "output", append(document, "accessors", accessor)));
}

/* Takes `sampler`, an index. */
static void add_companion(json_t *document, json_t *animation, const json_t *target,
                          const char *role, json_t *sampler)
{
    const char *path = text_of(target, "path");
    json_t *name = json_sprintf("%s %s %.0f", role, path, gltf_number(target, "node"));
    json_array_append_new(json_object_get(animation, "channels"),
                          json_pack("{so s{so ss}}", "sampler", sampler, "target", "node",
                                    append(document, "nodes", json_pack("{so}", "name", name)),
                                    "path", path));
}

static void restate_channels(json_t *document, json_t *animation)
{
    const json_t *channels = json_object_get(animation, "channels");
    for (size_t i = json_array_size(channels); i--;) {
        json_t *channel = json_array_get(channels, i), *index = json_object_get(channel, "sampler");
        const json_t *sampler = gltf_item(animation, "samplers", index),
                     *target = json_object_get(channel, "target");
        if (text_equal(text_of(sampler, "interpolation"), "STEP"))
            add_companion(document, animation, target, "step", json_incref(index));
        if (!text_equal(text_of(sampler, "interpolation"), "CUBICSPLINE"))
            continue;
        add_companion(document, animation, target, "in", third_of(document, animation, sampler, 0));
        add_companion(document, animation, target, "out",
                      third_of(document, animation, sampler, 2));
        json_object_set_new(channel, "sampler", third_of(document, animation, sampler, 1));
    }
}

void gltf_restate(json_t *document)
{
    json_t *item;
    size_t i;
    json_object_del(document, "extensionsRequired");
    if (!json_object_get(document, "scene"))
        json_object_set_new(document, "scene", json_integer(0));
    json_array_foreach(json_object_get(document, "nodes"), i, item)
    {
        const char *name = text_of(item, "name");
        json_object_set_new(item, "name",
                            *name ? json_sprintf("%zu:%s", i, name)
                                  : json_sprintf("%zu:bone%zu", i, i));
    }
    json_array_foreach(json_object_get(document, "meshes"), i, item)
    {
        json_object_set_new(item, "name", json_sprintf("%zu", i));
    }
    json_array_foreach(json_object_get(document, "animations"), i, item)
    {
        restate_channels(document, item);
    }
}
