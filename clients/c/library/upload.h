/* Sending one file, so that a cut connection costs only the bytes that were lost. */
#pragma once
#include "clients/c/library/http.h"

typedef struct {
    const char *file;
    const Digest *digest;
    const char *of_subject; /* "", or a query that names the subject */
    Bytes difference;       /* if it is not empty, it goes in the file's place */
} Upload;

/* Makes the request with that body, and tries until it is done or gives up. */
bool upload_send(KilnClient *client, const Upload *upload, const Request *request, Bytes *answer);
