#include "storage/claims.h"

#include "base/bytes.h"
#include "storage/clock.h"
#include "storage/sql.h"
#include "storage/task_rows.h"

/* Whether the text `list`, from list_text, leaves out the party of the build `b`. The two engines
 * share no function that finds text, but both can replace it. */
#define NOT_AMONG(list) \
    "(" list " = '' OR replace(replace(" list ", '\n' || b.owner || '\n', '')," \
    " '\n' || b.owner || '\t' || b.subject || '\n', '') = " list ")"

/* A ready task that there is a slot for, and that the node can do. */
#define SUITS(long_slot, quick_slot, seals, has_compiler) \
    "status = 'ready' AND ((tasks.quick = 0 AND " long_slot " = 1)" \
    " OR (deferred = 0 AND " quick_slot " = 1))" \
    " AND CASE WHEN position = $2 THEN " seals " = 1 ELSE " has_compiler " END"

/* Whether the build `b` may start beside so many of its owner's and of its subject's. */
#define OWNER_SLOTS "coalesce(nullif(b.owner_slots, 0), $4)"
#define HAS_SLOTS(owners, subjects) \
    owners " < " OWNER_SLOTS " + CASE WHEN b.owner_slots = 0 AND " subjects " = 0" \
           " THEN $5 ELSE 0 END AND (b.subject = '' OR " subjects \
           " < coalesce(nullif(b.subject_slots, 0), (" OWNER_SLOTS " + 1) / 2))"

#define COLUMNS "id, number, b.owner, b.subject, b.quick, owner_slots, subject_slots, compiler"

/* It reads the running builds and each party's next queued one, however many builds are stored.
 * CROSS JOIN keeps SQLite to that order. */
/* clang-format off */
static const char DUE_BUILDS[] =
    "WITH heads AS (SELECT min(number) AS head FROM builds WHERE state = 'queued' AND $7 = 1"
    "  AND compiler = $1 GROUP BY owner, subject, quick),"
    " open AS (SELECT " COLUMNS ", 1 AS live,"
    "   (SELECT count(*) FROM tasks WHERE build = b.id AND status = 'running') AS busy"
    "   FROM builds b WHERE state = 'running'"
    "  UNION ALL SELECT " COLUMNS ", 0, 0 FROM heads CROSS JOIN builds b WHERE number = head),"
    " counted AS (SELECT b.*, sum(busy) OVER (PARTITION BY owner) AS owner_busy,"
    "  sum(busy) OVER (PARTITION BY owner, subject) AS subject_busy,"
    "  sum(live) OVER (PARTITION BY owner, quick) AS owner_live,"
    "  sum(live) OVER (PARTITION BY owner, subject, quick) AS subject_live,"
    "  CASE WHEN $6 = 1 AND " NOT_AMONG("$8") " THEN 1 ELSE 0 END AS long_slot,"
    "  CASE WHEN " NOT_AMONG("$9") " THEN 1 ELSE 0 END AS quick_slot FROM open b)"
    " SELECT id, owner, subject, compiler, live, long_slot, quick_slot FROM counted b"
    " WHERE EXISTS (SELECT 1 FROM tasks WHERE " SUITS("$6", "1", "$3", "$1 = $1") ")"
    " AND CASE WHEN live = 0 THEN quick_slot = 1 AND " HAS_SLOTS("owner_live", "subject_live")
    "  ELSE (SELECT 1 FROM tasks WHERE build = b.id"
    "   AND " SUITS("long_slot", "quick_slot", "$3", "compiler = $1") " LIMIT 1) = 1 END"
    " ORDER BY owner_busy, coalesce((SELECT max(served) FROM turns WHERE owner = b.owner), 0),"
    "  subject_busy,"
    "  coalesce((SELECT served FROM turns WHERE owner = b.owner AND subject = b.subject), 0),"
    "  quick DESC, number LIMIT 8";

enum { DUE_ID, DUE_OWNER, DUE_SUBJECT, DUE_COMPILER, DUE_LIVE, DUE_LONG_SLOT, DUE_QUICK_SLOT };

