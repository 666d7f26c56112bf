/* Requests to the server, tried again while the failure is one that may pass. Every request that
 * the client makes is safe to repeat. No other module of the library sees libcurl. */
#pragma once
#include "clients/c/library/client.h"

/* Takes part of a successful answer. False ends the request, with the client's error set. */
typedef bool Receiver(void *context, Bytes data);

enum { ANSWER_TAG_SIZE = 128, REQUEST_MOST_HEADERS = 3 };

typedef struct {
    long status;
    bool is_difference; /* then the receiver gets it as it is; zstd is undone before */
    uint64_t length;    /* 0 if it is not given */
    char tag[ANSWER_TAG_SIZE];
} AnswerHead;

typedef struct {
    const char *method;                        /* NULL for GET */
    const char *path;                          /* with its query, escaped */
    const char *headers[REQUEST_MOST_HEADERS]; /* more of them; any may be NULL */

    const json_t *json;   /* the body, or */
    const char *file;     /* a file to send as the body, in zstd, or */
    Bytes difference;     /* one to send as it is */
    uint64_t sent_before; /* of either of those two, and left out now */
    bool is_short;        /* not worth a round trip to learn that the file would be refused */

    uint64_t from; /* ask only for the plain bytes from here on */
    bool takes_difference;
    bool is_live;     /* a stream: nothing on the way may hold it back to compress it */
    AnswerHead *head; /* filled before anything is received; may be NULL */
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

/* The same, for an answer that is text. It has a NUL after it. */
Attempt http_attempt_text(KilnClient *client, const Request *request, RetryState *retries,
                          Bytes *out);

/* Pauses after a broken attempt. False when it is time to give up. */
bool http_pause(KilnClient *client, RetryState *retries);

/* These two try until they are done or give up. The document is a new reference. */
bool http_text(KilnClient *client, const Request *request, Bytes *out);
bool http_json(KilnClient *client, const Request *request, json_t **out);

const char *http_escape(Arena *arena, const char *text);
void http_close(KilnClient *client);
