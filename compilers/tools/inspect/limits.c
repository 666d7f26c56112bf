#include "compilers/tools/inspect/limits.h"

enum { BAR_COLUMNS = 20 };

json_t *limits_document(Arena *arena, const Compiled *compiled)
{
    LimitList limits = level_file_limits(arena, &compiled->file, &compiled->level);
    json_t *rows = json_array();
    for (size_t i = 0; i < limits.count; i++) {
        const Limit *limit = &limits.items[i];
        char *name = arena_printf(arena, "%s", limit->name);
        for (char *space; (space = strchr(name, ' '));)
            *space = '_';
        json_array_append_new(
            rows, json_pack("{ss so so so?}", "name", name, "used", json_of_count(limit->used),
                            "most", json_of_count(limit->most), "original",
                            limit->original ? json_of_count(limit->original) : NULL));
    }
    return rows;
}

/* Nothing where the only limit is the width of a field. */
static json_t *bar_of(double used, double most)
{
    if (most == 0 || most >= INT32_MAX)
        return json_null();
    char bar[BAR_COLUMNS + 1] = "";
    for (int i = 0; i < BAR_COLUMNS; i++)
        bar[i] = i + 0.5 < used / most * BAR_COLUMNS ? '#' : '.';
    return json_sprintf("%s %3.0f%%%s", bar, floor(100 * used / most), used > most ? " OVER" : "");
}

json_t *limits_chart(json_t *document)
{
    json_t *chart = json_array();
    for (size_t i = 0; i < json_array_size(document); i++) {
        json_t *row = json_array_get(document, i), *used = json_object_get(row, "used");
        json_t *most = json_object_get(row, "most"), *original = json_object_get(row, "original");
        json_array_append_new(
            chart, json_pack("{sO sO sO? so sO so}", "name", json_object_get(row, "name"), "used",
                             used, "most", json_integer_value(most) < INT32_MAX ? most : NULL,
                             "share", bar_of(json_number_value(used), json_number_value(most)),
                             "original", original, "share of original",
                             bar_of(json_number_value(used), json_number_value(original))));
    }
    json_decref(document);
    return chart;
}
