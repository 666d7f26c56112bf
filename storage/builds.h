/* Builds, with their events and artifacts. These calls only store: server/lifecycle.h has the rules
 * by which a build moves. A build's id is the topic that its events wake. */
#pragma once
#include "storage/blobs.h"
#include "storage/usage.h"

#include <jansson.h>

typedef struct {
    const char *id;
    int64_t number; /* rises with every build */
    Party party;
    const char *name, *state;
    const char *options, *labels, *failure;         /* JSON; `failure` is NULL until a task fails */
    const char *upload, *source, *content, *shared; /* trees, or NULL */
    const char *supersede, *idempotency_key;        /* or NULL */
    const char *fingerprint;                        /* of the request */
    bool quick;                                     /* never waits behind long tasks */
    int64_t owner_slots, subject_slots; /* it starts while fewer than this run; 0: see claims.h */
    const char *compiler, *compiler_version; /* whose nodes run its tasks; NULL in old builds */
    StorageQuota storage;                    /* as it was when the build was accepted */
    bool exempt;                             /* an admin token sent it, so no quota binds it */
    bool pinned;
    int64_t last_seq;
    int64_t bytes; /* what it adds to its party's storage */
    int64_t cpu_ms;
    int64_t created_ms, started_ms, ended_ms; /* 0 until then */
} Build;

typedef LIST(Build) BuildList;

/* `labels` are the same as `build->labels`, as KEY:VALUE. */
void builds_insert(Transaction *tx, const Build *build, TextList labels);

/* Stores state, options, failure, source, pinned, bytes, cpu_ms, the times and the compiler. */
void builds_update(Transaction *tx, const Build *build);
void builds_delete(Transaction *tx, const char *id);

/* In a writing transaction this and builds_superseded_by lock what they find. */
bool builds_find(Transaction *tx, const char *id, Build *out);
bool builds_peek(Transaction *tx, const char *id, Build *out); /* locks nothing */
bool builds_find_by_key(Transaction *tx, Party party, const char *idempotency_key, Build *out);

/* The unfinished builds of exactly this party that have the key. */
BuildList builds_superseded_by(Transaction *tx, Party party, const char *supersede);

/* The ids of the unfinished builds whose compiler no node has. */
TextList builds_stranded(Transaction *tx);

enum { BUILD_MOST_LABELS = 16 };

typedef struct {
    Party party;
    const char *state, *name; /* or NULL */
    TextList labels;
    int64_t before_number, limit;
} BuildFilter;

/* Newest first. */
BuildList builds_list(Transaction *tx, const BuildFilter *filter);

/* From 1, among its owner's queued builds. */
int64_t builds_queue_position(Transaction *tx, const Build *build);
int64_t builds_count(Transaction *tx, const char *state);

/* Gives the event its `seq` and `time`, and takes over the caller's reference. */
void events_append(Transaction *tx, const char *build, json_t *event);

/* The JSON of the events from `after_seq` + 1 on, without gaps. Only the first may be long,
 * so there can be fewer than `limit` though more follow. */
TextList events_after(Transaction *tx, const char *build, int64_t after_seq, int64_t limit);

typedef struct {
    const char *name;
    Blob blob;
    const char *signature;  /* the text of its .minisig file; NULL until it is signed */
    const char *piece_sums; /* see piece_sums.h; NULL until they are taken, and in a list */
} Artifact;

typedef LIST(Artifact) ArtifactList;

void artifacts_insert(Transaction *tx, const char *build, const Artifact *artifact);

/* Does nothing to one that is signed, so that a signature never changes. */
void artifacts_sign(Transaction *tx, const char *build, const Artifact *artifact);
void artifacts_keep_sums(Transaction *tx, const char *build, const Artifact *artifact);
bool artifacts_find(Transaction *tx, const char *build, const char *name, Artifact *out);

/* If a build that the party sees has an artifact with `blob->hash`, fills in the size. */
bool artifacts_find_blob(Transaction *tx, Party party, Blob *blob);

/* In the order of their events. */
ArtifactList artifacts_list(Transaction *tx, const char *build);
