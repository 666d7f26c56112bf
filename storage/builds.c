#include "storage/builds.h"

#include "storage/sql.h"

#define SELECT_BUILDS \
    "SELECT id, number, owner, subject, name, state, options, labels, failure, upload, source," \
    " content, shared, supersede, idempotency_key, fingerprint, quick, owner_slots," \
    " subject_slots, pinned, last_seq, bytes, cpu_ms, created, started, ended, compiler," \
    " compiler_version, owner_storage, subject_storage, exempt FROM builds b "

static Build build_of(const Value *row)
{
    return (Build){.id = row[0].text,
                   .number = row[1].integer,
                   .party = {row[2].text, row[3].text},
                   .name = row[4].text,
                   .state = row[5].text,
                   .options = row[6].text,
                   .labels = row[7].text,
                   .failure = row[8].text,
                   .upload = row[9].text,
                   .source = row[10].text,
                   .content = row[11].text,
                   .shared = row[12].text,
                   .supersede = row[13].text,
                   .idempotency_key = row[14].text,
                   .fingerprint = row[15].text,
                   .quick = row[16].integer,
                   .owner_slots = row[17].integer,
                   .subject_slots = row[18].integer,
                   .pinned = row[19].integer,
                   .last_seq = row[20].integer,
                   .bytes = row[21].integer,
                   .cpu_ms = row[22].integer,
                   .created_ms = row[23].integer,
                   .started_ms = row[24].integer,
                   .ended_ms = row[25].integer,
                   .compiler = row[26].text,
                   .compiler_version = row[27].text,
                   .storage = {row[28].integer, row[29].integer},
                   .exempt = row[30].integer};
}

static BuildList select_builds(Transaction *tx, const char *statement, Bindings bindings)
{
    Rows rows = sql_rows(tx, statement, bindings);
    BuildList builds = {0};
    for (size_t i = 0; i < rows.count; i++)
        LIST_PUSH(catalog_arena(tx), &builds, build_of(rows.items[i]));
    return builds;
}

static bool select_build(Transaction *tx, const char *statement, Bindings bindings, Build *out)
{
    const Value *row = sql_row(tx, statement, bindings);
    if (row)
        *out = build_of(row);
    return row;
}

static const char INSERT_BUILD[] =
    "INSERT INTO builds (id, owner, subject, name, state, options, labels, upload, source, content,"
    " shared, supersede, idempotency_key, fingerprint, quick, owner_slots, subject_slots, bytes,"
    " created, compiler, compiler_version, number, owner_storage, subject_storage, exempt)"
    " VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18, $19,"
    " $20, $21, $22, $23, $24, $25) ON CONFLICT (number) DO NOTHING";

/* Users see the number as a cursor, where a plain count would tell them how much others have built.
 * False if another node has just taken it. */
static bool insert_numbered(Transaction *tx, const Build *build)
{
    const Value *last = sql_row(tx, "SELECT max(number) FROM builds", WITH_NOTHING);
    int64_t created_us = build->created_ms * 1000;
    return !last
           || sql_count(tx, INSERT_BUILD,
                        WITH(TEXT(build->id), TEXT(build->party.owner), TEXT(build->party.subject),
                             TEXT(build->name), TEXT(build->state), TEXT(build->options),
                             TEXT(build->labels), TEXT(build->upload), TEXT(build->source),
                             TEXT(build->content), TEXT(build->shared), TEXT(build->supersede),
                             TEXT(build->idempotency_key), TEXT(build->fingerprint),
                             INTEGER(build->quick), INTEGER(build->owner_slots),
                             INTEGER(build->subject_slots), INTEGER(build->bytes),
                             INTEGER(build->created_ms), TEXT(build->compiler),
                             TEXT(build->compiler_version),
                             INTEGER(created_us > last->integer ? created_us : last->integer + 1),
                             INTEGER(build->storage.owner_bytes),
                             INTEGER(build->storage.subject_bytes), INTEGER(build->exempt)));
}

void builds_insert(Transaction *tx, const Build *build, TextList labels)
{
    while (!insert_numbered(tx, build))
        continue;
    for (size_t i = 0; i < labels.count; i++)
        sql_run(tx, "INSERT INTO labels VALUES ($1, $2) ON CONFLICT DO NOTHING",
                WITH(TEXT(build->id), TEXT(labels.items[i])));
}

