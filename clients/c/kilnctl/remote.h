/* What every command of kilnctl does first: settle on a server, a token and keys. Each comes from
 * its flag, else the environment, else the profile. */
#pragma once
#include "clients/c/kilnclient.h"
#include "clients/c/kilnctl/profile.h"
#include "contract/console.h"
#include "contract/flags.h"

extern const Flag SERVER_FLAG, TOKEN_FILE_FLAG, PUBKEY_FLAG, CA_FILE_FLAG;
#define REMOTE_FLAGS &SERVER_FLAG, &TOKEN_FILE_FLAG, &PUBKEY_FLAG, &CA_FILE_FLAG

typedef struct {
    const Arguments *arguments;
    Arena *arena;
    Profile profile;
    const char *server, *token;
    const char *ca_file; /* NULL for the system's certificates */
    KilnClient *client;
    Console console;
    char shown_error[48]; /* the code of the first error among the events */
} Remote;

bool remote_run(const Arguments *arguments, bool (*work)(Remote *, Error *), Error *err);

/* Turns a call's status into an error. */
bool remote_check(const Remote *remote, KilnStatus status, Error *err);

/* A new reference. */
bool remote_get(Remote *remote, const char *path, json_t **out, Error *err);

/* Has the client trust the given or pinned keys. With neither, pins the server's and says so. */
bool remote_trust(Remote *remote, Error *err);

/* The keys of --pubkey, or else those that the server has now. */
bool remote_fresh_keys(Remote *remote, const char **out, Error *err);

/* A KilnListener that prints. `context` is the Remote. */
void remote_print_event(void *context, const char *event_json);
void remote_say(Remote *remote, const char *message);
