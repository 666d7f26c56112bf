/* Requests to an S3 bucket, through libcurl. Safe from any thread. Every failure is the outage
 * OUTAGE_OF_STORE, and its text holds no secret. */
#pragma once
#include "base/bytes.h"

typedef struct S3 S3;

typedef struct {
    const char *url;      /* s3://BUCKET or s3://BUCKET/PREFIX */
    const char *endpoint; /* NULL for Amazon's */
    const char *region, *access_key, *secret_key;
    const char *session_token; /* or NULL */
    int64_t timeout_ms;        /* of connecting, and of a transfer that stands still */
} S3Setup;

/* Sends nothing, and borrows the setup's text. Fails as ERROR_USAGE. */
bool s3_open(const S3Setup *setup, S3 **out, Error *err);
void s3_close(S3 *s3);

/* The prefix of its keys: empty, or ending in a slash. */
const char *s3_prefix(const S3 *s3);

/* A part of an open file. */
typedef struct {
    int descriptor;
    uint64_t offset, size;
} S3Span;

typedef struct {
    const char *method;
    const char *key; /* below the prefix, of characters that need no escape; NULL for the bucket */
    const char *query; /* in canonical form: sorted and escaped, with = after every name; or NULL */
    Bytes body;
    const S3Span *upload;   /* the body, in place of `body` */
    const S3Span *download; /* asks for this range, and writes it to the same place in the file */
    bool once;              /* is not tried again */

    /* The answer. */
    bool missing; /* there is no such key, which is no failure */
    Bytes text;   /* of what is no download */
    uint64_t downloaded;
    const char *etag;
} S3Request;

/* Performs several at a time, and tries each again, with growing waits, while that may help. The
 * answers live in `arena`. */
bool s3_perform(S3 *s3, Arena *arena, S3Request *requests, size_t count, Error *err);

/* Whether the last request failed. */
bool s3_was_away(const S3 *s3);

const char *s3_escape(Arena *arena, const char *text);

/* The text of every element with this name in an answer, in order; false if that is no XML. */
bool s3_elements(Arena *arena, Bytes answer, const char *name, TextList *out);

/* The first of them, or NULL. */
const char *s3_element(Arena *arena, Bytes answer, const char *name);
