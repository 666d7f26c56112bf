/* The artifacts of builds.h. */
#include "storage/builds.h"
#include "storage/objects.h"
#include "storage/sql.h"

void artifacts_insert(Transaction *tx, const char *build, const Artifact *artifact)
{
    objects_require(tx, &artifact->blob.hash);
    sql_run(tx,
            "INSERT INTO artifacts (build, name, sha256, size, signature, seq, piece_sums)"
            " SELECT id, $2, $3, $4, coalesce($5, ''), last_seq, $6 FROM builds WHERE id = $1",
            WITH(TEXT(build), TEXT(artifact->name), TEXT(artifact->blob.hash.hex),
                 INTEGER(artifact->blob.size), TEXT(artifact->signature),
                 TEXT(artifact->piece_sums)));
}

void artifacts_sign(Transaction *tx, const char *build, const Artifact *artifact)
{
    sql_run(tx,
            "UPDATE artifacts SET signature = $3 WHERE build = $1 AND name = $2 AND signature = ''",
            WITH(TEXT(build), TEXT(artifact->name), TEXT(artifact->signature)));
}

void artifacts_keep_sums(Transaction *tx, const char *build, const Artifact *artifact)
{
    sql_run(tx, "UPDATE artifacts SET piece_sums = $3 WHERE build = $1 AND name = $2",
            WITH(TEXT(build), TEXT(artifact->name), TEXT(artifact->piece_sums)));
}

#define SELECT_ARTIFACTS(sums) \
    "SELECT name, sha256, size, nullif(signature, ''), " sums " FROM artifacts WHERE build = $1"

static Artifact artifact_of(const Value *row)
{
    Artifact artifact = {row[0].text, {.size = (uint64_t)row[2].integer}, row[3].text, row[4].text};
    hash_parse(row[1].text, &artifact.blob.hash);
    return artifact;
}

bool artifacts_find(Transaction *tx, const char *build, const char *name, Artifact *out)
{
    const Value *row =
        sql_row(tx, SELECT_ARTIFACTS("piece_sums") " AND name = $2", WITH(TEXT(build), TEXT(name)));
    if (row)
        *out = artifact_of(row);
    return row;
}

bool artifacts_find_blob(Transaction *tx, Party party, Blob *blob)
{
    Value size =
        sql_value(tx,
                  "SELECT a.size FROM artifacts a JOIN builds b ON b.id = a.build"
                  " WHERE a.sha256 = $3 AND b.owner = $1 AND $2 IN ('', b.subject) LIMIT 1",
                  WITH(TEXT(party.owner), TEXT(party.subject), TEXT(blob->hash.hex)));
    blob->size = (uint64_t)size.integer;
    return size.is_integer;
}

ArtifactList artifacts_list(Transaction *tx, const char *build)
{
    Rows rows = sql_rows(tx, SELECT_ARTIFACTS("NULL") " ORDER BY seq", WITH(TEXT(build)));
    ArtifactList artifacts = {0};
    for (size_t i = 0; i < rows.count; i++)
        LIST_PUSH(catalog_arena(tx), &artifacts, artifact_of(rows.items[i]));
    return artifacts;
}
