/* Statements in a transaction: all that the files of this folder know of the database engine.
 * They keep to the SQL that SQLite and PostgreSQL share, with the parameters $1, $2... and these
 * phrases, which each engine spells in its own way:
 *
 *     {NOW}    the database's clock, in milliseconds since 1970
 *     {LOCK}   ends a SELECT: no other writer changes its rows until we commit
 *     {SKIP}   the same, but passes over rows that another holds
 *     {KEEP}   ends a SELECT: no other writer deletes its rows until we commit
 *     {DEFER}  a statement: references are checked only at the commit
 *
 * In a writing transaction, each statement sees what others had committed when it began. */
#pragma once
#include "storage/catalog.h"

typedef struct {
    const char *text; /* NULL for SQL's NULL, and for an integer */
    int64_t integer;
    bool is_integer;
} Value;

typedef struct {
    const Value *items;
    size_t count;
} Bindings;

#define TEXT(value) ((Value){.text = (value)})
#define INTEGER(value) ((Value){.integer = (int64_t)(value), .is_integer = true})
#define WITH(...) ((Bindings){(Value[]){__VA_ARGS__}, COUNT_OF(((Value[]){__VA_ARGS__}))})
#define WITH_NOTHING ((Bindings){0})

/* Each row is an array of its columns. */
typedef struct {
    const Value **items;
    size_t count, capacity;
    size_t width;    /* of a row */
    int64_t changed; /* by an INSERT, UPDATE or DELETE */
} Rows;

Rows sql_rows(Transaction *tx, const char *statement, Bindings bindings);

/* The first row; NULL if there is none. */
const Value *sql_row(Transaction *tx, const char *statement, Bindings bindings);

/* The first column of the first row; all zeros if there is none. */
Value sql_value(Transaction *tx, const char *statement, Bindings bindings);

/* The first column of every row. */
TextList sql_texts(Transaction *tx, const char *statement, Bindings bindings);

/* Returns how many rows it changed. */
int64_t sql_count(Transaction *tx, const char *statement, Bindings bindings);

/* Cheaper than the others over a network, since nothing waits for its answer. */
void sql_run(Transaction *tx, const char *statement, Bindings bindings);

/* Runs statements that are parted by semicolons. */
void sql_script(Transaction *tx, const char *script);

bool sql_writes(const Transaction *tx);

/* The script that takes the schema from `version` to the next; NULL for the newest. */
const char *schema_migration(int version);
