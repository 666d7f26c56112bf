#include "compilers/input/source/review.h"

#include "base/text.h"
#include "compilers/input/content/shader_material.h"
#include "compilers/input/content/shaders.h"
#include "compilers/input/dialects/dialect.h"
#include "compilers/input/dialects/keys.h"
#include "compilers/input/dialects/keywords.h"
#include "compilers/input/dialects/rules.h"

/* What the review keeps of one of the map's textures. */
typedef struct {
    bool is_met;
    RowList watched; /* its unsupported rows whose conditions depend on the brush */
} TextureState;

/* What the table says of one key on one class, or of one class. */
typedef struct {
    RowList missing;          /* its unsupported rows */
    const Row *in_other_case; /* an obeyed row that the name fits only if case is ignored */
    const Row *obeyed;        /* the row by which its value is read, if that is as numbers */
    const Row *elsewhere;     /* a row that it has for other entities */
    bool is_known, is_built;
} Verdict;

typedef struct {
    Source *source;
    const TargetRules *target;
    Arena *arena;
    RowIndex keys, classes, textures;
    RowIndex any_keys;          /* of all dialects; made for the first note */
    ShaderTables shader_tables; /* made for the first shader */
    TextureState *of_texture;
    LIST(Verdict) verdicts;
    IndexTable verdict_of_name; /* by key_holder_hash */
    IndexTable told;
    unsigned scans; /* of the whole map, by conditions */
    Use use;
    const SourceText *script; /* of the shader that is being visited */
} Review;

/* Each thing is told once, so that a common one cannot crowd out the rest. */
static uint64_t told_key(const void *subject, const char *name)
{
    return index_key(index_key(1, (uintptr_t)subject), text_hash_any_case(name));
}

static bool was_told(const Review *review, uint64_t key)
{
    uint32_t unused;
    return index_table_get(&review->told, key, &unused);
}

static bool is_news(Review *review, uint64_t key)
{
    if (was_told(review, key))
        return false;
    index_table_add(&review->told, key, 0);
    return true;
}

/* A row's texts mark names for the reference, and a diagnostic is plain text. */
static const char *plain(Arena *arena, const char *text)
{
    Buffer out = {.arena = arena};
    for (; *text; text++)
        if (*text != '`')
            buffer_u8(&out, (uint8_t)*text);
    return buffer_string(&out);
}

static void tell_unsupported(Review *review, const Row *row, const char *name, Where where)
{
    Arena *arena = review->arena;
    const char *narrowed = "";
    if (row->when)
        narrowed = arena_printf(arena, " %s", plain(arena, row->when->text));
    else if (row->support != SUPPORT_MISSING)
        narrowed = arena_printf(arena, " for the target %s", review->target->name);
    else if (row->type == TYPE_BIT)
        narrowed = arena_printf(arena, " with the bit %u", row->bit & -row->bit);
    where.hint = arena_printf(
        arena, "%s%s",
        row->is_approximate ? "" : "The level is built without it. What it should mean: ",
        plain(arena, row->text));
    findings_add(&review->source->findings, TOPIC_UNSUPPORTED, where,
                 "kiln %s the %s %.60s%s, here or wherever else it stands",
                 row->is_approximate ? "only approximates" : "does not support",
                 row_kind_name(row->kind), name, narrowed);
}

static bool is_missing(const Review *review, const Row *row)
{
    return row_support(row, review->target) == SUPPORT_MISSING;
}

/* A source can repeat a name without end, and must not make the review slow that way. */
static bool meets_condition(Review *review, const Row *row)
{
    enum { MOST_SCANS = 256, FEW_KEYS = 64 };
    if (!row->when || (row->when->scans_map && ++review->scans > MOST_SCANS))
        return true;
    const MapEntity *entity = review->use.entity;
    if (row->kind == ROW_KEY && entity->keys.pairs.count > FEW_KEYS
        && !is_news(review, index_key(told_key(row, ""), (uintptr_t)entity)))
        return false;
    ArenaMark mark = arena_mark(review->arena);
    review->use.scratch = review->arena;
    bool holds = row->when->holds(&review->use);
    arena_rewind(review->arena, mark);
    return holds;
}

