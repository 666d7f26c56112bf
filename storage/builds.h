/* Builds, with their events and artifacts. These calls only store: server/lifecycle.h has the rules
 * by which a build moves. A build's id is the topic that its events wake. */
#pragma once
#include "storage/blobs.h"
#include "storage/catalog.h"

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
    int64_t owner_slots, subject_slots;             /* it starts while fewer builds than this run */
    bool pinned;
    int64_t last_seq;
    int64_t bytes; /* what it adds to its party's storage */
    int64_t cpu_ms;
    int64_t created_ms, started_ms, ended_ms; /* 0 until then */
} Build;

typedef LIST(Build) BuildList;

/* `labels` are the same as `build->labels`, as KEY:VALUE. */
void builds_insert(Transaction *tx, const Build *build, TextList labels);

/* Stores state, options, failure, source, pinned, bytes, cpu_ms and the times. */
void builds_update(Transaction *tx, const Build *build);
void builds_delete(Transaction *tx, const char *id);

bool builds_find(Transaction *tx, const char *id, Build *out);
bool builds_find_by_key(Transaction *tx, Party party, const char *idempotency_key, Build *out);

/* The unfinished builds of exactly this party that have the key. */
BuildList builds_superseded_by(Transaction *tx, Party party, const char *supersede);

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

/* The JSON of the events from `after_seq` + 1 on, without gaps. */
TextList events_after(Transaction *tx, const char *build, int64_t after_seq, int64_t limit);

typedef struct {
    const char *name;
    Blob blob;
    const char *signature; /* the text of its .minisig file */
} Artifact;

typedef LIST(Artifact) ArtifactList;

void artifacts_insert(Transaction *tx, const char *build, const Artifact *artifact);
bool artifacts_find(Transaction *tx, const char *build, const char *name, Artifact *out);

/* In the order of their events. */
ArtifactList artifacts_list(Transaction *tx, const char *build);