void builds_update(Transaction *tx, const Build *build)
{
    sql_run(tx,
            "UPDATE builds SET state = $2, options = $3, failure = $4, source = $5, pinned = $6,"
            " bytes = $7, cpu_ms = $8, started = $9, ended = $10, compiler = $11,"
            " compiler_version = $12 WHERE id = $1",
            WITH(TEXT(build->id), TEXT(build->state), TEXT(build->options), TEXT(build->failure),
                 TEXT(build->source), INTEGER(build->pinned), INTEGER(build->bytes),
                 INTEGER(build->cpu_ms), INTEGER(build->started_ms), INTEGER(build->ended_ms),
                 TEXT(build->compiler), TEXT(build->compiler_version)));
}

void builds_delete(Transaction *tx, const char *id)
{
    sql_run(tx, "DELETE FROM builds WHERE id = $1", WITH(TEXT(id)));
    catalog_announce(tx, id);
}

bool builds_peek(Transaction *tx, const char *id, Build *out)
{
    return select_build(tx, SELECT_BUILDS "WHERE id = $1", WITH(TEXT(id)), out);
}

bool builds_find(Transaction *tx, const char *id, Build *out)
{
    return sql_writes(tx)
               ? select_build(tx, SELECT_BUILDS "WHERE id = $1 {LOCK}", WITH(TEXT(id)), out)
               : builds_peek(tx, id, out);
}

bool builds_find_by_key(Transaction *tx, Party party, const char *idempotency_key, Build *out)
{
    return select_build(tx,
                        SELECT_BUILDS "WHERE owner = $1 AND subject = $2 AND idempotency_key = $3",
                        WITH(TEXT(party.owner), TEXT(party.subject), TEXT(idempotency_key)), out);
}

/* The subquery keeps the search to the few unfinished builds. */
#define SUPERSEDED \
    SELECT_BUILDS \
    "WHERE number IN (SELECT number FROM builds WHERE owner = $1" \
    " AND state IN ('queued', 'running')) AND ended = 0 AND subject = $2 AND supersede = $3"

BuildList builds_superseded_by(Transaction *tx, Party party, const char *supersede)
{
    if (!supersede)
        return (BuildList){0};
    return select_builds(tx, sql_writes(tx) ? SUPERSEDED " {LOCK}" : SUPERSEDED,
                         WITH(TEXT(party.owner), TEXT(party.subject), TEXT(supersede)));
}

TextList builds_stranded(Transaction *tx)
{
    return sql_texts(tx,
                     "SELECT id FROM builds b WHERE state IN ('queued', 'running') AND (SELECT 1"
                     " FROM nodes WHERE alive = 1 AND compiler = b.compiler LIMIT 1) IS NULL",
                     WITH_NOTHING);
}

BuildList builds_list(Transaction *tx, const BuildFilter *filter)
{
    enum { FIXED = 6 };
    Value values[FIXED + BUILD_MOST_LABELS] = {
        TEXT(filter->party.owner), TEXT(filter->party.subject),    TEXT(filter->state),
        TEXT(filter->name),        INTEGER(filter->before_number), INTEGER(filter->limit)};
    size_t count = FIXED;
    Buffer statement = {.arena = catalog_arena(tx)};
    buffer_text(&statement,
                SELECT_BUILDS "WHERE owner = $1 AND $2 IN ('', subject) AND number < $5"
                              " AND state = coalesce($3, state) AND name = coalesce($4, name)");
    for (size_t i = 0; i < filter->labels.count && count < COUNT_OF(values); i++) {
        values[count++] = TEXT(filter->labels.items[i]);
        buffer_printf(&statement,
                      " AND EXISTS (SELECT 1 FROM labels WHERE build = b.id AND label = $%zu)",
                      count);
    }
    buffer_text(&statement, " ORDER BY number DESC LIMIT $6");
    return select_builds(tx, buffer_string(&statement), (Bindings){values, count});
}

int64_t builds_queue_position(Transaction *tx, const Build *build)
{
    return sql_value(tx,
                     "SELECT count(*) FROM builds WHERE state = 'queued' AND owner = $1"
                     " AND number <= $2",
                     WITH(TEXT(build->party.owner), INTEGER(build->number)))
        .integer;
}

int64_t builds_count(Transaction *tx, const char *state)
{
    return sql_value(tx, "SELECT count(*) FROM builds WHERE state = $1", WITH(TEXT(state))).integer;
}