/* Tells of the row if it is unsupported, and `review->use` is a use that asks for it. */
static void check_row(Review *review, const Row *row, const char *name, Where where)
{
    if (!is_missing(review, row) || !row_is_asked_for(row, review->use.value))
        return;
    /* A row of keys may stand for several, and one of textures for any number of like ones. */
    uint64_t key = told_key(row, row->kind == ROW_TEXTURE ? "" : name);
    if (!was_told(review, key) && meets_condition(review, row) && is_news(review, key))
        tell_unsupported(review, row, name, where);
}

/* For the kinds of row of which only the first without a condition counts. */
static void check_matches(Review *review, const RowMatches *matches, const char *name, Where where)
{
    const Row *main = row_matches_main(matches);
    for (size_t i = 0; i < matches->count; i++)
        if (matches->items[i] == main || matches->items[i]->when)
            check_row(review, matches->items[i], name, where);
}

static void note_unknown(Review *review, const RowIndex *index, RowKind kind, const char *name,
                         Where where)
{
    Findings *findings = &review->source->findings;
    if (!is_news(review, told_key(index, name)))
        return;
    const char *nearest = findings_are_full(findings, TOPIC_UNKNOWN_NAME)
                              ? NULL
                              : row_index_nearest(review->arena, index, name);
    findings_add(findings, TOPIC_UNKNOWN_NAME, where, "kiln knows no %s %.60s%s%s",
                 row_kind_name(kind), name, nearest ? "; the nearest is " : "",
                 nearest ? nearest : "");
}

static bool looks_like_a_compilers(const char *name)
{
    return name[0] == '_' || text_starts_any_case(name, "zhlt_")
           || text_starts_any_case(name, "q3map_");
}

/* The first dialect that has the key for such an entity, or DIALECT_AUTO. */
static Dialect dialect_with_key(Review *review, const char *name, KeyHolder holder)
{
    if (!review->any_keys.rows.count)
        review->any_keys = row_index_of(review->arena, ROW_KEY, DIALECT_AUTO);
    RowMatches matches;
    row_index_find(&review->any_keys, name, &matches);
    for (size_t i = 0; i < matches.count; i++) {
        const Row *row = matches.items[i];
        if (row_applies_to(row, holder) && !row_is_in(row, review->use.map->dialect))
            return (Dialect)__builtin_ctz(row->dialects);
    }
    return DIALECT_AUTO;
}

/* `elsewhere` is its row for other entities, or NULL. */
static void note_key(Review *review, const Pair *pair, KeyHolder holder, const Row *elsewhere,
                     Where where)
{
    Findings *findings = &review->source->findings;
    uint64_t key = told_key(&review->keys, pair->key);
    if (was_told(review, key))
        return;
    Dialect other = dialect_with_key(review, pair->key, holder);
    if (other == DIALECT_AUTO && !elsewhere) {
        note_unknown(review, &review->keys, ROW_KEY, pair->key, where);
        return;
    }
    index_table_add(&review->told, key, 0);
    if (other != DIALECT_AUTO) {
        where.hint = "If the map is written for that game, say so with --dialect.";
        findings_add(findings, TOPIC_UNKNOWN_NAME, where,
                     "the key %.60s means nothing here in the %s dialect, but does in %s",
                     pair->key, dialect_name(review->use.map->dialect), dialect_name(other));
    } else {
        findings_add(findings, TOPIC_UNKNOWN_NAME, where,
                     "the key %.60s means nothing on this %.60s, but does on: %s", pair->key,
                     holder.class_name, elsewhere->on);
    }
}

/* The stages read keys in their own case alone, although some dialects' compilers take any. */
static void tell_of_case(Review *review, const Row *row, const Pair *pair, Where where)
{
    if (!row_is_asked_for(row, pair->value) || !is_news(review, told_key(&review->use, pair->key)))
        return;
    const char *names = row->names;
    RowName name;
    row_next_name(&names, &name);
    where.hint = arena_printf(review->arena, "Write it as %s.", row_name_text(review->arena, name));
    findings_add(&review->source->findings, TOPIC_UNSUPPORTED, where,
                 "kiln does not support the key %.60s in that mix of capitals and small letters",
                 pair->key);
}

