/* The catalog's tables, as numbered migrations. A released one is never edited: add the next.
 * In a rolling upgrade the release before runs on it for a while, so it must only add.
 * Times are milliseconds since 1970, with 0 for none. An absent subject is the empty text. */
#include "storage/sql.h"

static const char FIRST[] =
    /* files */
    "CREATE TABLE trees (hash TEXT PRIMARY KEY, touched BIGINT NOT NULL);"
    "CREATE TABLE tree_files (tree TEXT NOT NULL REFERENCES trees ON DELETE CASCADE,"
    "  path TEXT NOT NULL, sha256 TEXT NOT NULL, size BIGINT NOT NULL,"
    "  PRIMARY KEY (tree, path)) WITHOUT ROWID;"
    "CREATE INDEX tree_files_by_blob ON tree_files (sha256);"
    "CREATE TABLE holdings (owner TEXT NOT NULL, subject TEXT NOT NULL, sha256 TEXT NOT NULL,"
    "  size BIGINT NOT NULL, touched BIGINT NOT NULL,"
    "  PRIMARY KEY (owner, sha256, subject)) WITHOUT ROWID;"
    "CREATE INDEX holdings_by_blob ON holdings (sha256);"
    "CREATE TABLE content_sets (owner TEXT NOT NULL, name TEXT NOT NULL, tree TEXT NOT NULL,"
    "  updated BIGINT NOT NULL, PRIMARY KEY (owner, name));"
    "CREATE TABLE cache (owner TEXT NOT NULL, key TEXT NOT NULL, outputs TEXT NOT NULL,"
    "  diagnostics TEXT NOT NULL, failure TEXT, used BIGINT NOT NULL, PRIMARY KEY (owner, key));"
    "CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);"

    /* builds */
    "CREATE TABLE builds (number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE,"
    "  owner TEXT NOT NULL, subject TEXT NOT NULL, name TEXT NOT NULL, state TEXT NOT NULL,"
    "  options TEXT NOT NULL, labels TEXT NOT NULL, failure TEXT,"
    "  upload TEXT, source TEXT, content TEXT, shared TEXT,"
    "  supersede TEXT, idempotency_key TEXT, fingerprint TEXT,"
    "  quick INTEGER NOT NULL, owner_slots INTEGER NOT NULL, subject_slots INTEGER NOT NULL,"
    "  pinned INTEGER NOT NULL DEFAULT 0, last_seq BIGINT NOT NULL DEFAULT 0,"
    "  bytes BIGINT NOT NULL, cpu_ms BIGINT NOT NULL DEFAULT 0, created BIGINT NOT NULL,"
    "  started BIGINT NOT NULL DEFAULT 0, ended BIGINT NOT NULL DEFAULT 0);"
    "CREATE INDEX builds_by_owner ON builds (owner, number);"
    "CREATE INDEX builds_by_subject ON builds (owner, subject, bytes);"
    "CREATE INDEX builds_by_state ON builds (state, owner, number);"
    "CREATE INDEX builds_by_source ON builds (source);"
    "CREATE UNIQUE INDEX builds_by_key ON builds (owner, subject, idempotency_key)"
    "  WHERE idempotency_key IS NOT NULL;"
    "CREATE TABLE labels (build TEXT NOT NULL REFERENCES builds (id) ON DELETE CASCADE,"
    "  label TEXT NOT NULL, PRIMARY KEY (build, label)) WITHOUT ROWID;"
    "CREATE TABLE events (build TEXT NOT NULL REFERENCES builds (id) ON DELETE CASCADE,"
    "  seq BIGINT NOT NULL, body TEXT NOT NULL, PRIMARY KEY (build, seq));"
    "CREATE TABLE artifacts (build TEXT NOT NULL REFERENCES builds (id) ON DELETE CASCADE,"
    "  name TEXT NOT NULL, sha256 TEXT NOT NULL, size BIGINT NOT NULL, signature TEXT NOT NULL,"
    "  seq BIGINT NOT NULL, PRIMARY KEY (build, name));"
    "CREATE INDEX artifacts_by_blob ON artifacts (sha256);"

    /* the queue */
    "CREATE TABLE tasks (build TEXT NOT NULL REFERENCES builds (id) ON DELETE CASCADE,"
    "  position INTEGER NOT NULL, id TEXT NOT NULL, stage TEXT NOT NULL, spec TEXT NOT NULL,"
    "  status TEXT NOT NULL, quick INTEGER NOT NULL, deferred INTEGER NOT NULL DEFAULT 0,"
    "  claims INTEGER NOT NULL DEFAULT 0, interruptions INTEGER NOT NULL DEFAULT 0,"
    "  outputs TEXT, diagnostics TEXT, cached INTEGER NOT NULL DEFAULT 0,"
    "  wall_ms BIGINT NOT NULL DEFAULT 0, cpu_ms BIGINT NOT NULL DEFAULT 0,"
    "  peak_rss_kb BIGINT NOT NULL DEFAULT 0, PRIMARY KEY (build, position));"
    "CREATE INDEX tasks_ready ON tasks (build) WHERE status = 'ready';"
    "CREATE INDEX tasks_running ON tasks (build) WHERE status = 'running';"
    "CREATE TABLE task_needs (build TEXT NOT NULL REFERENCES builds (id) ON DELETE CASCADE,"
    "  position INTEGER NOT NULL, needs INTEGER NOT NULL,"
    "  PRIMARY KEY (build, position, needs)) WITHOUT ROWID;"
    "CREATE TABLE turns (owner TEXT NOT NULL, subject TEXT NOT NULL, served BIGINT NOT NULL,"
    "  PRIMARY KEY (owner, subject)) WITHOUT ROWID;"
    "CREATE INDEX turns_by_time ON turns (owner, served);"

    /* accounts */
    "CREATE TABLE tokens (id TEXT PRIMARY KEY, hash TEXT NOT NULL UNIQUE, owner TEXT NOT NULL,"
    "  subject TEXT NOT NULL, scopes INTEGER NOT NULL, note TEXT NOT NULL,"
    "  parent TEXT REFERENCES tokens ON DELETE CASCADE,"
    "  created BIGINT NOT NULL, expires BIGINT NOT NULL);"
    "CREATE INDEX tokens_by_parent ON tokens (parent);"
    "CREATE TABLE public_keys (id TEXT PRIMARY KEY, public_key TEXT NOT NULL,"
    "  created BIGINT NOT NULL);"
    "CREATE TABLE usage (owner TEXT NOT NULL, time BIGINT NOT NULL, subject TEXT NOT NULL,"
    "  builds BIGINT NOT NULL, cpu_ms BIGINT NOT NULL,"
    "  PRIMARY KEY (owner, time, subject)) WITHOUT ROWID;"
    "CREATE TABLE webhooks (id TEXT PRIMARY KEY, owner TEXT NOT NULL, url TEXT NOT NULL,"
    "  secret TEXT NOT NULL, created BIGINT NOT NULL);"
    "CREATE INDEX webhooks_by_owner ON webhooks (owner);"
    "CREATE TABLE deliveries (id TEXT PRIMARY KEY,"
    "  webhook TEXT NOT NULL REFERENCES webhooks ON DELETE CASCADE, body TEXT NOT NULL,"
    "  attempts INTEGER NOT NULL DEFAULT 0, due BIGINT NOT NULL);"
    "CREATE INDEX deliveries_by_webhook ON deliveries (webhook, due);"
    "CREATE INDEX deliveries_by_time ON deliveries (due);";

