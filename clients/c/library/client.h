/* The inside of a KilnClient, and what its calls share. */
#pragma once
#include "clients/c/kilnclient.h"
#include "clients/c/library/gather.h"
#include "clients/c/library/signature.h"
#include "contract/event.h"

/* The progress of a run of transfers, in plain bytes. */
typedef struct {
    const char *stage;
    uint64_t done, total; /* `done` counts whole files */
    uint64_t told_percent;
} Meter;

struct KilnClient {
    Arena lasting;
    const char *server, *token, *ca_file;
    const char *cache;  /* NULL for none */
    const char *export; /* NULL for none */
    TextList wanted;    /* patterns of artifacts' names; none for all */
    KeyRing keys;
    KilnListener *listener;
    KilnInterrupter *interrupter;
    void *context;

    void *connection; /* libcurl's handle */
    bool has_connected;

    Arena upload; /* holds the next three, until the next kiln_submit */
    const char *input;
    LocatedList files;
    uint64_t *stamps;

    /* The `id`, `state`, `failure` and `artifacts` of the last build that was followed to its end,
     * and the text of its `manifest` if that came too. */
    json_t *followed;

    Arena arena; /* lasts for one call */
    Meter meter;
    Error err;
    bool interrupted;
};

/* Every public call that can fail runs between these two. */
void client_begin(KilnClient *client);
KilnStatus client_end(KilnClient *client, bool ok);

/* Asks the interrupter, and sets the error if it says so. */
bool client_is_interrupted(KilnClient *client);

/* Whether the artifact is among those of kiln_set_artifacts. */
bool client_wants(KilnClient *client, const char *name);
bool pattern_fits(Arena *arena, const char *pattern, const char *name);

/* Borrows the event. */
void client_tell(KilnClient *client, const json_t *event);
void client_diagnose(KilnClient *client, const char *stage, const Diagnostic *diagnostic);
void client_log(KilnClient *client, const char *stage, const char *format, ...) PRINTF_LIKE(3, 4);

/* Tells how far the file in hand has come, at most once for each percent of the meter. */
void client_progress(KilnClient *client, uint64_t bytes);

/* "/v1/builds/ID" and then `rest`. */
const char *client_build_path(KilnClient *client, const char *id, const char *rest);

/* The server said something that the contract does not allow. Returns false. */
bool client_bad_answer(KilnClient *client, const char *what);

/* A member's text; "" if it has none. */
const char *member_text(const json_t *object, const char *key);