static Verdict judge_key(Review *review, const char *name, KeyHolder holder)
{
    bool ignores_case = dialect_rules(review->use.map->dialect)->ignores_case;
    Verdict verdict = {0};
    RowMatches matches;
    row_index_find(&review->keys, name, &matches);
    for (size_t i = 0; i < matches.count; i++) {
        const Row *row = matches.items[i];
        bool is_exact = names_fit_exactly(row->names, name);
        if (!row_applies_to(row, holder)) {
            /* A row that takes any name says nothing about this one. */
            if (!verdict.elsewhere && (is_exact || ignores_case) && !text_equal(row->names, "..."))
                verdict.elsewhere = row;
            continue;
        }
        verdict.is_known |= is_exact || ignores_case;
        if ((is_exact || ignores_case) && is_missing(review, row))
            LIST_PUSH(review->arena, &verdict.missing, row);
        if (is_exact && !verdict.obeyed && row_support(row, review->target) == SUPPORT_OBEYED
            && row_wanted_form(row, "?") && !text_equal(row->on, "...")
            && !text_equal(name, "classname")) /* which a row that takes any name also fits */
            verdict.obeyed = row;
        /* The keys of any entity are chiefly the game's, which may well take any case. */
        if (!is_exact && row_support(row, review->target) == SUPPORT_OBEYED
            && !text_equal(row->on, "..."))
            verdict.in_other_case = row;
    }
    verdict.is_known |= !looks_like_a_compilers(name) && !verdict.in_other_case;
    return verdict;
}

static Verdict judge_class(Review *review, const char *name)
{
    RowMatches matches;
    row_index_find(&review->classes, name, &matches);
    const Row *main = row_matches_main(&matches);
    Verdict verdict = {.is_known = matches.count || !looks_like_a_compilers(name),
                       .is_built = !main || main->support != SUPPORT_MISSING};
    for (size_t i = 0; i < matches.count; i++)
        if ((matches.items[i] == main || matches.items[i]->when)
            && is_missing(review, matches.items[i]))
            LIST_PUSH(review->arena, &verdict.missing, matches.items[i]);
    return verdict;
}

/* On the holder's key, or with NULL on its class. It lasts until the next call. */
static const Verdict *verdict_on(Review *review, KeyHolder holder, const char *key)
{
    uint64_t hash = key ? key_holder_hash(holder, key) : ~holder.hash;
    uint32_t index = (uint32_t)review->verdicts.count;
    if (!index_table_get(&review->verdict_of_name, hash, &index)) {
        index_table_add(&review->verdict_of_name, hash, index);
        Verdict verdict =
            key ? judge_key(review, key, holder) : judge_class(review, holder.class_name);
        LIST_PUSH(review->arena, &review->verdicts, verdict);
    }
    return &review->verdicts.items[index];
}

static void check_key(Review *review, const Pair *pair, KeyHolder holder)
{
    const Verdict *verdict = verdict_on(review, holder, pair->key);
    Where where = {place_at(review->use.entity->place, pair->offset)};
    const char *form = verdict->obeyed ? row_wanted_form(verdict->obeyed, pair->value) : NULL;
    if (form && !verdict->missing.count)
        findings_add(&review->source->findings, TOPIC_SKIPPED_TEXT, where,
                     "%.60s must be %s, so some or all of \"%.40s\" is skipped", pair->key, form,
                     pair->value);
    if (verdict->is_known && !verdict->missing.count && !verdict->in_other_case)
        return;
    review->use.value = pair->value;
    for (size_t i = 0; i < verdict->missing.count; i++)
        check_row(review, verdict->missing.items[i], pair->key, where);
    if (verdict->is_known && verdict->in_other_case)
        tell_of_case(review, verdict->in_other_case, pair, where);
    if (verdict->is_known || !*pair->value)
        return;
    if (verdict->in_other_case)
        note_unknown(review, &review->keys, ROW_KEY, pair->key, where);
    else
        note_key(review, pair, holder, verdict->elsewhere, where);
}

/* Returns whether the entity is built at all. If not, there is no more to say of its keys. */
static bool check_class(Review *review, KeyHolder holder)
{
    const Verdict *verdict = verdict_on(review, holder, NULL);
    Where where = {review->use.entity->place};
    for (size_t i = 0; i < verdict->missing.count; i++)
        check_row(review, verdict->missing.items[i], holder.class_name, where);
    if (!verdict->is_known)
        note_unknown(review, &review->classes, ROW_CLASS, holder.class_name, where);
    return verdict->is_built;
}

