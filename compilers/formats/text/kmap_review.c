/* What a .kmap says that the reader passes over. Kerosene's own compilers pass over the same in
 * silence, so the level is as theirs would be, and this only tells. */
#include "base/text.h"
#include "compilers/formats/text/kmap_reader.h"

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})
#define PAINT_KEYS \
    "id", "material", "uaxis", "vaxis", "rotation", "lightmapscale", "smoothing_groups", \
        "walkmap", "_flags", "_contents"

typedef struct {
    const char *name;
    const char *const *keys;     /* NULL for any */
    const char *const *repeated; /* the blocks that it may hold many of */
    const char *const *single;
} Grammar;

static const char *const NONE[] = {NULL};

static const Grammar GRAMMAR[] = {
    {"side", WORDS("plane", PAINT_KEYS), NONE, NONE},
    {"solid", WORDS("id", "detail", "section"), WORDS("side"), WORDS("editor")},
    {"editor", WORDS("visgroupid", "groupid", "color", "visible", "comments"), NONE, NONE},
    {"face", WORDS("v", PAINT_KEYS), NONE, NONE},
    {"mesh", WORDS("id", "section"), WORDS("face"), WORDS("vertices", "editor")},
    {"vertices", WORDS("v"), NONE, NONE},
    {"entity", NULL, WORDS("solid", "mesh"), WORDS("connections", "editor")},
    {"world", NULL, WORDS("solid", "mesh"), WORDS("editor")},
    {"connections", NULL, NONE, NONE},
    {"visgroups", NONE, WORDS("visgroup"), NONE},
    {"visgroup", WORDS("id", "name", "color", "visible", "stream"), WORDS("visgroup"), NONE},
    {"group", NULL, NONE, WORDS("editor")},
    {"cordon", WORDS("mins", "maxs", "active"), NONE, NONE},
    {"versioninfo", NULL, NONE, NONE},
    {"", NONE, WORDS("entity", "group", "cordon"), WORDS("world", "visgroups", "versioninfo")},
};

static const Grammar *grammar_of(const char *name, bool (*equal)(const char *, const char *))
{
    for (size_t i = 0; i < COUNT_OF(GRAMMAR); i++)
        if (equal(GRAMMAR[i].name, name))
            return &GRAMMAR[i];
    return NULL;
}

/* The word's place in the list, or -1. */
static int place_in(const char *const *words, const char *word)
{
    for (int i = 0; words[i]; i++)
        if (words[i][0] == word[0] && text_equal(words[i], word))
            return i;
    return -1;
}

static const char *in_any_case(const char *const *words, const char *word)
{
    while (*words && !text_equal_any_case(*words, word))
        words++;
    return *words;
}

static Where at(const KmapReader *reader, uint32_t offset)
{
    return (Where){{reader->file, offset, NO_ID, NO_ID}};
}

/* What the value must be, if it is not; or NULL. The reader itself refuses other bad values. */
static const char *unmet_form(Arena *arena, const Pair *pair)
{
    const char *key = pair->key, *value = pair->value;
    double numbers[3];
    if (text_equal(key, "walkmap")) {
        for (WalkRule rule = 0; rule <= WALK_ALWAYS; rule++)
            if (text_equal_any_case(text_trimmed(arena, value), walk_rule_name(rule)))
                return NULL;
        return *value ? "allow, deny, avoid or always" : NULL;
    }
    if (text_equal_any_case(key, "detail"))
        return place_in(WORDS("1", "true", "yes"), value) < 0 && switch_of(value, true)
                   ? "exactly 1, true or yes"
                   : NULL;
    if (text_equal(key, "stream") || text_equal(key, "active"))
        return switch_of(value, true) != switch_of(value, false) ? "1 or 0" : NULL;
    if (text_equal(key, "mins") || text_equal(key, "maxs"))
        return text_numbers(value, numbers, 3) != 3 ? "three numbers" : NULL;
    return NULL;
}

static bool has_visgroup(const IndexTable *visgroups, const char *id)
{
    double number;
    return text_numbers(id, &number, 1) == 1
           && index_table_get(visgroups, (uint64_t)clamp(number, 0, UINT32_MAX), &(uint32_t){0});
}

