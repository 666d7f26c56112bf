#include "api/routes.h"
#include "server/reclaim.h"

bool admit_by_server(const Request *request, uint64_t bytes, Error *err)
{
    if (atomic_load(&request->server->draining))
        return error_set(err, ERROR_SERVER, "draining", "the service is shutting down");
    if (!blobs_check(request->server->store.blobs, false, err))
        return false;
    return reclaim_disk(request->server, bytes)
           || error_set(err, ERROR_SERVER, "disk_full", "the service is short of disk space");
}

bool admit_by_quota(Request *request, Transaction *tx, const Demand *demand, Error *err)
{
    return token_allows(&request->token, SCOPE_ADMIN)
           || quota_check(tx, request->server->config, demand, &request->retry_after_s, err);
}
