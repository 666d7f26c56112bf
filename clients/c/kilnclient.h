/* libkilnclient: compile a map on a kilnd server, and check what comes back.
 *
 * Calls block, retry over a broken link for up to a minute, and leave no partial file. A client
 * serves one thread at a time. Running out of memory aborts. Text is UTF-8. */
#pragma once
#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct KilnClient KilnClient;

/* The first five are the exit codes of kilnctl. */
typedef enum {
    KILN_OK = 0,
    KILN_INPUT = 1,  /* the map is at fault, or a file fails its check */
    KILN_USAGE = 2,  /* a wrong option, token or id */
    KILN_LIMIT = 3,  /* a limit or quota was reached */
    KILN_SERVER = 4, /* the server, the network or this machine is at fault */
    KILN_INTERRUPTED = 5,
} KilnStatus;

enum { KILN_ID_SIZE = 65 };

/* Each event of a build once and in order, as a JSON object, and `log` events about uploads and
 * retries. A diagnostic about a submitted file names it by its local path. */
typedef void KilnListener(void *context, const char *event_json);

/* Asked at least once a second. True makes the call return KILN_INTERRUPTED. */
typedef bool KilnInterrupter(void *context);

/* `server` is a URL such as "http://127.0.0.1:8640". `token` may be NULL. Both are copied. */
KilnClient *kiln_open(const char *server, const char *token);
void kiln_close(KilnClient *client);

/* Either function may be NULL. */
void kiln_set_callbacks(KilnClient *client, KilnListener *listener, KilnInterrupter *interrupter,
                        void *context);

/* Checks an https server against this PEM file instead of the system's certificates. */
void kiln_set_ca_file(KilnClient *client, const char *path);

/* The client keeps copies of the files that it has sent and fetched, so that the next time only
 * their differences cross the link. They lie in `kiln` in the user's cache folder, unless this
 * names another. NULL keeps none. */
void kiln_set_cache_folder(KilnClient *client, const char *path);

/* Limits kiln_download and kiln_verify to the manifest and the artifacts of these names, in which
 * `*` stands for any letters. The list ends with NULL, and is copied. NULL asks for all again. */
void kiln_set_artifacts(KilnClient *client, const char *const *names);

/* Accepts signatures by the keys in this text: a minisign .pub file, or several joined. */
KilnStatus kiln_trust(KilnClient *client, const char *public_keys);

/* Starts a build of a map, a project folder or an archive. A map goes with the WADs, prefabs and
 * materials that it names, and only what the server lacks is sent. `content` lists folders to find
 * those in, and `parameters` the request's, such as "quality=fast". Both end with NULL or are NULL.
 * Unless they hold `supersede`, the build cancels this machine's last one of the same input and
 * target. A map's extension may be left out. */
KilnStatus kiln_submit(KilnClient *client, const char *input, const char *const *content,
                       const char *const *parameters, char id[KILN_ID_SIZE]);

/* For an editor that has written the map's unsaved state, or a part of it, to another file.
 * kiln_submit then sends that file under the map's name. NULL sends the map itself again. */
void kiln_set_export(KilnClient *client, const char *path);

/* Starts a build that merges the packages of finished builds. `builds` holds their ids, and like
 * `parameters` ends with NULL. */
KilnStatus kiln_merge(KilnClient *client, const char *const *builds, const char *const *parameters,
                      char id[KILN_ID_SIZE]);

/* Whether a file of the last kiln_submit has been saved or removed since. */
bool kiln_input_changed(const KilnClient *client);

/* Gives the listener the build's events until it ends. KILN_OK whatever the build's outcome. */
KilnStatus kiln_follow(KilnClient *client, const char *id);

/* Waits for the build's end, then puts its verified artifacts and their signatures in `folder` and
 * removes the earlier builds' files that they outdate. It changes nothing, and gives KILN_USAGE, if
 * one would replace the build's input, or a report, manifest or preview of the user's own. A failed
 * build has some too, such as its leak file. With all in place, the status is the build's own:
 * KILN_OK if it succeeded. */
KilnStatus kiln_download(KilnClient *client, const char *id, const char *folder);

/* Waits for the build's end and, if it succeeded, copies the verified files that a game loads into
 * their places in `game`, such as Quake's `id1`. If the last kiln_submit was of a map, its leak and
 * portal files go beside that. With a `folder`, which may be NULL, it does kiln_download's work
 * too. The status is as for that call. */
KilnStatus kiln_install(KilnClient *client, const char *id, const char *game, const char *folder);

/* Checks a downloaded folder again, without the server. */
KilnStatus kiln_verify(KilnClient *client, const char *folder);

KilnStatus kiln_cancel(KilnClient *client, const char *id);

/* Any JSON route, such as "/v1/builds?limit=5". `*json` lasts until the client's next call. */
KilnStatus kiln_get(KilnClient *client, const char *path, const char **json);

/* Why the last call failed: a stable code, and a sentence. */
const char *kiln_error_code(const KilnClient *client);
const char *kiln_error_message(const KilnClient *client);

#ifdef __cplusplus
}
#endif
