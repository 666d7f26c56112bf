#include "clients/c/kilnctl/profile.h"

#include "base/folder.h"
#include "clients/c/library/disk.h"
#include "clients/c/system/system.h"
#include "contract/graph.h"

enum { VERSION = 1 };

bool profile_open(Arena *arena, Profile *out, Error *err)
{
    const char *folder = system_settings_folder(arena);
    *out = (Profile){arena, folder ? path_join(arena, folder, "kiln/client.json") : NULL};
    if (!out->path || !path_is_file(out->path)) {
        out->document = json_pack("{si s{}}", "version", VERSION, "servers");
        return true;
    }
    Bytes text;
    if (!disk_read(arena, out->path, &text, err))
        return false;
    out->document = json_loadb((const char *)text.data, text.size, 0, NULL);
    if (json_integer_value(json_object_get(out->document, "version")) != VERSION
        || !json_is_object(json_object_get(out->document, "servers")))
        return error_set(err, ERROR_SERVER, "bad_profile",
                         "%s is damaged or from a newer kilnctl; mend or remove it", out->path);
    return true;
}

void profile_close(Profile *profile)
{
    json_decref(profile->document);
}

const char *profile_server(const Profile *profile)
{
    return json_string_value(json_object_get(profile->document, "server"));
}

void profile_set_server(Profile *profile, const char *server)
{
    json_object_set_new(profile->document, "server", json_string(server));
}

const char *profile_get(const Profile *profile, const char *server, const char *field)
{
    const json_t *entry = json_object_get(json_object_get(profile->document, "servers"), server);
    return json_string_value(json_object_get(entry, field));
}

void profile_set(Profile *profile, const char *server, const char *field, const char *value)
{
    json_t *servers = json_object_get(profile->document, "servers");
    if (!json_is_object(json_object_get(servers, server)))
        json_object_set_new(servers, server, json_object());
    json_object_set_new(json_object_get(servers, server), field, json_string(value));
}

bool profile_save(const Profile *profile, Error *err)
{
    Arena *arena = profile->arena;
    if (!profile->path)
        return error_set(err, ERROR_SERVER, "bad_profile",
                         "there is no home folder to keep the server's key in; give --pubkey");
    return disk_make_folders(arena, path_folder(arena, profile->path), err)
           && disk_write(arena, profile->path, graph_json_text(arena, profile->document), true,
                         err);
}
