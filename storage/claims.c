#include "storage/claims.h"

#include "storage/clock.h"
#include "storage/sql.h"
#include "storage/task_rows.h"

/* Every statement here has the appetite as $1 to $6, and a build as $7. */
#define APPETITE(appetite) \
    TEXT((appetite)->compiler), INTEGER((appetite)->seals), INTEGER((appetite)->deferred), \
        INTEGER((appetite)->new_builds), INTEGER((appetite)->owner_slots), INTEGER(POSITION_SEAL)

/* A task that suits the appetite, given its build's `compiler`. */
#define SUITS(compiler) \
    "status = 'ready' AND deferred <= $3" \
    " AND CASE WHEN position = $6 THEN $2 = 1 ELSE " compiler " = $1 END"

/* Whether the build `b` may start beside so many of its owner's and of its subject's. */
#define OWNER_SLOTS "coalesce(nullif(b.owner_slots, 0), $5)"
#define HAS_SLOTS(owners, subjects) \
    owners " < " OWNER_SLOTS " AND (b.subject = '' OR " subjects \
           " < coalesce(nullif(b.subject_slots, 0), (" OWNER_SLOTS " + 1) / 2))"

#define COLUMNS "id, number, b.owner, b.subject, b.quick, owner_slots, subject_slots, compiler"

/* It reads the running builds and each party's next queued one, however many builds are stored.
 * CROSS JOIN keeps SQLite to that order. */
/* clang-format off */
static const char DUE_BUILDS[] =
    "WITH heads AS (SELECT min(number) AS head FROM builds WHERE state = 'queued' AND $4 = 1"
    "  AND compiler = $1 GROUP BY owner, subject, quick),"
    " open AS (SELECT " COLUMNS ", 1 AS live,"
    "   (SELECT count(*) FROM tasks WHERE build = b.id AND status = 'running') AS busy"
    "   FROM builds b WHERE state = 'running'"
    "  UNION ALL SELECT " COLUMNS ", 0, 0 FROM heads CROSS JOIN builds b WHERE number = head),"
    " counted AS (SELECT open.*, sum(busy) OVER (PARTITION BY owner) AS owner_busy,"
    "  sum(busy) OVER (PARTITION BY owner, subject) AS subject_busy,"
    "  sum(live) OVER (PARTITION BY owner, quick) AS owner_live,"
    "  sum(live) OVER (PARTITION BY owner, subject, quick) AS subject_live FROM open)"
    " SELECT id, owner, subject, compiler, live FROM counted b"
    " WHERE EXISTS (SELECT 1 FROM tasks WHERE " SUITS("$1") ")"
    " AND CASE WHEN live = 0 THEN " HAS_SLOTS("owner_live", "subject_live")
    "  ELSE (SELECT 1 FROM tasks WHERE build = b.id AND " SUITS("compiler") " LIMIT 1) = 1 END"
    " ORDER BY owner_busy, coalesce((SELECT max(served) FROM turns WHERE owner = b.owner), 0),"
    "  subject_busy,"
    "  coalesce((SELECT served FROM turns WHERE owner = b.owner AND subject = b.subject), 0),"
    "  quick DESC, number LIMIT 8";
/* clang-format on */

enum { DUE_ID, DUE_OWNER, DUE_SUBJECT, DUE_COMPILER, DUE_LIVE };

#define COUNT_LIVE \
    "SELECT count(*) FROM builds WHERE state = 'running' AND owner = b.owner AND quick = b.quick"

static const char START_BUILD[] =
    "UPDATE builds SET state = 'running', started = $8 WHERE id = (SELECT id FROM builds b"
    " WHERE id = $7 AND started = 0 AND ended = 0 AND compiler = $1"
    " AND " HAS_SLOTS("(" COUNT_LIVE ")", "(" COUNT_LIVE " AND subject = b.subject)") " {SKIP})";

/* The build is not locked. If it is being stopped, its worker learns that before it starts. */
static const char TAKE_TASK[] =
    "UPDATE tasks SET status = 'running', claims = $10, reports = 0, node = $9"
    " WHERE build = $7 AND position = (SELECT position FROM tasks WHERE build = $7"
    " AND " SUITS("$8") " ORDER BY position LIMIT 1 {SKIP}) RETURNING " TASK_COLUMNS;

/* One at a time for each owner, or two nodes could both give away its last slot. */
static bool start_build(Transaction *tx, const Appetite *appetite, const Value *due)
{
    return catalog_try_lock(tx, "start", due[DUE_OWNER].text)
           && sql_count(tx, START_BUILD,
                        WITH(APPETITE(appetite), due[DUE_ID], INTEGER(clock_now_ms())));
}

Claim claims_take(Transaction *tx, const Appetite *appetite, Task *out)
{
    Rows builds = sql_rows(tx, DUE_BUILDS, WITH(APPETITE(appetite)));
    for (size_t i = 0; i < builds.count; i++) {
        const Value *due = builds.items[i];
        if (!due[DUE_LIVE].integer && !start_build(tx, appetite, due))
            continue;
        const Value *task = sql_row(tx, TAKE_TASK,
                                    WITH(APPETITE(appetite), due[DUE_ID], due[DUE_COMPILER],
                                         TEXT(appetite->node), INTEGER(appetite->number)));
        if (!task)
            continue;
        *out = task_of_row(task);
        sql_run(tx,
                "INSERT INTO turns VALUES ($1, $2, {NOW})"
                " ON CONFLICT (owner, subject) DO UPDATE SET served = excluded.served",
                WITH(due[DUE_OWNER], due[DUE_SUBJECT]));
        return due[DUE_LIVE].integer ? CLAIM_TASK : CLAIM_FIRST_TASK;
    }
    return builds.count ? CLAIM_CONTENDED : CLAIM_NONE;
}
