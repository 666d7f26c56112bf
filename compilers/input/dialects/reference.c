#include "compilers/input/dialects/reference.h"

#include "base/text.h"
#include "compilers/input/dialects/dialect.h"
#include "compilers/input/dialects/table.h"

static const char INTRODUCTION[] =
    "# What a source may say\n\n"
    "This is the output of `kiln keys`: every key, class, texture and shader keyword that kiln\n"
    "knows, and the flags of the compilers that each [dialect](maps.md#dialects) was written for.\n"
    "`--dialect D` prints one dialect's. Each row has one of three states.\n\n"
    "| State | Meaning |\n| --- | --- |\n"
    "| The stages that read it | It is obeyed. An edit to a key runs no stage after Cleave that "
    "does not read it. |\n"
    "| No effect | It changes nothing here, for the reason given, and draws no warning. |\n"
    "| Unsupported | Other compilers do what the row says, and kiln does not. A map that uses it "
    "gets the warning `unsupported`, unless the value is the default. |\n\n"
    "A name that starts with `_`, `zhlt_` or `q3map_` and has no row gets the note "
    "`unknown_name`.\n"
    "Any other key is for the game, and is stored as it is.\n\n"
    "- Names in one row mean the same, or are alike. If an entity has several, the first counts.\n"
    "- `…` stands for any text. `(_)` is an underscore that may be left out, except on groups and "
    "models.\n"
    "- *Groups* are the classes whose brushes join the world, *models* are other entities with\n"
    "  brushes, and *points* are entities with none.\n"
    "- An *override* is on above 0 and off below 0, and 0 leaves the default. A *switch* is on or "
    "off\n"
    "  by 1 or 0. A *colour* runs from 0 to 1, or from 0 to 255 if a channel is over 1.\n"
    "- An empty or unreadable number counts as absent. An unreadable one draws the warning\n"
    "  `skipped_text`.\n"
    "- The rows of shaders hold for any source that is built for Quake 3's engines.\n"
    "- Flags are given with [`--tool-flags` or `kiln as`](targets.md#other-compilers-flags).\n\n"
    "`kiln keys --json` gives an object with a member for each dialect. Each of those has the "
    "arrays\n"
    "`keys`, `classes`, `textures`, `keywords`, `surfaceparms` and `flags`. A row has `name`, "
    "`aliases`,\n"
    "`state` (`obeyed`, `no_effect` or `unsupported`), `stages` and `text`. Where they apply, it "
    "also has\n"
    "`on`, `type`, `bit`, `default`, `default_follows`, `underscore_optional`, `when`, and "
    "`targets` with\n"
    "`elsewhere`, which is its state in the other targets. There, `...` stands for any text.\n";

static const struct {
    const char *member, *heading, *on;
} KINDS[ROW_KIND_COUNT] = {
    [ROW_KEY] = {"keys", "Keys", "On"},
    [ROW_CLASS] = {"classes", "Classes"},
    [ROW_TEXTURE] = {"textures", "Textures"},
    [ROW_KEYWORD] = {"keywords", "Shader keywords", "In"},
    [ROW_SURFACEPARM] = {"surfaceparms", "Surfaceparms"},
    [ROW_FLAG] = {"flags", "Flags", "Of"},
};

static const char *const TYPES[] = {
    [TYPE_NONE] = "",
    [TYPE_NUMBER] = "number",
    [TYPE_LONE_NUMBER] = "number",
    [TYPE_INTEGER] = "integer",
    [TYPE_BIT] = "bit",
    [TYPE_SWITCH] = "switch",
    [TYPE_PRESENCE] = "switch",
    [TYPE_OVERRIDE] = "override",
    [TYPE_VECTOR] = "vector",
    [TYPE_SCALE] = "number or vector",
    [TYPE_COLOUR] = "colour",
    [TYPE_NUMBERS] = "numbers",
    [TYPE_TEXT] = "text",
    [TYPE_TEXTURE] = "texture",
    [TYPE_FILE] = "file",
};

static const struct {
    const char *word, *label;
} STATES[] = {
    [SUPPORT_OBEYED] = {"obeyed"},
    [SUPPORT_NO_EFFECT] = {"no_effect", "No effect"},
    [SUPPORT_MISSING] = {"unsupported", "Unsupported"},
};

static const struct {
    unsigned bit;
    const char *word, *label;
} STAGES[] = {
    {READ_BY_CLEAVE, "cleave", "Cleave"},
    {READ_BY_UMBRA, "umbra", "Umbra"},
    {READ_BY_RESONANCE, "resonance", "Resonance"},
    {READ_BY_RADIANCE, "radiance", "Radiance"},
};

/* The names of the targets in which the row has its own state. */
static TextList targets_of(Arena *arena, const Row *row)
{
    TextList names = {0};
    for (Target target = 0; option_named("target")->choices[target]; target++)
        if (row->needs->is_in(target_rules(target)))
            LIST_PUSH(arena, &names, target_rules(target)->name);
    return names;
}

static bool is_dialect(Dialect dialect)
{
    return option_named("dialect")->choices[dialect] != NULL;
}

static void write_names(Buffer *out, const char *names, bool are_holders)
{
    const char *comma = "";
    for (RowName name; row_next_name(&names, &name); comma = ", ") {
        const char *text = arena_text(out->arena, name.text, name.length),
                   *dots = strstr(text, "...");
        if (are_holders && text_equal(text, "..."))
            buffer_printf(out, "%sany", comma);
        else if (are_holders && names_fit_exactly("groups models points shaders stages", text))
            buffer_printf(out, "%s%s", comma, text);
        else
            buffer_printf(out, "%s`%s%.*s%s%s`", comma, name.has_optional_underscore ? "(_)" : "",
                          (int)(dots ? (size_t)(dots - text) : name.length), text, dots ? "…" : "",
                          dots ? dots + 3 : "");
    }
}

