#include "server/quota.h"

#include "storage/clock.h"
#include "storage/holdings.h"
#include "storage/usage.h"

#include <inttypes.h>

enum { RETRY_QUEUED_S = 5, RETRY_STORAGE_S = 3600 };

typedef struct {
    Transaction *tx;
    const Demand *demand;
    Party party;
    const Quota *quota;
    int64_t *retry_after_s;
    Error *err;
} Check;

static bool refuse(const Check *check, const char *code, int64_t limit, const char *what,
                   int64_t retry_after_s)
{
    *check->retry_after_s = retry_after_s;
    return error_set(check->err, ERROR_LIMIT, code, "the %s's quota is %" PRId64 " %s",
                     *check->party.subject ? "subject" : "owner", limit, what);
}

/* Until the oldest use leaves the window. */
static int64_t seconds_until_freed(const Usage *usage, int64_t window_ms)
{
    return (usage->first_ms + window_ms - clock_now_ms()) / SECOND_MS + 1;
}

static bool check_rate(const Check *check)
{
    Usage usage = usage_since(check->tx, check->party, clock_now_ms() - MINUTE_MS);
    return usage.builds < check->quota->rate
           || refuse(check, "quota_rate", check->quota->rate, "builds a minute",
                     seconds_until_freed(&usage, MINUTE_MS));
}

static bool check_cpu(const Check *check)
{
    Usage usage = usage_since(check->tx, check->party, clock_now_ms() - HOUR_MS);
    return usage.cpu_ms < check->quota->cpu_ms
           || refuse(check, "quota_cpu", check->quota->cpu_ms, "ms of CPU time an hour",
                     seconds_until_freed(&usage, HOUR_MS));
}

static bool check_queued(const Check *check)
{
    int64_t queued = usage_queued_builds(check->tx, check->party) - check->demand->replaced;
    return queued < check->quota->queued
           || refuse(check, "quota_queued", check->quota->queued, "queued builds", RETRY_QUEUED_S);
}

/* Only what is so: spare blobs have given way before a refusal is final. */
static const char *remedies(Transaction *tx, Party party)
{
    bool is_subject = *party.subject;
    Buffer text = {.arena = catalog_arena(tx)};
    if (usage_has_builds(tx, party))
        buffer_printf(&text, "; deleting %s builds frees some",
                      is_subject ? "its" : "its or its subjects'");
    if (!is_subject && content_sets_list(tx, party.owner).count)
        buffer_text(&text, "; deleting content sets frees some");
    if (holdings_are_awaited(tx, party))
        buffer_printf(&text, "; blobs that wait for their build give way after %d minutes",
                      HOLDING_AWAITED_MINUTES);
    return text.size ? buffer_string(&text)
                     : "; the owner's builds or content sets use the blobs that were sent";
}

static bool check_stored(Transaction *tx, Party party, int64_t most_bytes, int64_t room_bytes,
                         int64_t bytes, Error *err)
{
    if (bytes <= room_bytes)
        return true;
    Arena *arena = catalog_arena(tx);
    const char *state = "and it is used up";
    if (bytes > most_bytes)
        state = arena_printf(arena, "and this alone needs at least %" PRId64, bytes);
    else if (room_bytes > 0)
        state =
            arena_printf(arena, "of which %" PRId64 " are left, and this needs at least %" PRId64,
                         room_bytes, bytes);
    return error_set(err, ERROR_LIMIT, "quota_storage",
                     "the %s's quota is %" PRId64 " bytes of storage, %s%s",
                     *party.subject ? "subject" : "owner", most_bytes, state,
                     bytes > most_bytes ? "" : remedies(tx, party));
}

bool quota_check_storage(Transaction *tx, Party party, StorageQuota quota, uint64_t bytes,
                         Error *err)
{
    Room room = usage_room(tx, party, quota);
    return check_stored(tx, party, quota.subject_bytes, room.subject_bytes, (int64_t)bytes, err)
           && check_stored(tx, (Party){party.owner, ""}, quota.owner_bytes, room.owner_bytes,
                           (int64_t)bytes, err);
}

StorageQuota quota_of_storage(const Config *config, const char *owner)
{
    const Quotas *quotas = config_quotas(config, owner);
    return (StorageQuota){quotas->owner.storage_bytes, quotas->subject.storage_bytes};
}

static bool check_all(const Check *check)
{
    const Quota *quota = check->quota;
    return !check->demand->build
           || ((!quota->rate || check_rate(check)) && (!quota->cpu_ms || check_cpu(check))
               && (!quota->queued || check_queued(check)));
}

bool quota_check(Transaction *tx, const Config *config, const Demand *demand,
                 int64_t *retry_after_s, Error *err)
{
    const Quotas *quotas = config_quotas(config, demand->party.owner);
    Party owner = {demand->party.owner, ""};
    if (!quota_check_storage(tx, demand->party, quota_of_storage(config, owner.owner),
                             demand->bytes, err)) {
        *retry_after_s = RETRY_STORAGE_S;
        return false;
    }
    return (!*demand->party.subject
            || check_all(&(Check){tx, demand, demand->party, &quotas->subject, retry_after_s, err}))
           && check_all(&(Check){tx, demand, owner, &quotas->owner, retry_after_s, err});
}

void quota_assign_slots(const Config *config, bool exempt, Build *build)
{
    const Quotas *quotas = exempt ? &(Quotas){0} : config_quotas(config, build->party.owner);
    build->owner_slots = quotas->owner.running;
    build->subject_slots = quotas->subject.running;
    build->exempt = exempt;
    build->storage = (StorageQuota){quotas->owner.storage_bytes, quotas->subject.storage_bytes};
}