static void review_pairs(KmapReader *reader, const Block *block, const Grammar *grammar)
{
    uint32_t met = 0;
    for (size_t i = 0; grammar->keys && i < block->pairs.count; i++) {
        const Pair *pair = &block->pairs.items[i];
        int place = place_in(grammar->keys, pair->key);
        const char *key = place < 0 ? in_any_case(grammar->keys, pair->key) : pair->key;
        if (place < 0 && key && place_in(WORDS("detail", "section"), key) >= 0)
            place = place_in(grammar->keys, key);
        const char *form =
            place >= 0 && strchr("wdDsam", key[0]) ? unmet_form(reader->map->arena, pair) : NULL;
        Where where = at(reader, pair->offset);
        if (!key)
            findings_add(
                reader->findings, TOPIC_UNKNOWN_NAME,
                (Where){where.place, .hint = "Unless it is your editor's, check its spelling."},
                "the key \"%.60s\" means nothing here, and is skipped", pair->key);
        else if (place < 0)
            findings_add(reader->findings, TOPIC_SKIPPED_TEXT, where,
                         "the key \"%s\" is skipped, since it must be written \"%s\"", pair->key,
                         key);
        else if (met >> place & 1 && !text_equal(block->name, "vertices")
                 && !text_equal(key, "visgroupid"))
            findings_add(reader->findings, TOPIC_SKIPPED_TEXT, where,
                         "this %s has a \"%s\" already, so this one is skipped", block->name, key);
        else if (text_equal(key, "visgroupid") && !has_visgroup(&reader->visgroups, pair->value))
            findings_add(reader->findings, TOPIC_SKIPPED_TEXT, where,
                         "no visgroup has the id \"%.40s\"", pair->value);
        else if (form)
            findings_add(reader->findings, TOPIC_SKIPPED_TEXT, where,
                         "\"%s\" must be %s, so \"%.40s\" is skipped", key, form, pair->value);
        met |= place < 0 ? 0 : 1U << place;
    }
}

static bool holds_part_of_map(const Block *block)
{
    return pairs_get(&block->pairs, "classname") || pairs_get(&block->pairs, "plane")
           || block_child(block, "side") || block_child(block, "solid")
           || block_child(block, "entity") || block_child(block, "face");
}

static void tell_stray_block(KmapReader *reader, const Block *block)
{
    const Grammar *known = grammar_of(block->name, text_equal_any_case);
    Where where = at(reader, block->offset);
    if (known && *known->name && !text_equal(known->name, block->name))
        findings_add(reader->findings, TOPIC_SKIPPED_TEXT, where,
                     "the block \"%s\" is skipped, since it must be written \"%s\"", block->name,
                     known->name);
    else if (known || holds_part_of_map(block))
        findings_add(reader->findings, TOPIC_SKIPPED_TEXT, where,
                     "no \"%.60s\" block belongs here, so it is skipped with all that it holds",
                     block->name);
    else
        findings_add(
            reader->findings, TOPIC_UNKNOWN_NAME,
            (Where){where.place, .hint = "Unless it is your editor's, check its spelling."},
            "the block \"%.60s\" means nothing here, and is skipped", block->name);
}

static void review_block(KmapReader *reader, const Block *block)
{
    const Grammar *grammar = grammar_of(block->name, text_equal);
    review_pairs(reader, block, grammar);
    if (text_equal(block->name, "cordon")
        && !(kmap_pair(block, "mins") && kmap_pair(block, "maxs")))
        findings_add(reader->findings, TOPIC_SKIPPED_TEXT, at(reader, block->offset),
                     "this cordon lacks \"mins\" or \"maxs\", and is skipped");
    uint32_t met = 0;
    for (const Block *child = block->first_child; child; child = child->next) {
        int place = place_in(grammar->single, child->name);
        if (place < 0 && place_in(grammar->repeated, child->name) < 0)
            tell_stray_block(reader, child);
        else if (place >= 0 && met >> place & 1)
            findings_add(reader->findings, TOPIC_SKIPPED_TEXT, at(reader, child->offset),
                         "only the first \"%s\" block counts, so this one is skipped", child->name);
        else
            review_block(reader, child);
        met |= place < 0 ? 0 : 1U << place;
    }
}

void kmap_review(KmapReader *reader, const Block *root)
{
    if (!reader->is_vmf)
        review_block(reader, root);
    if (root->open_comment)
        findings_add(reader->findings, TOPIC_SKIPPED_TEXT, at(reader, root->open_comment),
                     "this is not closed where it should be, so the lines after it are skipped as "
                     "a comment");
}
