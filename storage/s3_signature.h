/* Amazon's Signature Version 4. libcurl can make one too, but it brings the query into canonical
 * form by rules that change between its releases, and 8.14 gets an escaped plus sign wrong. Our
 * URLs are canonical as they are sent, so they are signed as they are. */
#pragma once
#include "storage/s3.h"

#include <time.h>

typedef struct {
    const char *method, *host, *path, *query; /* the last may be empty */
    const char *body_sha256;
    time_t time;
} S3Signed;

/* The header lines that the request must carry. */
TextList s3_sign(Arena *arena, const S3Setup *setup, const S3Signed *request);
