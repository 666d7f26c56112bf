#include "base/text.h"
#include "compilers/assets/forge/gltf.h"

enum { BYTE = 5121, SHORT = 5123, WORD = 5125, FLOAT = 5126 };

/* Assimp recurses over nodes, and allocates for a sparse accessor whatever its count says. */
enum { MOST_DEPTH = 256, MOST_SPARSE = 1 << 20 };

json_t *gltf_item(const json_t *document, const char *list, const json_t *index)
{
    return json_is_integer(index)
               ? json_array_get(json_object_get(document, list), (size_t)json_integer_value(index))
               : NULL;
}

double gltf_number(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

static bool has_text(const json_t *object, const char *key, const char *text)
{
    const char *own = json_string_value(json_object_get(object, key));
    return own && text_equal(own, text);
}

static bool is_count(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    return !value || (json_is_integer(value) && (uint64_t)json_integer_value(value) <= INT32_MAX);
}

/* `user` is an accessor, or a part of a sparse one. */
static bool lies_in_buffer(const json_t *document, const json_t *user, double count, double size)
{
    const json_t *view = gltf_item(document, "bufferViews", json_object_get(user, "bufferView")),
                 *buffer = gltf_item(document, "buffers", json_object_get(view, "buffer"));
    double stride = gltf_number(view, "byteStride"), length = gltf_number(view, "byteLength");
    return is_count(user, "byteOffset") && is_count(view, "byteOffset")
           && is_count(view, "byteStride") && is_count(view, "byteLength")
           && is_count(buffer, "byteLength") && (stride == 0 || stride >= size)
           && gltf_number(user, "byteOffset") + (count - 1) * larger(stride, size) + size <= length
           && gltf_number(view, "byteOffset") + length <= gltf_number(buffer, "byteLength");
}

/* 0 if it is no unsigned integer or float. */
static int component_bytes(const json_t *accessor)
{
    double type = gltf_number(accessor, "componentType");
    return type == BYTE ? 1 : type == SHORT ? 2 : type == WORD || type == FLOAT ? 4 : 0;
}

static bool is_whole(const json_t *document, const json_t *accessor, double size)
{
    const json_t *sparse = json_object_get(accessor, "sparse"),
                 *places = json_object_get(sparse, "indices");
    double count = gltf_number(accessor, "count"), changed = gltf_number(sparse, "count");
    if (sparse
        && !(is_count(sparse, "count") && component_bytes(places)
             && lies_in_buffer(document, places, changed, component_bytes(places))
             && lies_in_buffer(document, json_object_get(sparse, "values"), changed, size)))
        return false;
    return is_count(accessor, "count") && count > 0
           && (sparse && !json_object_get(accessor, "bufferView")
                   ? count <= MOST_SPARSE
                   : lies_in_buffer(document, accessor, count, size));
}

typedef struct {
    const char *key, *type;
    int components;
    bool is_float;
} Use;

/* Of the accessor that `owner` names, which must have at least `least` elements. */
static bool check_use(const json_t *document, const json_t *owner, Use use, double least,
                      Error *err)
{
    const json_t *index = json_object_get(owner, use.key),
                 *accessor = gltf_item(document, "accessors", index);
    bool is_float = gltf_number(accessor, "componentType") == FLOAT;
    const char *fault = NULL;
    if (!accessor)
        return error_set(err, ERROR_INPUT, "bad_asset", "its accessor for %s is missing", use.key);
    if (use.is_float && !is_float)
        fault = "is not of floats: export the model without quantisation";
    else if (!has_text(accessor, "type", use.type) || is_float != use.is_float
             || !component_bytes(accessor))
        fault = "is of the wrong type";
    else if (!is_whole(document, accessor, use.components * component_bytes(accessor)))
        fault = "promises more than its buffer holds";
    else if (gltf_number(accessor, "count") < least)
        fault = "has too few elements";
    return !fault
           || error_set(err, ERROR_INPUT, "bad_asset", "its accessor %lld (%s) %s",
                        (long long)json_integer_value(index), use.key, fault);
}

static double count_of(const json_t *document, const json_t *owner, const char *key)
{
    return gltf_number(gltf_item(document, "accessors", json_object_get(owner, key)), "count");
}

static bool check_primitive(const json_t *document, const json_t *primitive, Error *err)
{
    static const Use USES[] = {{"POSITION", "VEC3", 3, true},   {"NORMAL", "VEC3", 3, true},
                               {"TEXCOORD_0", "VEC2", 2, true}, {"JOINTS_0", "VEC4", 4, false},
                               {"WEIGHTS_0", "VEC4", 4, true},  {"JOINTS_1", "VEC4", 4, false},
                               {"WEIGHTS_1", "VEC4", 4, true}};
    const json_t *attributes = json_object_get(primitive, "attributes");
    for (size_t i = 0; i < COUNT_OF(USES); i++)
        if ((!i || json_object_get(attributes, USES[i].key))
            && !check_use(document, attributes, USES[i], count_of(document, attributes, "POSITION"),
                          err))
            return false;
    if (count_of(document, attributes, "JOINTS_0") != count_of(document, attributes, "WEIGHTS_0")
        || count_of(document, attributes, "JOINTS_1") != count_of(document, attributes, "WEIGHTS_1")
        || count_of(document, attributes, "WEIGHTS_1")
               > count_of(document, attributes, "WEIGHTS_0"))
        return error_set(err, ERROR_INPUT, "bad_asset", "a mesh's joints and weights do not pair");
    return !json_object_get(primitive, "indices")
           || check_use(document, primitive, (Use){"indices", "SCALAR", 1, false}, 1, err);
}

static bool check_channel(const json_t *document, const json_t *animation, const json_t *channel,
                          Error *err)
{
    const json_t *sampler = gltf_item(animation, "samplers", json_object_get(channel, "sampler")),
                 *target = json_object_get(channel, "target");
    bool is_spline = has_text(sampler, "interpolation", "CUBICSPLINE");
    if (!gltf_item(document, "nodes", json_object_get(target, "node")))
        return error_set(err, ERROR_INPUT, "bad_asset",
                         "an animation moves a node that is missing");
    Use output = has_text(target, "path", "rotation") ? (Use){"output", "VEC4", 4, true}
                                                      : (Use){"output", "VEC3", 3, true};
    return check_use(document, sampler, (Use){"input", "SCALAR", 1, true}, 1, err)
           && check_use(document, sampler, output,
                        (is_spline ? 3 : 1) * count_of(document, sampler, "input"), err);
}

static bool check_tree(Arena *arena, const json_t *document, Error *err)
{
    const json_t *nodes = json_object_get(document, "nodes"), *node, *child;
    size_t *parents = NEW(arena, size_t, json_array_size(nodes) + 1), i, k; /* from 1 */
    json_array_foreach(nodes, i, node)
    {
        if (!json_is_object(node))
            return error_set(err, ERROR_INPUT, "bad_asset", "its node %zu is no object", i);
        json_array_foreach(json_object_get(node, "children"), k, child)
        {
            if (!gltf_item(document, "nodes", child) || parents[json_integer_value(child) + 1])
                return error_set(err, ERROR_INPUT, "bad_asset",
                                 "a child of its node %zu is missing, or has two parents", i);
            parents[json_integer_value(child) + 1] = i + 1;
        }
    }
    for (i = 1; i <= json_array_size(nodes); i++)
        for (size_t at = i, depth = 0; at; at = parents[at])
            if (++depth > MOST_DEPTH)
                return error_set(err, ERROR_INPUT, "bad_asset",
                                 "its nodes form a ring, or nest over %d deep", MOST_DEPTH);
    return true;
}

static bool check_kind(const json_t *document, Error *err)
{
    const char *version =
        json_string_value(json_object_get(json_object_get(document, "asset"), "version"));
    if (!version || *version != '2')
        return error_set(err, ERROR_INPUT, "bad_asset", "it is no glTF of version 2");
    const json_t *item;
    size_t i;
    json_array_foreach(json_object_get(document, "extensionsRequired"), i, item)
    {
        if (json_is_string(item) && text_ends_any_case(json_string_value(item), "_compression"))
            return error_set(err, ERROR_INPUT, "bad_asset",
                             "it needs %.60s: export it without compression",
                             json_string_value(item));
    }
    return true;
}

bool gltf_check(Arena *arena, const json_t *document, Error *err)
{
    bool ok = check_kind(document, err) && check_tree(arena, document, err);
    const json_t *item, *part;
    size_t i, k;
    json_array_foreach(json_object_get(document, "meshes"), i, item)
    {
        json_array_foreach(json_object_get(item, "primitives"), k, part) ok =
            ok && check_primitive(document, part, err);
    }
    json_array_foreach(json_object_get(document, "animations"), i, item)
    {
        json_array_foreach(json_object_get(item, "channels"), k, part) ok =
            ok && check_channel(document, item, part, err);
    }
    json_array_foreach(json_object_get(document, "skins"), i, item)
    {
        ok = ok
             && check_use(document, item, (Use){"inverseBindMatrices", "MAT4", 16, true},
                          (double)json_array_size(json_object_get(item, "joints")), err);
    }
    return ok;
}
