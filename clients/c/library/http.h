/* Requests to the server, tried again while the failure is one that may pass. Every request that
 * the client makes is safe to repeat. Only this module sees libcurl. */
#pragma once
#include "clients/c/library/client.h"

/* Takes part of a successful answer. False ends the request, with the client's error set. */
typedef bool Receiver(void *context, Bytes data);

typedef struct {
    const char *method; /* NULL for GET */
    const char *path;   /* with its query, escaped */
    const char *header; /* one more, or NULL */
    const json_t *json; /* the body, or */
    const char *file;   /* a file to send as the body, in zstd */
    uint64_t from;      /* ask only for the bytes from here on */
    bool is_live;       /* a stream: nothing on the way may hold it back to compress it */
    Receiver *receive;
    void *context;
} Request;

typedef enum {
    ATTEMPT_DONE,
    ATTEMPT_BROKEN, /* worth another */
    ATTEMPT_FAILED,
    ATTEMPT_WHOLE_ONLY, /* `from` was given, and a proxy on the way ignores ranges */
} Attempt;

/* How long a run of broken attempts has gone on. All zeros starts one afresh. */
typedef struct {
    int64_t since_ms;
    int count;
    int64_t asked_wait_ms; /* the server's Retry-After */
} RetryState;

/* One try. If it broke or failed, the client's error says why. */
Attempt http_attempt(KilnClient *client, const Request *request, RetryState *retries);

/* Pauses after a broken attempt. False when it is time to give up. */
bool http_pause(KilnClient *client, RetryState *retries);

/* These two try until they are done or give up. The text has a NUL after it, and the document is a
 * new reference. */
bool http_text(KilnClient *client, const Request *request, Bytes *out);
bool http_json(KilnClient *client, const Request *request, json_t **out);

const char *http_escape(Arena *arena, const char *text);
void http_close(KilnClient *client);
