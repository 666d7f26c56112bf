#include "server/courier.h"

#include "base/text.h"
#include "base/version.h"
#include "server/address.h"
#include "server/log.h"
#include "storage/clock.h"
#include "storage/encoding.h"
#include "storage/webhooks.h"

#include <curl/curl.h>
#include <inttypes.h>

enum {
    MOST_TRIPS = 32,
    TIMEOUT_MS = 10000,
    CLAIM_MS = TIMEOUT_MS + 2000, /* after which another node may take a message over */
    /* Waits grow fourfold up to 4^6 times the first: about a day in all, from five seconds. */
    MOST_ATTEMPTS = 11,
    MOST_QUADRUPLINGS = 6,
    MOST_URL_BYTES = 2000,
};

/* One attempt at one message. */
typedef struct {
    CURL *transfer; /* NULL while the trip is free */
    Arena arena;
    const char *id, *webhook;
    int64_t attempts;
    struct curl_slist *headers;
    const Config *config;
    bool address_refused;
} Trip;

typedef struct {
    Server *server;
    CURLM *multi;
    Trip trips[MOST_TRIPS];
} Courier;

bool courier_check_url(const Config *config, const char *url, Error *err)
{
    CURLU *parsed = curl_url();
    char *host = NULL;
    bool ok = (text_starts_any_case(url, "http://") || text_starts_any_case(url, "https://"))
              && strlen(url) <= MOST_URL_BYTES && !curl_url_set(parsed, CURLUPART_URL, url, 0)
              && !curl_url_get(parsed, CURLUPART_HOST, &host, 0);
    Address address;
    if (!ok) {
        error_set(err, ERROR_USAGE, "invalid_body", "url must be an http or https URL");
    } else {
        host[strcspn(host, "]")] = '\0';
        if (address_parse(host + (*host == '['), &address)
            && !address_is_permitted(&address, config->webhook_allow))
            ok = error_set(err, ERROR_USAGE, "address_not_allowed",
                           "this server sends no webhooks to %s", host + (*host == '['));
    }
    curl_free(host);
    curl_url_cleanup(parsed);
    return ok;
}

/* libcurl calls this with the very address that it is about to connect to, so a name cannot
 * resolve one way for the check and another way for the connection. */
static curl_socket_t open_socket(void *context, curlsocktype purpose, struct curl_sockaddr *peer)
{
    (void)purpose;
    Trip *trip = context;
    Address address;
    if (address_of_socket(&peer->addr, &address)
        && address_is_permitted(&address, trip->config->webhook_allow))
        return socket(peer->family, peer->socktype | SOCK_CLOEXEC, peer->protocol);
    trip->address_refused = true;
    return CURL_SOCKET_BAD;
}

static size_t discard_answer(char *data, size_t size, size_t count, void *context)
{
    (void)data, (void)context;
    return size * count;
}

static void add_headers(Trip *trip, const Delivery *delivery)
{
    Arena *arena = &trip->arena;
    int64_t now_s = clock_now_ms() / SECOND_MS;
    uint8_t key[WEBHOOK_KEY_BYTES] = {0}, mac[crypto_auth_hmacsha256_BYTES];
    decode_base64(delivery->secret, key, sizeof key);
    Bytes covered = bytes_of_text(
        arena_printf(arena, "%s.%" PRId64 ".%s", delivery->id, now_s, delivery->body));
    crypto_auth_hmacsha256(mac, covered.data, covered.size, key);
    const char *const lines[] = {"Content-Type: application/json",
                                 "Expect:", arena_printf(arena, "webhook-id: %s", delivery->id),
                                 arena_printf(arena, "webhook-timestamp: %" PRId64, now_s),
                                 arena_printf(arena, "webhook-signature: v1,%s",
                                              encode_base64(arena, (Bytes){mac, sizeof mac}))};
    for (size_t i = 0; i < COUNT_OF(lines); i++)
        trip->headers = curl_slist_append(trip->headers, lines[i]);
}

