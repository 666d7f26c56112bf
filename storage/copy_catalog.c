/* Copies a catalog row by row, so that it may go from one engine to the other. */
#include "base/text.h"
#include "storage/copy.h"
#include "storage/engine.h"

typedef struct {
    const char *name;
    const char *key[3]; /* unique, and indexed */
} Table;

static const Table TABLES[] = {{"trees", {"hash"}},
                               {"tree_files", {"tree", "path"}},
                               {"holdings", {"owner", "sha256", "subject"}},
                               {"content_sets", {"owner", "name"}},
                               {"cache", {"owner", "key"}},
                               {"settings", {"name"}},
                               {"builds", {"number"}},
                               {"labels", {"build", "label"}},
                               {"events", {"build", "seq"}},
                               {"artifacts", {"build", "name"}},
                               {"tasks", {"build", "position"}},
                               {"task_needs", {"build", "position", "needs"}},
                               {"turns", {"owner", "subject"}},
                               {"tokens", {"id"}},
                               {"public_keys", {"id"}},
                               {"usage", {"owner", "time", "subject"}},
                               {"webhooks", {"id"}},
                               {"deliveries", {"id"}}};

static const char *placeholders(Arena *arena, size_t count)
{
    Buffer text = {.arena = arena};
    for (size_t i = 1; i <= count; i++)
        buffer_printf(&text, i > 1 ? ", $%zu" : "$%zu", i);
    return buffer_string(&text);
}

static size_t key_width(const Table *table)
{
    size_t width = 0;
    while (width < COUNT_OF(table->key) && table->key[width])
        width++;
    return width;
}

/* The rows after the key `last`, or from the start. Each begins with its key once more. */
static Rows next_page(Transaction *from, const Table *table, const Value *last)
{
    Arena *arena = from->arena;
    size_t width = key_width(table);
    const char *key = table->key[0];
    for (size_t i = 1; i < width; i++)
        key = arena_printf(arena, "%s, %s", key, table->key[i]);
    const char *after =
        last ? arena_printf(arena, "WHERE (%s) > (%s)", key, placeholders(arena, width)) : "";
    const char *statement =
        arena_printf(arena, "SELECT %s, t.* FROM %s t %s ORDER BY %.*s LIMIT 500", key, table->name,
                     after, (int)(3 * width - 2), "1, 2, 3");
    return sql_rows(from, statement, (Bindings){last, last ? width : 0});
}

/* Pages take turns in two arenas, since each needs the key that ended the one before. */
static int64_t copy_table(Transaction *from, Transaction *to, const Table *table)
{
    Arena pages[2] = {0}, *from_arena = from->arena, *to_arena = to->arena;
    size_t width = key_width(table);
    int64_t count = 0;
    const Value *last = NULL;
    for (size_t page = 0; !to->error.kind && (!page || last); page++) {
        from->arena = to->arena = &pages[page % 2];
        arena_rewind(from->arena, (ArenaMark){0});
        Rows rows = next_page(from, table, last);
        last = rows.count ? rows.items[rows.count - 1] : NULL;
        const char *insert =
            arena_printf(to->arena, "INSERT INTO %s VALUES (%s) ON CONFLICT DO NOTHING",
                         table->name, placeholders(to->arena, last ? rows.width - width : 0));
        for (size_t i = 0; i < rows.count; i++, count++)
            sql_run(to, insert, (Bindings){rows.items[i] + width, rows.width - width});
    }
    from->arena = from_arena;
    to->arena = to_arena;
    arena_destroy(&pages[0]);
    arena_destroy(&pages[1]);
    return count;
}

int64_t copy_catalog(Transaction *from, Transaction *to)
{
    catalog_be_patient(from);
    catalog_be_patient(to);
    int64_t builds = 0;
    for (const Table *table = TABLES; table < TABLES + COUNT_OF(TABLES); table++) {
        if (text_equal(table->name, "tokens")) /* one may come before its parent */
            sql_run(to, "{DEFER}", WITH_NOTHING);
        int64_t rows = copy_table(from, to, table);
        builds += text_equal(table->name, "builds") ? rows : 0;
    }
    catalog_fail(to, &from->error);
    catalog_fail(from, &to->error);
    return builds;
}

static bool back_up_by_rows(Catalog *catalog, const char *path, Error *err)
{
    Catalog *copy;
    if (!catalog_open(path, &copy, err))
        return false;
    Arena arena = {0};
    Transaction *from = catalog_begin(catalog, CATALOG_READ, &arena);
    Transaction *to = catalog_begin(copy, CATALOG_DURABLE, &arena);
    copy_catalog(from, to);
    bool read = catalog_commit(from, err), written = catalog_commit(to, err);
    catalog_close(copy);
    arena_destroy(&arena);
    return read && written;
}

bool catalog_backup(Catalog *catalog, const char *path, Error *err)
{
    return (catalog->engine->backup ? catalog->engine->backup : back_up_by_rows)(catalog, path,
                                                                                 err);
}
