#include "server/clients.h"

#include "base/file.h"
#include "base/folder.h"
#include "base/text.h"
#include "server/names.h"

#include <sys/stat.h>

enum { MOST_CLIENT_MB = 16 };

static bool load(Arena *arena, const char *folder, const char *name, ClientFile *out, Error *err)
{
    const char *path = path_join(arena, folder, name);
    struct stat status;
    /* The name goes into a signed comment, and into a command that users paste. */
    if (!name_is_plain(name) || stat(path, &status) != 0 || !S_ISREG(status.st_mode)
        || status.st_size > MOST_CLIENT_MB << 20)
        return error_set(err, ERROR_USAGE, "invalid_setting",
                         "clients: %s must be a file of at most %d MB, with only letters, digits "
                         "and _.- in its name",
                         path, MOST_CLIENT_MB);
    *out = (ClientFile){.name = name};
    if (!file_read(arena, path, &out->bytes, err))
        return false;
    out->sha256 = hash_of(out->bytes);
    crypto_generichash(out->blake2b, sizeof out->blake2b, out->bytes.data, out->bytes.size, NULL,
                       0);
    return true;
}

bool clients_load(Arena *arena, const char *folder, ClientFiles *out, Error *err)
{
    *out = (ClientFiles){0};
    if (!folder)
        return true;
    TextList names = folder_names(arena, folder);
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i];
        if (!bytes_start_with(bytes_of_text(name), "kilnctl")
            || text_ends_any_case(name, ".minisig"))
            continue;
        ClientFile file;
        if (!load(arena, folder, name, &file, err))
            return false;
        LIST_PUSH(arena, out, file);
    }
    return out->count
           || error_set(err, ERROR_USAGE, "invalid_setting",
                        "clients: %s cannot be read, or has no file whose name starts with kilnctl",
                        folder);
}
