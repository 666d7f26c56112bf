#include "storage/clock.h"
#include "storage/lender.h"
#include "storage/outage.h"
#include "storage/s3_transfer.h"

#include <sodium.h>
#include <stdatomic.h>

enum {
    MOST_CALLERS = 64,
    MOST_AT_ONCE = 8,  /* for one caller */
    MOST_ATTEMPTS = 5, /* with waits of 100, 200, 400 and 800 ms, give or take half */
    FIRST_WAIT_MS = 100,
};

#define KEY_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_./"

struct S3 {
    Arena arena;
    S3Target target;
    CURLM *multis[MOST_CALLERS]; /* each keeps its connections open; NULL until it is needed */
    Lender lender;
    atomic_bool was_away;
};

/* Neither URL is quoted, since a wrong one may hold a secret. */
static bool check_setup(const S3Setup *setup, Error *err)
{
    const char *path =
        text_starts_any_case(setup->url, "s3://") ? setup->url + strlen("s3://") : "";
    if (!*path || *path == '/' || path[strspn(path, KEY_CHARACTERS)] || strstr(path, "//")
        || strstr(path, "/."))
        return error_set(err, ERROR_USAGE, "invalid_setting",
                         "blobs must look like s3://BUCKET or s3://BUCKET/PREFIX, in letters, "
                         "digits and -_./ (the server is s3_endpoint, and keys come from the "
                         "environment)");
    const char *endpoint = setup->endpoint;
    if (endpoint
        && (strpbrk(endpoint, "@?# ")
            || !(text_starts_any_case(endpoint, "http://")
                 || text_starts_any_case(endpoint, "https://"))))
        return error_set(err, ERROR_USAGE, "invalid_setting",
                         "s3_endpoint must look like https://HOST or http://HOST:PORT");
    if (setup->region[strspn(setup->region, KEY_CHARACTERS)] || strpbrk(setup->region, "./"))
        return error_set(err, ERROR_USAGE, "invalid_setting", "s3_region must look like eu-west-1");
    return (setup->access_key && setup->secret_key)
           || error_set(err, ERROR_USAGE, "invalid_setting",
                        "blobs needs AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY in the "
                        "environment");
}

static const char *without_last_slash(Arena *arena, const char *text)
{
    return arena_text(arena, text, strlen(text) - text_ends_any_case(text, "/"));
}

static const char *url_of_bucket(Arena *arena, const S3Setup *setup, const char *bucket)
{
    if (setup->endpoint)
        return arena_printf(arena, "%s/%s", without_last_slash(arena, setup->endpoint), bucket);
    if (strchr(bucket, '.')) /* as a host's name, Amazon's certificate would not cover it */
        return arena_printf(arena, "https://s3.%s.amazonaws.com/%s", setup->region, bucket);
    return arena_printf(arena, "https://%s.s3.%s.amazonaws.com", bucket, setup->region);
}

bool s3_open(const S3Setup *setup, S3 **out, Error *err)
{
    if (!check_setup(setup, err))
        return false;
    Arena arena = {0};
    S3 *s3 = *out = NEW(&arena, S3, 1);
    char *prefix =
        arena_printf(&arena, "%s/", without_last_slash(&arena, setup->url + strlen("s3://")));
    const char *bucket = strsep(&prefix, "/");
    s3->target = (S3Target){*setup, url_of_bucket(&arena, setup, bucket), prefix};
    lender_stock(&s3->lender, &arena, s3->multis, MOST_CALLERS, sizeof(CURLM *));
    s3->arena = arena;
    return true;
}

void s3_close(S3 *s3)
{
    if (!s3)
        return;
    for (size_t i = 0; i < MOST_CALLERS; i++)
        curl_multi_cleanup(s3->multis[i]);
    Arena arena = s3->arena;
    arena_destroy(&arena);
}

const char *s3_prefix(const S3 *s3)
{
    return s3->target.prefix;
}

bool s3_was_away(const S3 *s3)
{
    return atomic_load(&s3->was_away);
}