static Where where_in_script(const Review *review, ShaderWord word)
{
    uint32_t offset = (uint32_t)((const uint8_t *)word.text - review->script->bytes.data);
    return (Where){place_at(place_nowhere(), offset), .text = review->script};
}

/* The words after the keyword, with spaces between. */
static const char *value_of(Arena *arena, const ShaderLine *line)
{
    Buffer out = {.arena = arena};
    for (size_t i = 1; i < line->count; i++)
        buffer_printf(&out, "%s%.*s", i > 1 ? " " : "", (int)line->words[i].length,
                      line->words[i].text);
    return buffer_string(&out);
}

static void check_shader_line(void *context, const ShaderLine *line)
{
    Review *review = context;
    const ShaderTables *tables = &review->shader_tables;
    RowMatches matches;
    shader_find_keyword(tables, line, &matches);
    const Row *main = row_matches_main(&matches);
    bool is_surfaceparm = main && keyword_of_row(main) == KEYWORD_SURFACEPARM && line->count > 1;
    ShaderWord word = line->words[is_surfaceparm];
    if (is_surfaceparm)
        shader_find_surfaceparm(tables, word, &matches);
    const char *name = arena_text(review->arena, word.text, word.length);
    review->use.value = "";
    for (size_t i = 0; i < matches.count && !*review->use.value; i++)
        if (is_missing(review, matches.items[i]))
            review->use.value = value_of(review->arena, line);
    check_matches(review, &matches, name, where_in_script(review, word));
    if (!matches.count && is_surfaceparm)
        note_unknown(review, &tables->surfaceparms, ROW_SURFACEPARM, name,
                     where_in_script(review, word));
    else if (!matches.count && !line->stage && looks_like_a_compilers(name))
        note_unknown(review, &tables->keywords, ROW_KEYWORD, name, where_in_script(review, word));
}

static void check_shader(Review *review, const Material *material, const char *name)
{
    size_t offset;
    review->script = shaders_locate(materials_shaders(review->source->library),
                                    shader_of_texture(review->arena, name), &offset);
    if (!review->script)
        return;
    if (!review->shader_tables.keywords.rows.count)
        review->shader_tables = shader_tables(review->arena);
    review->use.material = material;
    shader_visit_lines(review->script, offset, check_shader_line, review);
}

/* A texture that has a shader means what that says, whatever its name. */
static void meet_texture(Review *review, uint32_t texture, Where where)
{
    const char *name = review->use.map->textures.items[texture];
    const Material *material = &review->source->textures.items[texture].material;
    TextureState *state = &review->of_texture[texture];
    state->is_met = true;
    if (material->has_shader) {
        review->use.texture = texture;
        check_shader(review, material, name);
        return;
    }
    RowMatches matches;
    row_index_find(&review->textures, name, &matches);
    const Row *main = row_matches_main(&matches);
    if (main)
        check_row(review, main, name, where);
    for (size_t i = 0; i < matches.count; i++)
        if (matches.items[i]->when)
            LIST_PUSH(review->arena, &state->watched, matches.items[i]);
}

static void check_brush(Review *review, const MapBrush *brush)
{
    review->use.brush = brush;
    for (size_t i = 0; i < brush->sides.count; i++) {
        uint32_t texture = brush->sides.items[i].paint.texture;
        const TextureState *state = &review->of_texture[texture];
        if (state->is_met && !state->watched.count)
            continue;
        Where where = {place_at(brush->place, brush->sides.items[i].offset)};
        if (!state->is_met)
            meet_texture(review, texture, where);
        for (size_t k = 0; k < state->watched.count; k++)
            check_row(review, state->watched.items[k], review->use.map->textures.items[texture],
                      where);
    }
}

static void check_geometry(Review *review, const MapEntity *entity)
{
    for (size_t i = 0; i < entity->brushes.count; i++)
        check_brush(review, &entity->brushes.items[i]);
    for (size_t i = 0; i < entity->meshes.count; i++) {
        const MapMesh *mesh = &entity->meshes.items[i];
        for (size_t k = 0; k < mesh->faces.count; k++)
            if (!review->of_texture[mesh->faces.items[k].paint.texture].is_met)
                meet_texture(review, mesh->faces.items[k].paint.texture, (Where){mesh->place});
    }
}

