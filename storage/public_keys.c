#include "storage/public_keys.h"

#include "storage/sql.h"

void public_keys_add(Transaction *tx, const PublicKey *key)
{
    sql_run(tx, "INSERT INTO public_keys VALUES ($1, $2, $3) ON CONFLICT DO NOTHING",
            WITH(TEXT(key->id), TEXT(key->public_key), INTEGER(key->created_ms)));
}

PublicKeyList public_keys_list(Transaction *tx)
{
    Rows rows = sql_rows(
        tx, "SELECT id, public_key, created FROM public_keys ORDER BY created DESC", WITH_NOTHING);
    PublicKeyList keys = {0};
    for (size_t i = 0; i < rows.count; i++) {
        const Value *row = rows.items[i];
        LIST_PUSH(catalog_arena(tx), &keys, (PublicKey){row[0].text, row[1].text, row[2].integer});
    }
    return keys;
}