#define COUNT_LIVE \
    "SELECT count(*) FROM builds WHERE state = 'running' AND owner = b.owner AND quick = b.quick"

static const char START_BUILD[] =
    "UPDATE builds SET state = 'running', started = $3 WHERE id = (SELECT id FROM builds b"
    " WHERE id = $2 AND started = 0 AND ended = 0 AND compiler = $1"
    " AND " HAS_SLOTS("(" COUNT_LIVE ")", "(" COUNT_LIVE " AND subject = b.subject)") " {SKIP})";

/* The build is not locked. If it is being stopped, its worker learns that before it starts. */
static const char TAKE_TASK[] =
    "UPDATE tasks SET status = 'running', claims = $9, reports = 0, node = $8"
    " WHERE build = $4 AND position = (SELECT position FROM tasks WHERE build = $4"
    " AND " SUITS("$6", "$7", "$3", "$5 = $1") " ORDER BY position LIMIT 1 {SKIP})"
    " RETURNING " TASK_COLUMNS;
/* clang-format on */

/* A line for each party. No name holds a control character. */
static const char *list_text(Arena *arena, PartyList parties)
{
    Buffer text = {.arena = arena};
    for (size_t i = 0; i < parties.count; i++) {
        const Party *party = &parties.items[i];
        buffer_printf(&text, "\n%s%s%s\n", party->owner, party->subject ? "\t" : "",
                      party->subject ? party->subject : "");
    }
    return buffer_string(&text);
}

static Rows due_builds(Transaction *tx, const ClaimRequest *request)
{
    Arena *arena = catalog_arena(tx);
    return sql_rows(tx, DUE_BUILDS,
                    WITH(TEXT(request->compiler), INTEGER(POSITION_SEAL), INTEGER(request->seals),
                         INTEGER(request->owner_slots), INTEGER(request->first_build_slots),
                         INTEGER(request->long_tasks), INTEGER(request->new_builds),
                         TEXT(list_text(arena, request->no_long)),
                         TEXT(list_text(arena, request->no_quick))));
}

/* One at a time for each owner, or two nodes could both give away its last slot. */
static bool start_build(Transaction *tx, const ClaimRequest *request, const Value *due)
{
    return catalog_try_lock(tx, "start", due[DUE_OWNER].text)
           && sql_count(tx, START_BUILD,
                        WITH(TEXT(request->compiler), due[DUE_ID], INTEGER(clock_now_ms()),
                             INTEGER(request->owner_slots), INTEGER(request->first_build_slots)));
}

static bool take_task(Transaction *tx, const ClaimRequest *request, const Value *due, Task *out)
{
    const Value *row =
        sql_row(tx, TAKE_TASK,
                WITH(TEXT(request->compiler), INTEGER(POSITION_SEAL), INTEGER(request->seals),
                     due[DUE_ID], due[DUE_COMPILER], due[DUE_LONG_SLOT], due[DUE_QUICK_SLOT],
                     TEXT(request->node), INTEGER(request->number)));
    if (!row)
        return false;
    *out = task_of_row(row);
    out->party = (Party){due[DUE_OWNER].text, due[DUE_SUBJECT].text};
    out->is_long = !out->quick && due[DUE_LONG_SLOT].integer;
    return true;
}

Claim claims_take(Transaction *tx, const ClaimRequest *request, Task *out)
{
    Rows builds = due_builds(tx, request);
    for (size_t i = 0; i < builds.count; i++) {
        const Value *due = builds.items[i];
        if ((!due[DUE_LIVE].integer && !start_build(tx, request, due))
            || !take_task(tx, request, due, out))
            continue;
        sql_run(tx,
                "INSERT INTO turns VALUES ($1, $2, {NOW})"
                " ON CONFLICT (owner, subject) DO UPDATE SET served = excluded.served",
                WITH(due[DUE_OWNER], due[DUE_SUBJECT]));
        return due[DUE_LIVE].integer ? CLAIM_TASK : CLAIM_FIRST_TASK;
    }
    return builds.count ? CLAIM_CONTENDED : CLAIM_NONE;
}
