#include "storage/remembered.h"

#include "storage/sql.h"

void remembered_put(Transaction *tx, const char *name, const char *value)
{
    if (!value)
        sql_run(tx, "DELETE FROM settings WHERE name = $1", WITH(TEXT(name)));
    else
        sql_run(tx,
                "INSERT INTO settings VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET value = $2",
                WITH(TEXT(name), TEXT(value)));
}

const char *remembered_find(Transaction *tx, const char *name)
{
    return sql_value(tx, "SELECT value FROM settings WHERE name = $1", WITH(TEXT(name))).text;
}
