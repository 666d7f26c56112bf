#include "server/cpu_quota.h"

#include "storage/clock.h"
#include "storage/encoding.h"
#include "storage/remembered.h"
#include "storage/usage.h"

/* JSON: for each owner with a section, and under "" for all others, [owner's, subject's]. */
#define PUBLISHED_AS "cpu_quotas_1"

static json_t *pair_of(const Quotas *quotas)
{
    return json_pack("[II]", (json_int_t)quotas->owner.cpu_ms, (json_int_t)quotas->subject.cpu_ms);
}

bool cpu_quota_publish(Arena *arena, Catalog *catalog, const Config *config, Error *err)
{
    json_t *all = json_pack("{so}", "", pair_of(&config->quotas));
    for (size_t i = 0; i < config->owners.count; i++)
        json_object_set_new(all, config->owners.items[i].owner,
                            pair_of(&config->owners.items[i].quotas));
    Transaction *tx = catalog_begin(catalog, CATALOG_DURABLE, arena);
    remembered_put(tx, PUBLISHED_AS, encode_json_new(arena, all));
    return catalog_commit(tx, err);
}

CpuQuota cpu_quota_of(Transaction *tx, const Build *build)
{
    CpuQuota quota = {build->party};
    if (build->exempt)
        return quota;
    json_t *all = decode_json(remembered_find(tx, PUBLISHED_AS));
    const json_t *own = json_object_get(all, build->party.owner);
    const json_t *pair = own ? own : json_object_get(all, "");
    quota.owner_ms = json_integer_value(json_array_get(pair, 0));
    quota.subject_ms = *build->party.subject ? json_integer_value(json_array_get(pair, 1)) : 0;
    json_decref(all);
    return quota;
}

static bool check(Transaction *tx, Party party, int64_t most_ms, Error *err)
{
    return !most_ms || usage_since(tx, party, clock_now_ms() - HOUR_MS).cpu_ms < most_ms
           || error_set(err, ERROR_LIMIT, "quota_cpu",
                        "the %s has used up its quota of %g seconds of CPU time an hour",
                        *party.subject ? "subject" : "owner", (double)most_ms / SECOND_MS);
}

bool cpu_quota_check(Transaction *tx, const CpuQuota *quota, Error *err)
{
    return check(tx, quota->party, quota->subject_ms, err)
           && check(tx, (Party){quota->party.owner, ""}, quota->owner_ms, err);
}
