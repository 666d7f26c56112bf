/* The routes of webhooks. */
#include "storage/webhooks.h"
#include "api/body.h"
#include "api/routes.h"
#include "server/courier.h"
#include "storage/clock.h"

enum { MOST_WEBHOOKS = 16 };

static json_t *document_of_webhook(const Webhook *webhook)
{
    return json_pack("{ss ss so}", "id", webhook->id, "url", webhook->url, "created",
                     clock_json(webhook->created_ms));
}

bool create_webhook(Request *request, Error *err)
{
    const char *url, *owner = request->token.party.owner;
    if (!body_json(request, err, "{ss}", "url", &url)
        || !courier_check_url(request->server->config, url, err))
        return false;
    Transaction *tx = request_begin(request, CATALOG_DURABLE);
    if (webhooks_list(tx, owner).count >= MOST_WEBHOOKS)
        return catalog_commit(tx, err)
               && error_set(err, ERROR_LIMIT, "too_many_webhooks",
                            "an owner has at most %d webhooks", MOST_WEBHOOKS);
    Webhook webhook = webhooks_create(tx, owner, url);
    json_t *document = document_of_webhook(&webhook);
    json_object_set_new(document, "secret", json_sprintf("whsec_%s", webhook.secret));
    return answer_committed(request, tx, MHD_HTTP_CREATED, document, err);
}

bool list_webhooks(Request *request, Error *err)
{
    Transaction *tx = request_begin(request, CATALOG_READ);
    WebhookList webhooks = webhooks_list(tx, request->token.party.owner);
    json_t *list = json_array();
    for (size_t i = 0; i < webhooks.count; i++)
        json_array_append_new(list, document_of_webhook(&webhooks.items[i]));
    return answer_committed(request, tx, MHD_HTTP_OK, json_pack("{so}", "webhooks", list), err);
}

bool delete_webhook(Request *request, Error *err)
{
    Transaction *tx = request_begin(request, CATALOG_DURABLE);
    bool found = webhooks_delete(tx, request->token.party.owner, request->captures[0]);
    return request_commit_found(tx, found, "webhook", err)
           && answer_empty(request, MHD_HTTP_NO_CONTENT);
}
