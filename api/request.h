/* One HTTP request, as its handler sees it. A handler either answers and returns true, or fails
 * with an Error whose code problem.c turns into a problem document. */
#pragma once
#include "api/ledger.h"
#include "server/server.h"
#include "storage/builds.h"
#include "storage/spool.h"
#include "storage/tokens.h"

#include <microhttpd.h>
#include <zstd.h>

typedef struct Body Body;
typedef struct Request Request;
typedef bool Handler(Request *request, Error *err);

typedef struct {
    const char *name, *value;
} Parameter;

typedef struct {
    const char *method;
    const char *pattern; /* in which * is one part of the path */
    unsigned scope;      /* 0: needs no token */
    Handler *handle;     /* once the body is in */
    const char
        *parameters;    /* the names that it takes, with spaces between; `link` is a signed link */
    Handler *prepare;   /* before the body; without it the route takes none */
    bool takes_options; /* a build's, as parameters */
} Route;

struct Request {
    Arena *arena;
    Server *server;
    struct MHD_Connection *connection;
    const char *id, *method, *path;
    const Route *route;
    const char *captures[2]; /* what the pattern's stars stood for */
    LIST(Parameter) parameters;
    Token token;
    Holder holder;
    Body *body;

    unsigned status;
    struct MHD_Response *response;
    LIST(Parameter) answer_headers;
    json_t *problem_members; /* to add to a problem document */
    int64_t retry_after_s;
    uint64_t demanded_bytes; /* by the last admit_by_quota */

    /* Released with the request, since a streamed answer outlives its handler. */
    bool is_streamed; /* so the handler's arena must last too */
    Watch watch;
    BlobReader *reader;
    ZSTD_CCtx *packer;
    Spool unsent; /* of an answer that found no memory */
};

/* Fails as "invalid_option" if a header that we read as one value has several. */
bool request_check_headers(const Request *request, Error *err);

/* For a header that is a list: all its lines as one. NULL if there is none. */
const char *request_header_list(const Request *request, const char *name);

/* NULL if it is absent. */
const char *request_header(const Request *request, const char *name);
const char *request_parameter(const Request *request, const char *name);

/* Fails as "unknown_option" if the route does not take it, and as "invalid_option" if it is no
 * UTF-8 text or has been given another value. */
bool request_add_parameter(Request *request, Bytes name, Bytes value, Error *err);

/* These leave `*out` alone if `text` is NULL or the parameter is absent. */
bool request_integer(const char *name, const char *text, int64_t least, int64_t most, int64_t *out,
                     Error *err);
bool request_phrase(const char *name, const char *text, const char **out, Error *err);

/* Every `label`, checked to be KEY:VALUE. */
bool request_labels(const Request *request, TextList *out, Error *err);

/* The token's party, narrowed by the parameter `subject`. */
bool request_party(const Request *request, Party *out, Error *err);

/* An owner's requests write one at a time, on all nodes, so what one checks holds until it commits.
 */
Transaction *request_begin(const Request *request, CatalogMode mode);

bool party_sees(Party asking, Party whose);

/* False if there is no such build, or the token may not see it. */
bool request_find_build(const Request *request, Transaction *tx, const char *id, Build *out);

/* Commits, and fails as "not_found" unless `found`. */
bool request_commit_found(Transaction *tx, bool found, const char *what, Error *err);

/* After a wait of our own, which must not count against the client's `idle_timeout`. */
void request_excuse_silence(Request *request);

typedef enum { WOKEN_BY_CHANGE, WOKEN_BY_TIME, WOKEN_FOR_GOOD } Woken;

/* Waits on `request->watch`. It ends for good when the client has left or the server stops. */
Woken request_wait(Request *request, int64_t wait_ms);

/* The answers all return true, so that a handler can end with one. */
void answer_header(Request *request, const char *name, const char *value);
bool answer_with(Request *request, unsigned status, const char *type,
                 struct MHD_Response *response);
bool answer_bytes(Request *request, unsigned status, const char *type, Bytes body);
bool answer_empty(Request *request, unsigned status);

/* Takes over `document`. */
bool answer_json(Request *request, unsigned status, json_t *document);

/* The same, in zstd if the client takes that and it is worth it. Not for a document that holds a
 * secret, of which the length would then tell. */
bool answer_packed_json(Request *request, unsigned status, json_t *document);

/* Answers with `document`, which it takes over, if the transaction that made it commits. */
bool answer_committed(Request *request, Transaction *tx, unsigned status, json_t *document,
                      Error *err);

enum {
    ANSWER_ITEM_BYTES = 2 << 10
}; /* a small object of a list: its row, its value and its text */

/* For an answer that may be long, and takes about `bytes` of memory to make, as `tx` has found.
 * Waits for that, and returns the reading transaction to go on in. The request must have closed its
 * body. */
Transaction *answer_await_memory(Request *request, Transaction *tx, int64_t bytes);

void answer_problem(Request *request, const Error *cause);

/* For a streamed answer's reader: these move what fits, from `unsent` or from the request's spool.
 * None ends the answer. */
ssize_t answer_hand_over(Bytes *unsent, char *out, size_t room);
ssize_t answer_hand_over_spooled(Request *request, char *out, size_t room);

enum { SPOOLED_BLOCK_BYTES = 16 << 10 }; /* which each such answer holds in memory */
