/* Statements in a transaction: all that the files of this folder know of the database engine.
 * They keep to the SQL that SQLite and PostgreSQL share, with the parameters $1, $2... */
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
typedef LIST(const Value *) Rows;

Rows sql_rows(Transaction *tx, const char *statement, Bindings bindings);

/* The first row; NULL if there is none. */
const Value *sql_row(Transaction *tx, const char *statement, Bindings bindings);

/* The first column of the first row; all zeros if there is none. */
Value sql_value(Transaction *tx, const char *statement, Bindings bindings);

/* The first column of every row. */
TextList sql_texts(Transaction *tx, const char *statement, Bindings bindings);

/* Returns how many rows it changed. */
int64_t sql_run(Transaction *tx, const char *statement, Bindings bindings);

/* The script that takes the schema from `version` to the next; NULL for the newest. */
const char *schema_migration(int version);