static void check_entity(Review *review, const MapEntity *entity, bool is_world, bool with_keys)
{
    KeyHolder holder = key_holder_of(&entity->keys, is_world, map_entity_has_geometry(entity));
    review->use.entity = entity;
    with_keys &= check_class(review, holder);
    for (size_t i = 0; with_keys && i < entity->keys.pairs.count; i++)
        check_key(review, &entity->keys.pairs.items[i], holder);
    check_geometry(review, entity);
}

/* The keys that go with a prefab's faces. Its worldspawn also has keys for the prefab as a level of
 * its own, which are none of this map's business. */
static void check_prefab(Review *review, const Placer *placer)
{
    Entity placed = {0};
    pairs_set(review->arena, &placed.pairs, "classname",
              key_text(keys_of(&placer->entity.keys), KEY_PREFAB_CLASS));
    KeyHolder holder = key_holder_of(&placed, false, true);
    for (size_t i = 0; i < placer->included.count; i++) {
        const MapEntity *entity = review->use.entity = &placer->included.items[i];
        for (size_t k = 0; map_entity_has_geometry(entity) && k < entity->keys.pairs.count; k++) {
            const Pair *pair = &entity->keys.pairs.items[k];
            if (*pair->key == '_' && (i > 0 || verdict_on(review, holder, pair->key)->is_known))
                check_key(review, pair, holder);
        }
    }
}

static IndexTable entities_by_name(Arena *arena, const MapEntityList *entities)
{
    /* Enough for a condition to compare. Many more of one name would make the table slow. */
    enum { MOST_NAMESAKES = 64 };
    IndexTable named = {.arena = arena};
    for (uint32_t i = 0, unused; i < entities->count; i++) {
        const char *name = key_text(keys_of(&entities->items[i].keys), KEY_TARGETNAME);
        if (!name)
            continue;
        IndexSearch search = index_table_search(&named, text_hash_any_case(name));
        int count = 0;
        while (index_search_next(&search, &unused))
            count++;
        if (count < MOST_NAMESAKES)
            index_table_add(&named, search.key, i);
    }
    return named;
}

static Review review_of(Arena *arena, Source *source, const TargetRules *target)
{
    const Map *map = &source->map;
    IndexTable *named = NEW(arena, IndexTable, 1);
    *named = entities_by_name(arena, &map->entities);
    TextureRule *rules = NEW(arena, TextureRule, source->textures.count);
    for (size_t i = 0; i < source->textures.count; i++)
        rules[i] = source->textures.items[i].rule;
    return (Review){source,
                    target,
                    arena,
                    row_index_of(arena, ROW_KEY, map->dialect),
                    row_index_of(arena, ROW_CLASS, map->dialect),
                    row_index_of(arena, ROW_TEXTURE, map->dialect),
                    .of_texture = NEW(arena, TextureState, source->textures.count),
                    .verdict_of_name.arena = arena,
                    .told.arena = arena,
                    .use = {map, named, rules}};
}

void source_review_textures(Source *source, const TargetRules *target, size_t first)
{
    if (first == source->textures.count)
        return;
    Arena arena = arena_like(source->map.arena);
    Review review = review_of(&arena, source, target);
    review.use.entity = source->map.entities.items;
    for (size_t i = first; i < source->textures.count; i++)
        meet_texture(&review, (uint32_t)i, (Where){place_nowhere()});
    arena_destroy(&arena);
}

void source_review(Source *source, const TargetRules *target)
{
    const Map *map = &source->map;
    Arena arena = arena_like(map->arena);
    Review review = review_of(&arena, source, target);
    for (size_t i = 0; i < map->entities.count; i++)
        check_entity(&review, &map->entities.items[i], i == 0, true);
    for (size_t i = 0; i < source->meshes.count; i++) {
        const PlacedMesh *mesh = &source->meshes.items[i];
        review.use.entity = &mesh->entity;
        if (!review.of_texture[mesh->texture].is_met)
            meet_texture(&review, mesh->texture, (Where){mesh->entity.place});
    }
    for (size_t i = 0; i < source->placers.count; i++) {
        const Placer *placer = &source->placers.items[i];
        /* A prefab's keys have passed to the entity that it became. */
        bool is_prefab = key_value(keys_of(&placer->entity.keys), KEY_PREFAB);
        check_entity(&review, &placer->entity, false, !is_prefab);
        if (is_prefab)
            check_prefab(&review, placer);
    }
    arena_destroy(&arena);
}
