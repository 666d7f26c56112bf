/* Owners' webhooks, and the durable queue of messages to them. */
#pragma once
#include "storage/catalog.h"

/* Woken when a message is queued. */
#define TOPIC_DELIVERIES "deliveries"

enum { WEBHOOK_KEY_BYTES = 32 };

typedef struct {
    const char *id, *url;
    const char *secret; /* its key, in base64 */
    int64_t created_ms;
} Webhook;

typedef LIST(Webhook) WebhookList;

Webhook webhooks_create(Transaction *tx, const char *owner, const char *url);
WebhookList webhooks_list(Transaction *tx, const char *owner);

/* Drops its queued messages too. False if the owner has no such hook. */
bool webhooks_delete(Transaction *tx, const char *owner, const char *id);

typedef struct {
    const char *id, *body;
    const char *webhook, *url, *secret;
    int64_t attempts; /* that have failed */
    int64_t due_ms;
} Delivery;

typedef LIST(Delivery) DeliveryList;

void deliveries_add(Transaction *tx, const Webhook *webhook, const char *body);

/* Each hook's next message, the soonest first. One a hook, so that a dead hook's backlog holds up
 * no other. */
DeliveryList deliveries_next(Transaction *tx, int64_t limit);

/* Puts a message off until `due_ms`, so that no other node sends it meanwhile. False if another has
 * done so since it was read. */
bool deliveries_claim(Transaction *tx, const Delivery *delivery, int64_t due_ms);

/* Counts a failed attempt. */
void deliveries_postpone(Transaction *tx, const char *id, int64_t due_ms);
void deliveries_remove(Transaction *tx, const char *id);
int64_t deliveries_count(Transaction *tx);