static void start_trip(Courier *courier, Trip *trip, const Delivery *delivery)
{
    CURL *transfer = curl_easy_init();
    if (!transfer)
        return;
    *trip = (Trip){
        .transfer = transfer, .attempts = delivery->attempts, .config = courier->server->config};
    trip->id = arena_printf(&trip->arena, "%s", delivery->id);
    trip->webhook = arena_printf(&trip->arena, "%s", delivery->webhook);
    add_headers(trip, delivery);
    curl_easy_setopt(transfer, CURLOPT_URL, delivery->url);
    curl_easy_setopt(transfer, CURLOPT_COPYPOSTFIELDS, delivery->body);
    curl_easy_setopt(transfer, CURLOPT_HTTPHEADER, trip->headers);
    curl_easy_setopt(transfer, CURLOPT_USERAGENT, "kilnd/" KILN_VERSION);
    curl_easy_setopt(transfer, CURLOPT_PROTOCOLS_STR, "http,https");
    curl_easy_setopt(transfer, CURLOPT_PROXY, ""); /* a proxy would hide the address from us */
    curl_easy_setopt(transfer, CURLOPT_OPENSOCKETFUNCTION, open_socket);
    curl_easy_setopt(transfer, CURLOPT_OPENSOCKETDATA, trip);
    curl_easy_setopt(transfer, CURLOPT_WRITEFUNCTION, discard_answer);
    curl_easy_setopt(transfer, CURLOPT_TIMEOUT_MS, (long)TIMEOUT_MS);
    /* Or giving up on one slow name would hold up all trips until the resolver returns. */
    curl_easy_setopt(transfer, CURLOPT_QUICK_EXIT, 1L);
    curl_easy_setopt(transfer, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(transfer, CURLOPT_PRIVATE, trip);
    curl_multi_add_handle(courier->multi, transfer);
}

static void free_trip(Courier *courier, Trip *trip)
{
    if (!trip->transfer)
        return;
    curl_multi_remove_handle(courier->multi, trip->transfer);
    curl_easy_cleanup(trip->transfer);
    curl_slist_free_all(trip->headers);
    arena_destroy(&trip->arena);
    trip->transfer = NULL;
}

static bool end_trip(Server *server, Trip *trip, CURLcode result, Error *err)
{
    long status = 0;
    curl_easy_getinfo(trip->transfer, CURLINFO_RESPONSE_CODE, &status);
    bool delivered = status / 100 == 2, retry = !delivered && trip->attempts + 1 < MOST_ATTEMPTS;
    metrics_add(&server->metrics,
                delivered ? METRIC_WEBHOOKS_DELIVERED
                : retry   ? METRIC_WEBHOOKS_RETRIED
                          : METRIC_WEBHOOKS_DROPPED,
                1);
    const char *cause = status                  ? arena_printf(&trip->arena, "status %ld", status)
                        : trip->address_refused ? "the address is not allowed"
                                                : curl_easy_strerror(result);
    if (!delivered)
        log_write("warning", retry ? "webhook failed" : "webhook dropped",
                  json_pack("{ss ss ss}", "webhook", trip->webhook, "message_id", trip->id, "cause",
                            cause));

    int64_t quadruplings = trip->attempts < MOST_QUADRUPLINGS ? trip->attempts : MOST_QUADRUPLINGS;
    int64_t first_ms =
        server->config->webhook_retry_ms < DAY_MS ? server->config->webhook_retry_ms : DAY_MS;
    Transaction *tx = catalog_begin(server->store.catalog, CATALOG_WRITE, &trip->arena);
    if (retry)
        deliveries_postpone(tx, trip->id, clock_now_ms() + (first_ms << (2 * quadruplings)));
    else
        deliveries_remove(tx, trip->id);
    return catalog_commit(tx, err);
}

static bool end_finished_trips(Courier *courier, Error *err)
{
    bool ok = true;
    int count;
    curl_multi_perform(courier->multi, &count);
    for (CURLMsg *message; ok && (message = curl_multi_info_read(courier->multi, &count));) {
        void *trip;
        curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &trip);
        ok = end_trip(courier->server, trip, message->data.result, err);
        free_trip(courier, trip);
    }
    return ok;
}

/* NULL if all are out, or one is out to that hook. */
static Trip *trip_for(Courier *courier, const char *webhook)
{
    Trip *unused = NULL;
    for (Trip *trip = courier->trips; trip < courier->trips + MOST_TRIPS; trip++) {
        if (!trip->transfer)
            unused = trip;
        else if (text_equal(trip->webhook, webhook))
            return NULL;
    }
    return unused;
}

static bool claim_and_start(Courier *courier, Trip *trip, const Delivery *delivery, Arena *arena,
                            Error *err)
{
    Transaction *tx = catalog_begin(courier->server->store.catalog, CATALOG_WRITE, arena);
    bool claimed = !courier->server->config->database
                   || deliveries_claim(tx, delivery, clock_now_ms() + CLAIM_MS);
    if (!catalog_commit(tx, err))
        return false;
    if (claimed)
        start_trip(courier, trip, delivery);
    return true;
}

/* Lowers `*wait_ms` to when the next message is due. */
static bool start_due_trips(Courier *courier, int64_t *wait_ms, Error *err)
{
    Arena arena = {0};
    Transaction *tx = catalog_begin(courier->server->store.catalog, CATALOG_READ, &arena);
    DeliveryList next = deliveries_next(tx, MOST_TRIPS + 1);
    bool ok = catalog_commit(tx, err);
    for (size_t i = 0; ok && i < next.count; i++) {
        int64_t due_in_ms = next.items[i].due_ms - clock_now_ms();
        Trip *trip = trip_for(courier, next.items[i].webhook);
        if (trip && due_in_ms <= 0) {
            ok = claim_and_start(courier, trip, &next.items[i], &arena, err);
            due_in_ms = CLAIM_MS; /* another node may have it, and may die */
        }
        if (trip && due_in_ms < *wait_ms)
            *wait_ms = due_in_ms;
    }
    arena_destroy(&arena);
    return ok;
}

void *courier_main(void *server)
{
    Courier courier = {.server = server, .multi = curl_multi_init()};
    Watch queue = {0};
    for (bool ok = true; !server_stops_within(server, ok ? 0 : 5 * SECOND_MS);) {
        Error err;
        int64_t wait_ms = HOUR_MS;
        ok = queue.watchers
             || watch_open(catalog_watchers(courier.server->store.catalog), TOPIC_DELIVERIES,
                           &queue, &err);
        if (ok)
            watch_clear(&queue);
        ok = ok && end_finished_trips(&courier, &err) && start_due_trips(&courier, &wait_ms, &err);
        struct curl_waitfd waits[] = {{queue.descriptor, CURL_WAIT_POLLIN},
                                      {courier.server->stopping, CURL_WAIT_POLLIN}};
        if (ok)
            curl_multi_poll(courier.multi, waits, COUNT_OF(waits), (int)wait_ms, NULL);
        else
            log_failure("cannot deliver webhooks", &err, NULL);
    }
    for (size_t i = 0; i < MOST_TRIPS; i++)
        free_trip(&courier, &courier.trips[i]);
    curl_multi_cleanup(courier.multi);
    watch_close(&queue);
    return NULL;
}