const char *s3_escape(Arena *arena, const char *text)
{
    char *escaped = curl_easy_escape(NULL, text, 0);
    const char *copy = arena_printf(arena, "%s", escaped);
    curl_free(escaped);
    return copy;
}

typedef struct {
    Transfer transfer; /* without a request while the lane is free */
    int attempts;
    int64_t due_ms;
} Lane;

typedef struct {
    CURLM *multi;
    S3Request *next, *end;
    size_t unfinished;
    Lane lanes[MOST_AT_ONCE];
} Round;

static bool start_due(Round *round, Error *err)
{
    for (Lane *lane = round->lanes; lane < round->lanes + MOST_AT_ONCE; lane++) {
        Transfer *transfer = &lane->transfer;
        if (!transfer->request && round->next < round->end) {
            transfer->request = round->next++;
            lane->attempts = 0;
        }
        if (!transfer->request || transfer->handle || lane->due_ms > clock_steady_ms())
            continue;
        if (!transfer_start(transfer, err))
            return false;
        curl_multi_add_handle(round->multi, transfer->handle);
    }
    return true;
}

static void close_lane(Round *round, Lane *lane)
{
    if (lane->transfer.handle)
        curl_multi_remove_handle(round->multi, lane->transfer.handle);
    transfer_close(&lane->transfer);
}

/* A store that let one attempt time out gets one more, so that a caller waits a bounded time. */
static bool end_attempt(Round *round, Lane *lane, CURLcode result, Error *err)
{
    Error cause;
    Verdict verdict = transfer_judge(&lane->transfer, result, &cause);
    close_lane(round, lane);
    if (verdict == TRANSFER_DONE) {
        lane->transfer.request = NULL;
        round->unfinished--;
        return true;
    }
    uint32_t wait_ms = (uint32_t)FIRST_WAIT_MS << lane->attempts;
    lane->due_ms = clock_steady_ms() + wait_ms / 2 + randombytes_uniform(wait_ms);
    lane->attempts += verdict == TRANSFER_TIMED_OUT ? MOST_ATTEMPTS - 1 : 1;
    if (verdict != TRANSFER_FAILED && lane->attempts < MOST_ATTEMPTS
        && !lane->transfer.request->once)
        return true;
    *err = cause;
    return false;
}

static bool advance(Round *round, Error *err)
{
    int count;
    bool ended = false;
    curl_multi_perform(round->multi, &count);
    for (CURLMsg *message; (message = curl_multi_info_read(round->multi, &count)); ended = true) {
        void *lane; /* its transfer is its first member */
        curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &lane);
        if (!end_attempt(round, lane, message->data.result, err))
            return false;
    }
    if (!ended)
        curl_multi_poll(round->multi, NULL, 0, FIRST_WAIT_MS / 2, NULL);
    return true;
}

bool s3_perform(S3 *s3, Arena *arena, S3Request *requests, size_t count, Error *err)
{
    if (!count)
        return true;
    CURLM **multi = lender_borrow(&s3->lender, s3->target.setup.timeout_ms);
    if (!multi)
        return error_set(err, ERROR_SERVER, OUTAGE_OF_STORE,
                         "all connections to the store stayed busy for s3_timeout");
    *multi = *multi ? *multi : curl_multi_init();
    bool ok = *multi || error_from_errno(err, "cannot start a request to the store");
    curl_multi_setopt(*multi, CURLMOPT_MAXCONNECTS, (long)MOST_AT_ONCE);
    Round round = {*multi, requests, requests + count, count};
    for (size_t i = 0; i < MOST_AT_ONCE; i++)
        round.lanes[i].transfer = (Transfer){&s3->target, .arena = arena};
    while (ok && round.unfinished)
        ok = start_due(&round, err) && advance(&round, err);
    for (size_t i = 0; i < MOST_AT_ONCE; i++)
        close_lane(&round, &round.lanes[i]);
    lender_return(&s3->lender, multi);
    atomic_store(&s3->was_away, !ok && is_outage(err));
    return ok;
}