static void write_value(Buffer *out, const Row *row)
{
    buffer_text(out, TYPES[row->type]);
    for (uint32_t rest = row->bit; rest; rest &= rest - 1)
        buffer_printf(out, "%s%u", rest == row->bit ? " " : ", ", rest & -rest);
    if (!row->bit && (row->usual || row->follows))
        buffer_printf(out, " (%s)", row->usual ? row->usual : row->follows);
}

static void write_state(Buffer *out, const Row *row)
{
    const char *comma = "";
    for (size_t i = 0; i < COUNT_OF(STAGES); i++) {
        if (row->stages & STAGES[i].bit) {
            buffer_printf(out, "%s%s", comma, STAGES[i].label);
            comma = ", ";
        }
    }
    if (row->support != SUPPORT_OBEYED)
        buffer_text(out, STATES[row->support].label);
    if (row->when)
        buffer_printf(out, " %s", row->when->text);
    if (!row->needs)
        return;
    TextList targets = targets_of(out->arena, row);
    for (size_t i = 0; i < targets.count; i++)
        buffer_printf(out, "%s`%s`", i ? ", " : ", for ", targets.items[i]);
    if (row->elsewhere == SUPPORT_MISSING)
        buffer_text(out, "; else unsupported");
}

static void write_row(Buffer *out, const Row *row)
{
    buffer_text(out, "| ");
    write_names(out, row->names, false);
    if (KINDS[row->kind].on) {
        buffer_text(out, " | ");
        write_names(out, row->on, true);
        buffer_text(out, " | ");
        write_value(out, row);
    }
    buffer_text(out, " | ");
    write_state(out, row);
    buffer_printf(out, " | %s |\n", row->text);
}

/* The dialect's rows, of those that all dialects share or of the rest. */
static void write_section(Buffer *out, Dialect dialect, bool are_shared)
{
    if (are_shared)
        buffer_text(out, "\n## Every dialect\n");
    else
        buffer_printf(out, "\n## The %s dialect\n", dialect_name(dialect));
    for (RowKind kind = 0; kind < ROW_KIND_COUNT; kind++) {
        RowList rows = table_rows(out->arena, kind, dialect);
        size_t written = 0;
        for (size_t i = 0; i < rows.count; i++) {
            if ((rows.items[i]->dialects == IN_ALL) != are_shared)
                continue;
            if (!written++) {
                const char *on = KINDS[kind].on;
                buffer_printf(out,
                              "\n### %s\n\n| Name |%s State | Meaning |\n| --- |%s --- | --- |\n",
                              KINDS[kind].heading,
                              on ? arena_printf(out->arena, " %s | Value (default) |", on) : "",
                              on ? " --- | --- |" : "");
            }
            write_row(out, rows.items[i]);
        }
    }
}

Bytes reference_page(Arena *arena, Dialect dialect)
{
    Buffer out = {.arena = arena};
    buffer_text(&out, INTRODUCTION);
    write_section(&out, dialect, true);
    for (Dialect each = DIALECT_AUTO + 1; is_dialect(each); each++)
        if (dialect == DIALECT_AUTO || dialect == each)
            write_section(&out, each, false);
    return buffer_bytes(&out);
}

static json_t *array_of_names(Arena *arena, const char *names)
{
    json_t *array = json_array();
    for (RowName name; row_next_name(&names, &name);)
        json_array_append_new(array, json_string(row_name_text(arena, name)));
    return array;
}

static json_t *document_of_row(Arena *arena, const Row *row)
{
    const char *aliases = row->names;
    RowName name;
    row_next_name(&aliases, &name);
    json_t *stages = json_array(), *targets = row->needs ? json_array() : NULL;
    for (size_t i = 0; i < COUNT_OF(STAGES); i++)
        if (row->stages & STAGES[i].bit)
            json_array_append_new(stages, json_string(STAGES[i].word));
    TextList names = row->needs ? targets_of(arena, row) : (TextList){0};
    for (size_t i = 0; i < names.count; i++)
        json_array_append_new(targets, json_string(names.items[i]));
    return json_pack("{ss so so* so* ss* so* ss* ss* ss so ss* so* ss* ss}", "name",
                     row_name_text(arena, name), "aliases", array_of_names(arena, aliases),
                     "underscore_optional", name.has_optional_underscore ? json_true() : NULL, "on",
                     row->on ? array_of_names(arena, row->on) : NULL, "type",
                     row->type == TYPE_NONE ? NULL : TYPES[row->type], "bit",
                     row->bit ? json_integer(row->bit) : NULL, "default", row->usual,
                     "default_follows", row->follows, "state", STATES[row->support].word, "stages",
                     stages, "when", row->when ? row->when->text : NULL, "targets", targets,
                     "elsewhere", row->needs ? STATES[row->elsewhere].word : NULL, "text",
                     row->text);
}

static json_t *document_of_dialect(Arena *arena, Dialect dialect)
{
    json_t *document = json_object();
    for (RowKind kind = 0; kind < ROW_KIND_COUNT; kind++) {
        RowList rows = table_rows(arena, kind, dialect);
        json_t *array = json_array();
        for (size_t i = 0; i < rows.count; i++)
            json_array_append_new(array, document_of_row(arena, rows.items[i]));
        json_object_set_new(document, KINDS[kind].member, array);
    }
    return document;
}

json_t *reference_document(Arena *arena, Dialect dialect)
{
    json_t *document = json_object();
    for (Dialect each = DIALECT_AUTO + 1; is_dialect(each); each++)
        if (dialect == DIALECT_AUTO || dialect == each)
            json_object_set_new(document, dialect_name(each), document_of_dialect(arena, each));
    return document;
}