/* Several machines. A build's slots may now be 0, which leaves them to the cluster's size, and an
 * artifact's signature may be empty until a node with the key has seen it. */
static const char SECOND[] =
    "CREATE TABLE nodes (id TEXT PRIMARY KEY, compiler TEXT NOT NULL, shared TEXT,"
    "  jobs INTEGER NOT NULL, draining INTEGER NOT NULL, alive INTEGER NOT NULL,"
    "  expires BIGINT NOT NULL);"
    "CREATE INDEX nodes_alive ON nodes (compiler) WHERE alive = 1;"
    "CREATE TABLE objects (sha256 TEXT PRIMARY KEY, generation TEXT NOT NULL,"
    "  written INTEGER NOT NULL, touched BIGINT NOT NULL) WITHOUT ROWID;"
    "ALTER TABLE builds ADD compiler TEXT;"
    "ALTER TABLE builds ADD compiler_version TEXT;"
    "CREATE INDEX builds_queued ON builds (compiler, owner, subject, quick, number)"
    "  WHERE state = 'queued';"
    "ALTER TABLE tasks ADD node TEXT;"
    "ALTER TABLE tasks ADD reports INTEGER NOT NULL DEFAULT 0;"
    "DROP INDEX tasks_ready;"
    "CREATE INDEX tasks_ready ON tasks (build, position) WHERE status = 'ready';"
    "CREATE INDEX tasks_waiting ON tasks (build) WHERE status = 'waiting';";

/* Storage that stays within quotas. Cache entries and content sets have a size, and a build has the
 * quotas that it was accepted under; the indexes tell at once whether anything names a tree. An
 * artifact has the sums of piece_sums.h, or NULL until they are first needed. A holding is
 * `used` at the time when a build or content set last took it, and 0 once a client has sent it or
 * been told of it since. */
static const char THIRD[] =
    "ALTER TABLE cache ADD subject TEXT NOT NULL DEFAULT '';"
    "ALTER TABLE cache ADD bytes BIGINT NOT NULL DEFAULT 0;"
    "UPDATE cache SET bytes = length(diagnostics) + 512"
    "  + (SELECT coalesce(sum(CASE WHEN size < 4096 THEN 4096 ELSE size END), 0)"
    "     FROM tree_files WHERE tree = cache.outputs);"
    "CREATE INDEX cache_by_party ON cache (owner, subject, bytes);"
    "CREATE INDEX cache_by_outputs ON cache (outputs);"
    "CREATE INDEX cache_by_use ON cache (used);"
    "ALTER TABLE builds ADD owner_storage BIGINT NOT NULL DEFAULT 0;"
    "ALTER TABLE builds ADD subject_storage BIGINT NOT NULL DEFAULT 0;"
    "ALTER TABLE builds ADD exempt INTEGER NOT NULL DEFAULT 0;"
    "CREATE INDEX builds_by_upload ON builds (upload) WHERE upload IS NOT NULL;"
    "CREATE INDEX builds_by_content ON builds (content) WHERE content IS NOT NULL;"
    "CREATE INDEX builds_by_shared ON builds (shared) WHERE shared IS NOT NULL;"
    "ALTER TABLE content_sets ADD bytes BIGINT NOT NULL DEFAULT 0;"
    "UPDATE content_sets SET bytes = (SELECT coalesce(sum(length(path) + 256), 0)"
    "  FROM tree_files WHERE tree = content_sets.tree);"
    "ALTER TABLE artifacts ADD piece_sums TEXT;"
    "ALTER TABLE holdings ADD used BIGINT NOT NULL DEFAULT 0;"
    "CREATE INDEX holdings_by_party ON holdings (owner, subject, size);";

static const char *const MIGRATIONS[] = {FIRST, SECOND, THIRD};

const char *schema_migration(int version)
{
    return version >= 0 && (size_t)version < COUNT_OF(MIGRATIONS) ? MIGRATIONS[version] : NULL;
}
