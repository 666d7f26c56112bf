#include "clients/c/library/manifest.h"

#include "base/folder.h"
#include "base/text.h"
#include "contract/graph.h"

static bool read_subjects(Arena *arena, const json_t *subjects, Manifest *out)
{
    for (size_t i = 0; i < json_array_size(subjects); i++) {
        const json_t *subject = json_array_get(subjects, i);
        const char *name = member_text(subject, "name");
        const char *sha256 = member_text(json_object_get(subject, "digest"), "sha256");
        if ((!name_is_artifact(name) && !text_equal(name, "report.json"))
            || strlen(sha256) != SHA256_HEX_SIZE - 1 || sha256[strspn(sha256, "0123456789abcdef")])
            return false;
        LIST_PUSH(arena, &out->subjects,
                  (Subject){arena_printf(arena, "%s", name), arena_printf(arena, "%s", sha256)});
    }
    return true;
}

static const char *option_text(Arena *arena, const json_t *options, const char *name)
{
    const char *text = member_text(options, name);
    return *text ? arena_printf(arena, "%s", text) : NULL;
}

static void read_inputs(Arena *arena, const json_t *document, Manifest *out)
{
    const json_t *definition =
        json_object_get(json_object_get(document, "predicate"), "buildDefinition");
    const json_t *options =
        json_object_get(json_object_get(definition, "externalParameters"), "options");
    out->target = option_text(arena, options, "target");
    out->map_name = option_text(arena, options, "map_name");
    out->is_check = text_equal(member_text(options, "quality"), "check");
    const json_t *inputs = json_object_get(definition, "resolvedDependencies");
    for (size_t i = 0; i < json_array_size(inputs); i++) {
        const json_t *input = json_array_get(inputs, i);
        const char *name = arena_printf(arena, "%s", member_text(input, "name"));
        if (text_equal(name, "upload"))
            out->upload_sha256 =
                arena_printf(arena, "%s", member_text(json_object_get(input, "digest"), "sha256"));
        else if (path_below("source", name))
            LIST_PUSH(arena, &out->sources, name);
    }
}

bool manifest_read(KilnClient *client, Bytes text, const char *signature, const char *build,
                   Manifest *out)
{
    Arena *arena = &client->arena;
    Signed file = {MANIFEST_NAME, build, digest_of_bytes(text)};
    if (!signature_check(arena, &client->keys, signature, &file, &client->err))
        return false;
    json_t *document = json_loadb((const char *)text.data, text.size, 0, NULL), *subjects = NULL;
    const char *id = "";
    *out = (Manifest){0};
    bool ok = json_unpack(document, "{so s{s{s{ss}}}}", "subject", &subjects, "predicate",
                          "runDetails", "metadata", "invocationId", &id)
                  == 0
              && read_subjects(arena, subjects, out);
    read_inputs(arena, document, out);
    out->build = arena_printf(arena, "%s", id);
    json_decref(document);
    return ok
           || error_set(&client->err, ERROR_INPUT, "bad_manifest",
                        MANIFEST_NAME " is malformed, or names a file outside its folder");
}

bool manifest_check(KilnClient *client, const Manifest *manifest, const Subject *subject,
                    const Digest *digest, const char *signature)
{
    if (!text_equal(digest->sha256, subject->sha256))
        return error_set(&client->err, ERROR_INPUT, "bad_signature",
                         "%s is not the file that the signed manifest lists", subject->name);
    Signed file = {subject->name, manifest->build, *digest};
    return signature_check(&client->arena, &client->keys, signature, &file, &client->err);
}

const Subject *manifest_find(const Manifest *manifest, const char *name)
{
    for (size_t i = 0; i < manifest->subjects.count; i++)
        if (text_equal(manifest->subjects.items[i].name, name))
            return &manifest->subjects.items[i];
    return NULL;
}

TextList signed_names(Arena *arena, const char *folder)
{
    TextList all = folder_names(arena, folder), names = {0};
    for (size_t i = 0; i < all.count; i++)
        if (text_ends_any_case(all.items[i], SIGNATURE_SUFFIX))
            LIST_PUSH(arena, &names, text_with_extension(arena, all.items[i], ""));
    return names;
}
