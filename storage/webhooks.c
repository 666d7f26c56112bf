#include "storage/webhooks.h"

#include "storage/clock.h"
#include "storage/encoding.h"
#include "storage/sql.h"

#include <sodium.h>

Webhook webhooks_create(Transaction *tx, const char *owner, const char *url)
{
    uint8_t key[WEBHOOK_KEY_BYTES];
    randombytes_buf(key, sizeof key);
    Webhook webhook = {.id = random_id(catalog_arena(tx)),
                       .url = url,
                       .secret = encode_base64(catalog_arena(tx), (Bytes){key, sizeof key}),
                       .created_ms = clock_now_ms()};
    sql_run(tx, "INSERT INTO webhooks VALUES ($1, $2, $3, $4, $5)",
            WITH(TEXT(webhook.id), TEXT(owner), TEXT(url), TEXT(webhook.secret),
                 INTEGER(webhook.created_ms)));
    return webhook;
}

WebhookList webhooks_list(Transaction *tx, const char *owner)
{
    Rows rows = sql_rows(
        tx, "SELECT id, url, secret, created FROM webhooks WHERE owner = $1 ORDER BY created",
        WITH(TEXT(owner)));
    WebhookList webhooks = {0};
    for (size_t i = 0; i < rows.count; i++) {
        const Value *row = rows.items[i];
        LIST_PUSH(catalog_arena(tx), &webhooks,
                  (Webhook){row[0].text, row[1].text, row[2].text, row[3].integer});
    }
    return webhooks;
}

bool webhooks_delete(Transaction *tx, const char *owner, const char *id)
{
    return sql_count(tx, "DELETE FROM webhooks WHERE owner = $1 AND id = $2",
                     WITH(TEXT(owner), TEXT(id)));
}

void deliveries_add(Transaction *tx, const Webhook *webhook, const char *body)
{
    const char *id = arena_printf(catalog_arena(tx), "msg_%s", random_id(catalog_arena(tx)));
    sql_run(tx,
            "INSERT INTO deliveries (id, webhook, body, due)"
            " SELECT $1, id, $3, $4 FROM webhooks WHERE id = $2 {KEEP}",
            WITH(TEXT(id), TEXT(webhook->id), TEXT(body), INTEGER(clock_now_ms())));
    catalog_announce(tx, TOPIC_DELIVERIES);
}

DeliveryList deliveries_next(Transaction *tx, int64_t limit)
{
    Rows rows = sql_rows(tx,
                         "SELECT d.id, body, w.id, url, secret, attempts, due FROM webhooks w"
                         " CROSS JOIN deliveries d WHERE d.id = (SELECT id FROM deliveries"
                         "  WHERE webhook = w.id ORDER BY due LIMIT 1) ORDER BY due LIMIT $1",
                         WITH(INTEGER(limit)));
    DeliveryList deliveries = {0};
    for (size_t i = 0; i < rows.count; i++) {
        const Value *row = rows.items[i];
        LIST_PUSH(catalog_arena(tx), &deliveries,
                  (Delivery){row[0].text, row[1].text, row[2].text, row[3].text, row[4].text,
                             row[5].integer, row[6].integer});
    }
    return deliveries;
}

bool deliveries_claim(Transaction *tx, const Delivery *delivery, int64_t due_ms)
{
    return sql_count(tx, "UPDATE deliveries SET due = $3 WHERE id = $1 AND due = $2",
                     WITH(TEXT(delivery->id), INTEGER(delivery->due_ms), INTEGER(due_ms)));
}

void deliveries_postpone(Transaction *tx, const char *id, int64_t due_ms)
{
    sql_run(tx, "UPDATE deliveries SET attempts = attempts + 1, due = $2 WHERE id = $1",
            WITH(TEXT(id), INTEGER(due_ms)));
}

void deliveries_remove(Transaction *tx, const char *id)
{
    sql_run(tx, "DELETE FROM deliveries WHERE id = $1", WITH(TEXT(id)));
}

int64_t deliveries_count(Transaction *tx)
{
    return sql_value(tx, "SELECT count(*) FROM deliveries", WITH_NOTHING).integer;
}
