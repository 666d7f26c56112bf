/* Checking a downloaded folder. */
#include "base/folder.h"
#include "base/text.h"
#include "clients/c/library/manifest.h"

static bool read_signature(KilnClient *client, const char *path, const char **out)
{
    Bytes text;
    bool ok = disk_read(&client->arena, arena_printf(&client->arena, "%s" SIGNATURE_SUFFIX, path),
                        &text, &client->err);
    *out = (const char *)text.data;
    return ok;
}

/* A file that the manifest does not list is of an earlier build, and has only its signature. */
static bool verify_file(KilnClient *client, const Manifest *manifest, const char *folder,
                        const char *name)
{
    const char *path = path_join(&client->arena, folder, name), *signature;
    const Subject *subject = manifest_find(manifest, name);
    Signed file = {.name = name};
    if (!digest_of_file(path, &file.digest, &client->err)
        || !read_signature(client, path, &signature))
        return false;
    bool ok = subject
                  ? manifest_check(client, manifest, subject, &file.digest, signature)
                  : signature_check(&client->arena, &client->keys, signature, &file, &client->err);
    if (ok)
        client_log(client, "verify", "%s is good%s", name, subject ? "" : ", from another build");
    return ok;
}

static bool verify(KilnClient *client, const char *folder)
{
    const char *path = path_join(&client->arena, folder, MANIFEST_NAME), *signature;
    Bytes text;
    Manifest manifest;
    bool ok = disk_read(&client->arena, path, &text, &client->err)
              && read_signature(client, path, &signature)
              && manifest_read(client, text, signature, NULL, &manifest);
    for (size_t i = 0; ok && i < manifest.subjects.count; i++)
        if (client_wants(client, manifest.subjects.items[i].name))
            ok = verify_file(client, &manifest, folder, manifest.subjects.items[i].name);

    TextList others = signed_names(&client->arena, folder);
    for (size_t i = 0; ok && i < others.count; i++) {
        const char *name = others.items[i];
        if (!manifest_find(&manifest, name) && client_wants(client, name)
            && !text_equal(name, MANIFEST_NAME)
            && path_is_file(path_join(&client->arena, folder, name)))
            ok = verify_file(client, &manifest, folder, name);
    }
    return ok;
}

KilnStatus kiln_verify(KilnClient *client, const char *folder)
{
    client_begin(client);
    return client_end(client, verify(client, folder));
}
