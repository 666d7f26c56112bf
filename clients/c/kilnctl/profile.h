/* What kilnctl remembers, in kiln/client.json under the user's settings folder:
 *
 *     {"version": 1, "server": URL, "servers": {URL: {"token": TEXT, "keys": TEXT}}}
 *
 * A token is kept under its server's URL, so that it is never sent to another. */
#pragma once
#include "base/arena.h"

#include <jansson.h>

typedef struct {
    Arena *arena;
    const char *path; /* NULL if the user has no settings folder */
    json_t *document;
} Profile;

/* A missing file is an empty profile. Close it after a failure too. */
bool profile_open(Arena *arena, Profile *out, Error *err);
void profile_close(Profile *profile);

/* The server of the last login, or NULL. */
const char *profile_server(const Profile *profile);
void profile_set_server(Profile *profile, const char *server);

/* `field` is "token" or "keys". NULL if none is kept. */
const char *profile_get(const Profile *profile, const char *server, const char *field);
void profile_set(Profile *profile, const char *server, const char *field, const char *value);

bool profile_save(const Profile *profile, Error *err);
