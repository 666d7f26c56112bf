/* A request's body, within bounds: JSON goes into memory, and files into blob drafts. Nothing here
 * looks inside a file.
 *
 * While a body comes it is only spooled, so a client that stalls holds no more than its connection.
 * Decompressing, parsing and hashing take megabytes. They wait until all is in, and then for the
 * party's turn at that memory. Only a long file is worked on as it comes, which is quicker, and
 * only while the party has memory to spare. */
#pragma once
#include "api/admission.h"
#include "api/decoder.h"
#include "storage/pins.h"

typedef enum { BODY_JSON, BODY_FILE, BODY_FORM } BodyKind;

struct Body {
    Request *request;
    BodyKind kind;
    uint64_t most_bytes;
    Coding coding;
    uint64_t sent_bytes; /* with those of the requests that it resumes */
    Spool spool;
    Reservation reservation; /* unless it is JSON */
    const char *stashed_as;  /* NULL unless it can be resumed */
    Party party;             /* in whose stash */

    /* From when work on it begins. */
    bool is_begun;
    Blob dictionary;
    Decoder *decoder;     /* NULL without a coding */
    Arena arena;          /* ends with the body, which a long wait may outlast */
    uint64_t plain_bytes; /* after Content-Encoding */
    Buffer text;          /* of JSON, or of a form's current field */
    json_t *document;     /* once body_json has parsed it */
    BlobBatch *batch;     /* not committed */
    Tree files;           /* in the batch; a lone file has no path */
    BlobPin *pin;         /* once they are stored */
    struct Form *form;
};

/* Gives the request its body. Refuses at once one that declares more than `most_bytes`, or more
 * than there is room for. */
bool body_expect(Request *request, BodyKind kind, uint64_t most_bytes, Error *err);
bool body_expect_small_json(Request *request, Error *err);
bool body_feed(Body *body, Bytes data, Error *err);
bool body_finish(Body *body, Error *err);

/* Commits the files, which stay pinned until the body is closed. */
bool body_store(Body *body, Error *err);

/* Removes them again, if `cause` shows that the catalog surely has not taken them. */
void body_unstore(Body *body, const Error *cause);

/* Does nothing if the request has no body. */
void body_close(Request *request);

/* Its Content-Length; 0 without one. */
uint64_t body_declared_bytes(const Request *request);

/* Unpacks the body, an object, as json_unpack does. An unknown member fails as "invalid_body", like
 * any other fault. An empty body counts as {}. The results last as long as the body. */
bool body_json(Request *request, Error *err, const char *format, ...);

/* uploads.c: obeys Upload-Key and Upload-Offset, before any of the body has come. */
bool upload_resume(Body *body, Error *err);
/* For a body that has ended or is refused, so that nothing is left to resume. */
void upload_forget(const Body *body);

/* form.c: multipart/form-data. Its fields become the request's parameters. */
bool form_open(Body *body, Error *err);
bool form_feed(Body *body, Bytes data, Error *err);
bool form_finish(Body *body, Error *err);
void form_close(Body *body);
