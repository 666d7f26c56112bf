/* One attempt at one request, for s3.c. */
#pragma once
#include "storage/s3.h"

#include <curl/curl.h>

/* Where requests go, and who signs them. */
typedef struct {
    S3Setup setup;
    const char *bucket_url; /* without a closing slash */
    const char *prefix;
} S3Target;

typedef struct {
    const S3Target *target;
    S3Request *request;
    Arena *arena;
    CURL *handle; /* NULL between attempts */
    struct curl_slist *headers;
    Buffer text;
    uint64_t sent;
    curl_off_t moved; /* bytes, both ways */
    int64_t moved_at_ms;
    bool head_ended;
    int local_fault; /* errno of our own file */
} Transfer;

/* Fill in the first three. The handle's private pointer is the transfer. */
bool transfer_start(Transfer *transfer, Error *err);

typedef enum {
    TRANSFER_DONE,
    TRANSFER_WORTH_REPEATING,
    TRANSFER_TIMED_OUT, /* is worth repeating too, but has cost much time */
    TRANSFER_FAILED,
} Verdict;

/* Fills in the request's answer, or `err`. */
Verdict transfer_judge(Transfer *transfer, CURLcode result, Error *err);
void transfer_close(Transfer *transfer);
