/* The routes, and the handlers behind them, by file. */
#pragma once
#include "api/admission.h"
#include "contract/options.h"
#include "storage/holdings.h"

/* Fills in the request's route and captures, or fails as "not_found" or "method_not_allowed".
 * OPTIONS matches every path that has a route. */
bool routes_match(Request *request, Error *err);

/* auth.c. Fills in the request's token, from its header or link, and checks the route's scope. */
bool auth_check(Request *request, Error *err);
/* For after a body or a wait, either of which may have taken hours. */
bool auth_check_again(Request *request, Error *err);
Handler create_link;

/* cors.c. Adds the headers that let a page of a configured origin read the answer. */
void cors_add_headers(Request *request);

/* builds.c. Answers a build once it has ended or `wait` has passed; if it has not ended, with the
 * status `unfinished`. */
bool answer_build(Request *request, const char *id, unsigned unfinished, Error *err);
bool read_wait(const Request *request, int64_t *seconds, Error *err);
Handler list_builds, get_build, cancel_build, delete_build, pin_build;

/* submit.c */
Handler prepare_build, create_build;

/* merge.c. The packages of the builds that a body's `builds` names, which `party` must see. */
bool merge_gather(Request *request, Transaction *tx, Party party, const json_t *ids, Tree *out,
                  Error *err);
/* Refuses those that would have no effect on a merge. */
bool merge_check_parameters(const Request *request, Error *err);

/* events.c, artifacts.c */
Handler stream_events, get_artifact;

/* files.c. Reads a body's `files`. */
bool files_read(Request *request, const json_t *list, Tree *out, Error *err);
/* Fills in the sizes, or fails as "missing_blobs" unless `party` may use them all. */
bool files_claim(Request *request, Transaction *tx, Party party, Tree *files, Error *err);
/* Due once the claimed files are the `tree` of a build or content set. */
void files_use(const Request *request, Transaction *tx, Party party, const char *tree);
/* Whose blobs a request for `party` may use. */
HoldingReach files_reach(const Request *request, Party party);
Handler prepare_file_list, find_missing_blobs, prepare_blob, put_blob;

/* uploads.c */
Handler get_upload;

/* content_sets.c */
Handler list_content_sets, get_content_set, put_content_set, delete_content_set;

/* tokens.c, webhooks.c */
Handler create_token, list_tokens, delete_token;
Handler create_webhook, list_webhooks, delete_webhook;

/* clients.c */
Handler list_clients, get_client;

/* service.c, openapi.c */
Handler get_info, get_keys, get_health, get_readiness, get_metrics, get_openapi;

/* openapi.c. A new JSON Schema of a build option's values. */
json_t *openapi_option_schema(const Option *option);

/* embedded.c. It ends with a NUL. */
extern const char EMBEDDED_OPENAPI[];
